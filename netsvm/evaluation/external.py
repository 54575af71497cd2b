"""Judging one score for each patient: in another cohort, or pooled from the test folds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, ratio, stream
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import covariate_columns, varies
from netsvm.evaluation import survival
from netsvm.evaluation.inference import LEVEL
from netsvm.evaluation.survival import UnavailableError
from netsvm.names import CLINICAL
from netsvm.outcomes.metrics import METRICS

BOOTSTRAPS = 1000
FEWEST_IN_CLASS = 5


def one_per_patient(data: Dataset, decision: Floats) -> tuple[Dataset, Floats]:
    """Average the rows of `decision` over a patient's samples that have the same outcome."""
    keys = data.samples.groupby(["patient", "label", "time", "event"], dropna=False, sort=False)
    if keys.ngroups == len(data):
        return data, decision
    unit = keys.ngroup().to_numpy()
    means = pd.DataFrame(decision).groupby(unit).mean().to_numpy()
    return data.take(np.unique(unit, return_index=True)[1]), means


class Judge:
    """Metrics of one cohort, with the same bootstrap of its patients for every model."""

    def __init__(self, data: Dataset, seed: int, adjust_for: Sequence[str] = ()) -> None:
        self.data, self.adjust_for = data, list(adjust_for)
        self.time, self.event = data.samples[["time", "event"]].to_numpy(dtype=float).T
        patient = np.unique(data.samples["patient"].to_numpy(dtype=str), return_inverse=True)[1]
        size = patient.max() + 1
        draws = stream(seed, "bootstrap").multinomial(size, np.full(size, 1 / size), BOOTSTRAPS)
        self.counts = np.vstack([np.ones(size), draws])[:, patient]

    def resampled(self, metric: str, decision: Floats) -> Floats:
        """Give the metric on the cohort itself, and then on each bootstrap."""
        if metric == "c_index":
            return survival.concordance(decision[:, 0], self.time, self.event, self.counts)
        rows, y, classes = self.data.labelled_rows, self.data.labelled().y, len(self.data.classes)
        fewest = np.bincount(y, minlength=classes).min() if classes else len(y)
        if fewest < FEWEST_IN_CLASS:
            raise UnavailableError(f"{fewest} patients in a class; {FEWEST_IN_CLASS} are needed")
        weights = (self.counts * self.data.weights)[:, rows]
        return np.array([METRICS[metric](y, decision[rows], row) for row in weights])

    def table(self, decision: Floats, twin: Floats | None, metrics: Sequence[str]) -> pd.DataFrame:
        """Give a row for each metric. One that is missing has the reason in ``note``."""
        rows = [_row(name, partial(self._interval, name, decision, twin)) for name in metrics]
        if "c_index" in metrics:
            rows += self._survival_rows(decision[:, 0])
        return pd.DataFrame([self._sizes(str(row["metric"])) | row for row in rows])

    def _sizes(self, metric: str) -> dict[str, object]:
        """Count those whom a metric rests on: the AUC goes without the patients censored early."""
        if metric not in ("auc", "r2"):
            return {"patients": len(self.data), "events": self.event.sum()}
        y = self.data.labelled().y
        return {"patients": len(y), "events": y.sum() if len(self.data.classes) == 2 else np.nan}

    def curves(self, decision: Floats) -> pd.DataFrame:
        """Give Kaplan-Meier curves for the two sides of the model's own threshold."""
        groups = {"high": decision[:, 0] > 0, "low": decision[:, 0] <= 0}
        return pd.concat(
            survival.kaplan_meier(self.time[rows], self.event[rows]).assign(risk=name)
            for name, rows in groups.items()
            if rows.any()
        )

    def _interval(self, metric: str, decision: Floats, twin: Floats | None) -> dict[str, float]:
        values = self.resampled(metric, decision)
        if np.isnan(values[0]):
            raise UnavailableError("no two patients can be compared")
        result = dict(zip(("estimate", "low", "high"), _percentiles(values), strict=True))
        if twin is not None:
            difference = _percentiles(values - self.resampled(metric, twin))
            names = ("difference", "difference_low", "difference_high")
            result |= dict(zip(names, difference, strict=True))
        return result

    def _survival_rows(self, risk: Floats) -> list[dict[str, object]]:
        high, follow_up = risk > 0, (self.time, self.event)
        rows = [_row("log_rank", lambda: {"p_value": survival.log_rank(high, *follow_up)})]
        exposures = {"hazard_ratio": high, "hazard_ratio_per_sd": ratio(risk, risk.std())}
        for name, exposure in exposures.items():
            rows.append(_row(name, partial(self._cox, exposure, False)))
            if self.adjust_for:
                rows.append(_row(f"adjusted_{name}", partial(self._cox, exposure, True)))
        return rows

    def _cox(self, exposure: np.ndarray, adjusted: bool) -> dict[str, object]:
        if not adjusted:
            return dict(survival.hazard_ratio(exposure, self.time, self.event)._asdict())
        covariates = covariate_columns(self.data.tables[CLINICAL], self.adjust_for)
        known = covariates.notna().all(axis=1).to_numpy()
        survival.require_events(self.event[known])
        varying = covariates.loc[known, covariates[known].apply(varies)]
        if varying.empty:
            raise UnavailableError("no covariate varies among the patients")
        estimate = survival.hazard_ratio(
            exposure[known], self.time[known], self.event[known], varying
        )
        sizes = {"patients": known.sum(), "events": self.event[known].sum()}
        note = f"adjusted for {', '.join(varying)}, in {known.sum()} patients with complete data"
        note += "".join(f"; {name} is constant" for name in covariates if name not in varying)
        return {**estimate._asdict(), **sizes, "note": note}


def _percentiles(values: Floats) -> tuple[float, float, float]:
    low, high = np.nanquantile(values[1:], [LEVEL / 2, 1 - LEVEL / 2])
    return float(values[0]), float(low), float(high)


def _row(metric: str, compute: Callable[[], dict]) -> dict[str, object]:
    try:
        return {"metric": metric, **compute()}
    except UnavailableError as reason:
        return {"metric": metric, "note": str(reason)}
