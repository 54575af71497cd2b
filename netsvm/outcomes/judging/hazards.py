"""A risk score in a cohort with follow-up: its risk groups, and what it adds to covariates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from netsvm.arrays import Floats
from netsvm.data.dataset import Dataset
from netsvm.evaluation import survival
from netsvm.evaluation.inference import Estimate, UnavailableError, row_or_reason
from netsvm.names import CLINICAL

Row = dict[str, Any]
NO_TEST = (
    "out-of-fold scores were fitted to the other patients' outcomes, so only another cohort can "
    "test them"
)


@dataclass(frozen=True)
class Covariates:
    """The clinical covariates that a cohort's scores are set beside.

    A cohort that names none in `adjust_for` gets no adjusted hazard ratios. Its multivariable
    Cox model then takes those of the clinical baselines, of which some may be `categorical`.
    """

    adjust_for: Sequence[str] = ()
    of_baselines: Sequence[str] = ()
    categorical: Sequence[str] = ()


class Hazards:
    """The Cox models of one cohort, which has one row for each patient."""

    def __init__(self, data: Dataset, covariates: Covariates) -> None:
        self._data = data
        self._time = data.samples["time"].to_numpy(dtype=float)
        self._event = data.samples["event"].to_numpy(dtype=float)
        self._is_asked = bool(covariates.adjust_for)
        self._covariates = list(covariates.adjust_for or covariates.of_baselines)
        self._categorical = [] if self._is_asked else list(covariates.categorical)
        self._adjustment: survival.Adjustment | None = None

    def tables(
        self, score: Floats, inputs: Sequence[str], first_rows: list[Row], independent: bool
    ) -> dict[str, pd.DataFrame]:
        """Give the tables survival, curves and, with covariates, multivariable.

        `inputs` are the covariates that the score was made from. It is `independent` if none of
        these patients' outcomes went into it.
        """
        measures: dict[str, Callable[[], Any]] = {"log_rank": partial(self._log_rank, score)}
        for metric, by_group in {"hazard_ratio": True, "hazard_ratio_per_sd": False}.items():
            measures[metric] = partial(self._plain, score, by_group)
            if self._is_asked:
                measures[f"adjusted_{metric}"] = partial(self._adjusted, score, by_group, inputs)
        if self._covariates:
            measures["likelihood_ratio"] = partial(self._added_value, score, inputs, independent)
        sizes = {"patients": len(self._data), "events": self._event.sum()}
        rows = [{"metric": name, **sizes, **row_or_reason(how)} for name, how in measures.items()]
        tables = {"survival": pd.DataFrame(first_rows + rows), "curves": self._curves(score)}
        if self._covariates:
            tables["multivariable"] = self._multivariable(score, inputs, independent)
        return tables

    def _curves(self, score: Floats) -> pd.DataFrame:
        """Give Kaplan-Meier curves for the two sides of the model's own threshold."""
        groups = {"high": score > 0, "low": score <= 0}
        curves = pd.concat(
            survival.kaplan_meier(self._time[rows], self._event[rows]).assign(risk=name)
            for name, rows in groups.items()
            if rows.any()
        )
        return curves.drop(columns="error")

    def _log_rank(self, score: Floats) -> Row:
        return {"p_value": survival.log_rank(score > 0, self._time, self._event)}

    def _plain(self, score: Floats, by_group: bool) -> Estimate:
        survival.require_events(self._event)
        return survival.hazard_ratio(_exposure(score, by_group), self._time, self._event)

    def _adjusted(self, score: Floats, by_group: bool, inputs: Sequence[str]) -> Row:
        adjustment = self._beside(inputs)
        return adjustment.hazard_ratio(_exposure(score, by_group))._asdict() | adjustment.facts

    def _added_value(self, score: Floats, inputs: Sequence[str], independent: bool) -> Row:
        if not independent:
            raise UnavailableError(NO_TEST)
        adjustment = self._beside(inputs)
        statistic, p_value = adjustment.likelihood_ratio(survival.per_sd(score))
        return {"estimate": statistic, "p_value": p_value, **adjustment.facts}

    def _multivariable(
        self, score: Floats, inputs: Sequence[str], independent: bool
    ) -> pd.DataFrame:
        try:
            table = self._beside(inputs).table(survival.per_sd(score))
        except UnavailableError as reason:
            return pd.DataFrame([{"term": "score", "per": "SD", "note": str(reason)}])
        if not independent:
            table.loc[0, ["p_value", "note"]] = np.nan, NO_TEST
        return table

    def _beside(self, inputs: Sequence[str]) -> survival.Adjustment:
        """Give the covariates, unless the score is made from some of them."""
        own = {name.casefold() for name in inputs}
        if shared := [name for name in self._covariates if name.casefold() in own]:
            raise UnavailableError(
                f"the score is made from {', '.join(shared)}, so it cannot be adjusted for its own "
                "inputs; compare it with the model of the covariates alone"
            )
        if self._adjustment is None:
            clinical = self._data.tables[CLINICAL]
            self._adjustment = survival.Adjustment(
                clinical, self._covariates, self._time, self._event, self._categorical
            )
        return self._adjustment


def _exposure(score: Floats, by_group: bool) -> np.ndarray:
    return score > 0 if by_group else survival.per_sd(score)
