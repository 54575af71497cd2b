"""Judging predicted classes, and the risks of any events that a patient has or has not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints
from netsvm.outcomes import metrics
from netsvm.outcomes.estimates import Row, UnavailableError, limiting_cases, row_or_reason
from netsvm.outcomes.forecast import Forecast, UnseenFold
from netsvm.outcomes.judging.absolute_risk import Occurrence
from netsvm.outcomes.judging.confusion import class_rates, confusion_matrix
from netsvm.outcomes.judging.judge import Judge, Measurement, Patients, Tables
from netsvm.outcomes.judging.within_batches import Evened


class TwoClassJudge(Judge):
    def __init__(self, patients: Patients, classes: Sequence[str]) -> None:
        super().__init__(patients)
        self.classes = classes
        self.events = self._events()
        if patients.batch is not None:
            self.events = [Evened(event, patients.batch) for event in self.events]

    def _events(self) -> Sequence[Occurrence]:
        """Give what a forecast's risks are about, in their order."""
        return [Occurrence(self.patients.column("label"))]

    def measures(self, forecast: Forecast) -> Iterator[Measurement]:
        yield from self._rankings(forecast)
        for event, risk in self._paired(forecast):
            values = partial(self._brier, forecast, event, risk)
            yield Measurement("brier", event.horizon, event.sizes, values)

    def calibration_rows(self, forecast: Forecast) -> Iterator[Row]:
        for event, risk in self._paired(forecast):
            measures = {
                "calibration_slope": partial(event.calibration_slope, risk, forecast.from_hazard),
                "observed_expected": partial(event.observed_over_expected, risk),
            }
            sizes = event.sizes | {"patients": len(self.patients)}
            for metric, measure in measures.items():
                row = {"note": forecast.withheld} if forecast.withheld else row_or_reason(measure)
                row.pop("p_value", None)
                yield {"metric": metric, "horizon": event.horizon, **sizes, **row}

    def descriptions(self, forecast: Forecast, folds: Sequence[UnseenFold] = ()) -> Tables:
        parts = {
            "calibration": list(self._calibrations(forecast)),
            "decision_curves": list(self._decision_curves(forecast)),
        }
        tables = {name: pd.concat(part) for name, part in parts.items() if part}
        return (
            tables if forecast.from_hazard or forecast.withheld else tables | self._errors(forecast)
        )

    def _paired(self, forecast: Forecast) -> Iterator[tuple[Occurrence, Floats]]:
        """Match horizons by their position, as cohorts may measure time in different units."""
        return zip(self.events, forecast.risks.T, strict=False)

    def _rankings(self, forecast: Forecast) -> Iterator[Measurement]:
        for event in self.events:
            values = partial(self._auc, event, forecast.score)
            yield Measurement("auc", event.horizon, event.sizes, values, event.cases)

    def _auc(self, event: Occurrence, score: Floats) -> Floats:
        event.require_both()
        positive, weights = event.labels == 1, self._weights(event)

        def information(rows: Ints) -> float:
            """Van Elteren's weight. A large batch with one case has an AUC that says little."""
            return float(positive[rows].sum() * (event.labels[rows] == 0).sum() / (len(rows) + 1))

        return self.patients.in_batches(
            lambda rows: metrics.auc(positive[rows], score[rows], weights[rows]), information
        )

    def _brier(self, forecast: Forecast, event: Occurrence, risk: Floats) -> Floats:
        forecast.require_absolute()
        event.require_risk(risk)
        return np.asarray(metrics.brier(event.labels, risk, self._weights(event)))

    def _weights(self, event: Occurrence) -> Floats:
        return self.patients.counts * event.weights[:, None]

    def _calibrations(self, forecast: Forecast) -> Iterator[pd.DataFrame]:
        for event, risk in self._paired(forecast):
            try:
                forecast.require_absolute()
                yield event.calibration(risk).assign(horizon=event.horizon)
            except UnavailableError as reason:
                yield pd.DataFrame([{"horizon": event.horizon, "note": str(reason)}])

    def _decision_curves(self, forecast: Forecast) -> Iterator[pd.DataFrame]:
        for event, risk in self._paired(forecast):
            with suppress(UnavailableError):  # The calibration gives the same reason.
                forecast.require_absolute()
                yield event.decision_curve(risk).assign(horizon=event.horizon)

    def _errors(self, forecast: Forecast) -> Tables:
        if not self.events:
            return {}
        labels = self.patients.column("label")
        known = ~np.isnan(labels)
        y = labels[known].astype(int)
        predicted = metrics.predicted_class(forecast.margins)[known]
        # Of several classes, each has its own event. Two are called for the first horizon.
        events = self.events if len(self.classes) > 2 else self.events[:1]
        weights = np.array([event.weights[known] for event in events])
        return {
            "confusion": confusion_matrix(self.classes, y, predicted),
            "classes": class_rates(self.classes, y, predicted, weights),
        }


class SeveralClassJudge(TwoClassJudge):
    """Each class is set against the rest."""

    def _events(self) -> Sequence[Occurrence]:
        labels = self.patients.column("label")
        return [Occurrence(1.0 * (labels == number)) for number in range(len(self.classes))]

    def measures(self, forecast: Forecast) -> Iterator[Measurement]:
        sizes = {"patients": len(self.patients)}
        values = partial(self._mean_auc, forecast.ranking)
        cases = limiting_cases([self.events[number].cases for number in self._judged])
        yield Measurement("auc", np.nan, sizes, values, cases)

    def calibration_rows(self, forecast: Forecast) -> Iterator[Row]:
        yield from ()

    def _mean_auc(self, ranking: Floats) -> Floats:
        areas = [self._auc(self.events[number], ranking[:, number]) for number in self._judged]
        return np.mean(areas, axis=0)

    @property
    def _judged(self) -> list[int]:
        """The classes, less any that have their batches to themselves, unless all do."""
        sizes = np.bincount(self.patients.column("label").astype(int), minlength=len(self.events))
        everyone = list(np.argsort(sizes, kind="stable"))  # The rarest gives any reason to refuse.
        return [n for n in everyone if self.events[n].cases or not sizes[n]] or everyone

    def _calibrations(self, forecast: Forecast) -> Iterator[pd.DataFrame]:
        for name, table in zip(self.classes, super()._calibrations(forecast), strict=False):
            yield table.assign(**{"class": name})

    def _decision_curves(self, forecast: Forecast) -> Iterator[pd.DataFrame]:
        yield from ()
