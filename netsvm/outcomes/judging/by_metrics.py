"""Judging by any metrics, such as those of a predicted number, on one bootstrap at a time."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from netsvm.arrays import Floats
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.judging.judge import Judge, Measurement, Patients
from netsvm.outcomes.metrics import RANKINGS, Metric


class MetricJudge(Judge):
    def __init__(self, patients: Patients, y: np.ndarray, metrics: Iterable[Metric]) -> None:
        super().__init__(patients)
        self._y = y
        self._metrics = list(dict.fromkeys(metrics))

    def measures(self, forecast: Forecast) -> Iterator[Measurement]:
        sizes = {"patients": len(self.patients)}
        for metric in self._metrics:
            yield Measurement(metric.name, np.nan, sizes, partial(self._values, metric, forecast))

    def _values(self, metric: Metric, forecast: Forecast) -> Floats:
        if metric.name not in RANKINGS:
            forecast.require_absolute()
        values = []
        for drawn in self.patients.counts.T.astype(int):
            rows = np.repeat(np.arange(len(drawn)), drawn)
            values.append(metric(self._y[rows], forecast.decision[rows], np.ones(len(rows))))
        return np.array(values)
