"""Judging a risk score against follow-up: at each horizon as two classes, and over all of it."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from netsvm.arrays import Floats, Mask
from netsvm.outcomes.estimates import Z
from netsvm.outcomes.follow_up import CLASSES
from netsvm.outcomes.forecast import Forecast, UnseenFold
from netsvm.outcomes.judging.absolute_risk import EventBy, Occurrence, auc_over_time
from netsvm.outcomes.judging.classes import TwoClassJudge
from netsvm.outcomes.judging.hazards import Hazards
from netsvm.outcomes.judging.judge import Effect, Measurement, Patients, Tables
from netsvm.outcomes.judging.survival import require_events
from netsvm.outcomes.time_metrics import c_index, status_of


class FollowUpJudge(TwoClassJudge):
    def __init__(self, patients: Patients, horizons: Sequence[float]) -> None:
        self._time, self._event = patients.column("time"), patients.column("event")
        self._status = status_of(patients.samples)
        self._horizons = horizons
        super().__init__(patients, CLASSES)

    def _events(self) -> Sequence[Occurrence]:
        return [EventBy(self._time, self._status, horizon) for horizon in self._horizons]

    def descriptions(self, forecast: Forecast, folds: Sequence[UnseenFold] = ()) -> Tables:
        hazards = Hazards(self.patients, forecast, self._horizons, folds)
        return hazards.tables() | super().descriptions(forecast)

    def over_time(self, folds: Sequence[UnseenFold]) -> Tables:
        parts = [(fold.rows, fold.forecast.score) for fold in folds]
        table = auc_over_time(self._time, self._status, parts, self.patients.batch)
        return {"auc_over_time": table}

    def effects_among(
        self, members: Mask, forecast: Forecast, folds: Sequence[UnseenFold] = ()
    ) -> Iterator[Effect]:
        row = Hazards(self.patients, forecast, self._horizons, folds).among(members)
        row.pop("p_value", None)
        log, high = np.log([row.get("estimate", np.nan), row.get("high", np.nan)])
        yield Effect({"metric": "hazard_ratio_per_sd", **row}, log, (high - log) / Z)

    def _rankings(self, forecast: Forecast) -> Iterator[Measurement]:
        yield from super()._rankings(forecast)
        sizes = {"patients": len(self.patients), "events": self._event.sum()}
        values = partial(self._c_index, forecast.score)
        yield Measurement("c_index", np.nan, sizes, values, sizes["events"])

    def _c_index(self, score: Floats) -> Floats:
        require_events(self._event.sum())
        time, event, counts = self._time, self._event, self.patients.counts
        return self.patients.in_batches(
            lambda rows: c_index(score[rows], time[rows], event[rows], counts[rows])
        )
