"""Judging one prediction for each patient: in another cohort, or averaged from the test folds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from netsvm.arrays import Floats
from netsvm.data.dataset import Dataset
from netsvm.evaluation import bootstrap, confusion, survival
from netsvm.outcomes.judging.absolute_risk import EventBy, Occurrence, auc_over_time
from netsvm.outcomes.judging.hazards import Covariates, Hazards
from netsvm.evaluation.inference import LEVEL, UnavailableError, row_or_reason
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.metrics import predicted_class

Tables = dict[str, pd.DataFrame]
Row = dict[str, Any]


@dataclass(frozen=True)
class Role:
    """What judging a model needs to know of it."""

    twin: str | None = None
    covariates: list[str] = field(default_factory=list)
    is_survival: bool = False


@dataclass(frozen=True)
class Forecast:
    """A model's predictions for each patient, in the columns of the table of predictions."""

    table: pd.DataFrame
    role: Role = field(default_factory=Role)

    @property
    def decision(self) -> Floats:
        """The decisions, of shape (patients, outputs)."""
        return np.column_stack(self._columns("decision:") or [self.table["decision"]])

    @property
    def score(self) -> Floats:
        """The decision of a model that has only one."""
        return np.asarray(self.table["decision"])

    @property
    def risks(self) -> list[Floats]:
        """The probability of each of several classes, of an event by each horizon, or just one."""
        named = self._columns("probability:") or self._columns("risk:")
        if named or self.table["probability"].isna().all():
            return named
        return [self.table["probability"].to_numpy()]

    def _columns(self, prefix: str) -> list[Floats]:
        return [self.table[name].to_numpy() for name in self.table if name.startswith(prefix)]


class Judge:
    """The measures of one cohort, with the same bootstrap of its patients for every model.

    A patient counts once, by the mean prediction over their samples that have the same outcome.
    All samples of `data` must have an outcome.
    """

    def __init__(self, data: Dataset, seed: int, covariates: Covariates) -> None:
        self._unit = data.units
        self._seed = seed
        self.data = data.take(np.unique(self._unit, return_index=True)[1])
        self._labels = self.data.samples["label"].to_numpy()
        self._time = self.data.samples["time"].to_numpy(dtype=float)
        self._event = self.data.samples["event"].to_numpy(dtype=float)
        self._several = len(data.classes) > 2
        self._hazards = Hazards(self.data, covariates) if data.outcome.follow_up else None
        self._occurrences = self._find_occurrences()

    def forecast(self, predictions: pd.DataFrame, role: Role) -> Forecast:
        """Average a table with a row for each sample over each patient."""
        kinds = ("decision", "probability", "risk:")
        numbers = predictions[[name for name in predictions if name.startswith(kinds)]]
        return Forecast(numbers.astype(float).groupby(self._unit).mean(), role)

    def in_other_cohort(self, forecasts: Mapping[str, Forecast]) -> dict[str, Tables]:
        """Give the tables of each model, on patients whom none of them has seen."""
        results = {}
        for name, rows in self._bootstrapped(forecasts, self._measures).items():
            forecast = forecasts[name]
            measures = [*map(_published, rows), *self._calibration_rows(forecast)]
            tables = {
                "transfer": pd.DataFrame(measures),
                "bootstraps": pd.DataFrame([row for row in rows if "draws" in row]),
            }
            if self._hazards:
                shared = [row for row in measures if row["metric"] != "auc"]
                inputs = forecast.role.covariates
                tables |= self._hazards.tables(forecast.score, inputs, shared, independent=True)
                everyone = (np.arange(len(self.data)), forecast.score)
                tables["auc_over_time"] = auc_over_time(self._time, self._event, [everyone])
            results[name] = tables | self._descriptions(forecast)
        return results

    def out_of_fold(self, forecasts: Mapping[str, Forecast]) -> dict[str, Tables]:
        """Give the tables of each model that the folds' own metrics leave open."""
        results = {name: self._descriptions(forecast) for name, forecast in forecasts.items()}
        if self._hazards is None:
            return results
        for name, rows in self._bootstrapped(forecasts, self._concordance).items():
            score = forecasts[name].score
            inputs = forecasts[name].role.covariates
            shared = list(map(_published, rows))
            results[name] |= self._hazards.tables(score, inputs, shared, independent=False)
        return results

    @cached_property
    def _counts(self) -> Floats:
        return bootstrap.bootstrap_counts(self.data.patients, self._seed)

    def _find_occurrences(self) -> list[Occurrence]:
        """Give what a forecast's risks are about, in their order."""
        if endpoint := self.data.outcome.follow_up:
            return [EventBy(self._time, self._event, horizon) for horizon in endpoint.horizons]
        numbers = range(len(self.data.classes))
        return [Occurrence(1.0 * (self._labels == n)) for n in numbers[0 if self._several else 1 :]]

    def _paired(self, forecast: Forecast) -> list[tuple[Occurrence, Floats]]:
        """Match horizons by their position, as cohorts may measure time in different units."""
        return list(zip(self._occurrences, forecast.risks, strict=False))

    def _bootstrapped(
        self, forecasts: Mapping[str, Forecast], measures: Callable[[Forecast], Iterator[Row]]
    ) -> dict[str, list[Row]]:
        """Give each model's measures with their intervals, and the difference from its twin."""
        rows = {name: list(measures(forecast)) for name, forecast in forecasts.items()}
        for name, forecast in forecasts.items():
            of_twin = rows.get(forecast.role.twin or "", [{}] * len(rows[name]))
            for row, twin in zip(rows[name], of_twin, strict=True):
                if "draws" in row:
                    row |= _percentiles(row["draws"], "estimate", "low", "high")
                if "draws" in row and "draws" in twin:
                    gaps = row["draws"] - twin["draws"]
                    row |= _percentiles(gaps, "difference", "difference_low", "difference_high")
        return rows

    def _measures(self, forecast: Forecast) -> Iterator[Row]:
        everyone = {"patients": len(self.data)}
        if self._several:
            yield _drawn("auc", np.nan, everyone, partial(self._mean_auc, forecast.decision))
            return
        if not self._occurrences and not self._hazards:
            metric = self.data.outcome.metric
            draws = partial(
                bootstrap.of_metric, metric, forecast.decision, self.data.y, self._counts
            )
            yield _drawn(metric.name, np.nan, everyone, draws)
        for event in self._occurrences:
            auc = partial(self._auc, event, forecast.score)
            yield _drawn("auc", event.horizon, event.sizes, auc)
        if self._hazards:
            yield from self._concordance(forecast)
        for event, risk in self._paired(forecast):
            yield _drawn("brier", event.horizon, event.sizes, partial(self._brier, event, risk))

    def _concordance(self, forecast: Forecast) -> Iterator[Row]:
        def draws() -> Floats:
            survival.require_events(self._event)
            return bootstrap.concordance(forecast.score, self._time, self._event, self._counts)

        sizes = {"patients": len(self.data), "events": self._event.sum()}
        yield _drawn("c_index", np.nan, sizes, draws)

    def _auc(self, event: Occurrence, decision: Floats) -> Floats:
        event.require_both()
        return bootstrap.auc(decision, event.labels, self._counts * event.weights[:, None])

    def _mean_auc(self, decision: Floats) -> Floats:
        rarest = min(self._occurrences, key=lambda event: event.labels.sum())
        rarest.require_both()
        return np.mean(list(map(self._auc, self._occurrences, decision.T)), axis=0)

    def _brier(self, event: Occurrence, risk: Floats) -> Floats:
        event.require_risk(risk)
        return bootstrap.brier(risk, event.labels, self._counts * event.weights[:, None])

    def _calibration_rows(self, forecast: Forecast) -> Iterator[Row]:
        if self._several:
            return
        for event, risk in self._paired(forecast):
            measures = {
                "calibration_slope": partial(
                    event.calibration_slope, risk, forecast.role.is_survival
                ),
                "observed_expected": partial(event.observed_over_expected, risk),
            }
            sizes = event.sizes | {"patients": len(self.data)}
            for metric, measure in measures.items():
                row = row_or_reason(measure)
                row.pop("p_value", None)
                yield {"metric": metric, "horizon": event.horizon, **sizes, **row}

    def _descriptions(self, forecast: Forecast) -> Tables:
        """Give the calibration, the decision curves, and a classifier's errors."""
        calibrations = []
        curves = []
        for number, (event, risk) in enumerate(self._paired(forecast)):
            names: Row = {"horizon": event.horizon}
            if self._several:
                names["class"] = self.data.classes[number]
            try:
                calibrations.append(event.calibration(risk).assign(**names))
            except UnavailableError as reason:
                calibrations.append(pd.DataFrame([{**names, "note": str(reason)}]))
            if not self._several:
                with suppress(UnavailableError):  # The calibration gives the same reason.
                    curves.append(event.decision_curve(risk).assign(**names))
        parts = {"calibration": calibrations, "decision_curves": curves}
        tables = {name: pd.concat(part) for name, part in parts.items() if part}
        if self.data.classes and not forecast.role.is_survival:
            rows = self.data.labelled_rows
            y = self._labels[rows].astype(int)
            predicted = predicted_class(forecast.decision)[rows]
            weights = self.data.weights[rows]
            tables["confusion"] = confusion.confusion_matrix(self.data.classes, y, predicted)
            tables["classes"] = confusion.class_rates(self.data.classes, y, predicted, weights)
        return tables


def unscored(outcome: Outcome, reason: str) -> pd.DataFrame:
    """Give the rows of the table transfer for a model that cannot be applied to a cohort."""
    rows: list[Row] = [{"metric": view.metric.name, "note": reason} for view in outcome.views()]
    if outcome.follow_up and outcome.follow_up.horizons:
        rows[0]["horizon"] = outcome.follow_up.horizons[0]
    return pd.DataFrame(rows)


def _drawn(metric: str, horizon: float, sizes: Row, measure: Callable[[], Floats]) -> Row:
    """Give a row with the metric on the cohort and on each bootstrap, or with a reason."""

    def checked() -> Row:
        draws = measure()
        if np.isnan(draws[0]):
            raise UnavailableError("no two patients can be compared")
        return {"draws": draws}

    return {"metric": metric, "horizon": horizon, **sizes, **row_or_reason(checked)}


def _published(row: Row) -> Row:
    return {column: value for column, value in row.items() if column != "draws"}


def _percentiles(draws: Floats, *names: str) -> Row:
    low, high = np.nanquantile(draws[1:], [LEVEL / 2, 1 - LEVEL / 2])
    return dict(zip(names, (draws[0], low, high), strict=True))


def one_per_patient(data: Dataset, values: Floats) -> tuple[Dataset, Floats]:
    """Average the rows of `values` over a patient's samples that have the same outcome."""
    unit = data.units
    if unit.max() + 1 == len(data):
        return data, values
    means = pd.DataFrame(values).groupby(unit).mean().to_numpy()
    return data.take(np.unique(unit, return_index=True)[1]), means
