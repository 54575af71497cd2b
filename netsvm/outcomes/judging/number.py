"""Judging predicted numbers."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from netsvm.arrays import Floats
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.judging.judge import Judge, Measurement
from netsvm.outcomes.metrics import R2, SPEARMAN, Metric


class NumberJudge(Judge):
    def measures(self, forecast: Forecast) -> Iterator[Measurement]:
        sizes = {"patients": len(self.patients)}
        for metric in (R2, SPEARMAN):
            yield Measurement(metric.name, np.nan, sizes, partial(self._values, metric, forecast))

    def _values(self, metric: Metric, forecast: Forecast) -> Floats:
        if metric is R2:
            forecast.require_absolute()
        y = self.patients.column("label")
        values = []
        for drawn in self.patients.counts.T.astype(int):
            rows = np.repeat(np.arange(len(y)), drawn)
            values.append(metric(y[rows], forecast.decision[rows], np.ones(len(rows))))
        return np.array(values)
