"""Judging by any metrics, such as those of a predicted number, on one bootstrap at a time."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from netsvm.arrays import Floats, Ints
from netsvm.outcomes.estimates import UnavailableError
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
            if self.patients.batch is not None:
                raise UnavailableError("the batch goes with the outcome, which would flatter it")
        return self.patients.in_batches(partial(self._among, metric, forecast))

    def _among(self, metric: Metric, forecast: Forecast, members: Ints) -> Floats:
        values = []
        for drawn in self.patients.counts[members].T.astype(int):
            rows = np.repeat(members, drawn)
            if np.count_nonzero(drawn) < 2:
                values.append(np.nan)
            else:
                values.append(metric(self._y[rows], forecast.decision[rows], np.ones(len(rows))))
        return np.array(values)
