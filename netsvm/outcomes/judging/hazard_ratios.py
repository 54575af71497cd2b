"""Cox models of a risk score, from another cohort's model or from the folds of this one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from statsmodels.duration.survfunc import survdiff

from netsvm.arrays import Floats, Ints, Mask, ratio, spread
from netsvm.outcomes.estimates import Estimate, Row, UnavailableError, exponential, wald
from netsvm.outcomes.forecast import Forecast, UnseenFold
from netsvm.outcomes.judging.survival import (
    LARGEST_ERROR,
    as_target,
    first_coefficient,
    require_events,
)
from netsvm.outcomes.partial_likelihood import CoxFit, cox_regression

EVENTS_PER_TERM = 3
OUT_OF_FOLD = 2.0
"""The variance of an out-of-fold score's effect, as a multiple of what a Cox model takes it for.

Any two patients meet twice, as each is scored by a model that learned from the other. That doubles
the variance for a model of noise, and adds less for a good one.
"""


@dataclass(frozen=True)
class ScoredPatients:
    """The rows on which Cox models of a score are fitted: one for each patient and repeat.

    Attributes
    ----------
    patient : array
        Each row's position among the cohort's patients.
    y : array
        Its time, event and stratum.
    score, high : arrays
        Its score in standard deviations, and whether it is in the high-risk group.
    inflation : float
        What the variance of the score's effect is multiplied by.
    """

    patient: Ints
    y: Floats
    score: Floats
    high: Mask
    repeats: int = 1
    inflation: float = 1.0

    @classmethod
    def of(cls, samples: pd.DataFrame, forecast: Forecast) -> ScoredPatients:
        """Give patients who were all scored by one model. Each batch is a stratum."""
        y = as_target(*samples[["time", "event"]].to_numpy(dtype=float).T)
        y[:, 2] = pd.factorize(samples["batch"])[0]
        score = ratio(forecast.score, spread(forecast.score))
        return cls(np.arange(len(y)), y, score, forecast.score > forecast.centre)

    @classmethod
    def in_folds(cls, samples: pd.DataFrame, folds: Sequence[UnseenFold]) -> ScoredPatients:
        """Each fold has its own model, so patients are compared within their fold and batch."""
        parts = [cls.of(samples.iloc[fold.rows], fold.forecast) for fold in folds]
        patient = np.concatenate([fold.rows for fold in folds])
        fold = np.repeat(np.arange(len(folds)), [len(part.y) for part in parts])
        y = np.vstack([part.y for part in parts])
        y[:, 2] = fold + len(folds) * y[:, 2]
        score = np.concatenate([part.score for part in parts])
        high = np.concatenate([part.high for part in parts])
        return cls(patient, y, score, high, np.bincount(patient).max(), OUT_OF_FOLD)

    @property
    def sizes(self) -> Row:
        first = np.unique(self.patient, return_index=True)[1]
        return {"patients": len(first), "events": self.y[first, 1].sum()}

    def take(self, rows: Mask) -> ScoredPatients:
        columns = {name: getattr(self, name)[rows] for name in ("patient", "y", "score", "high")}
        return replace(self, **columns)

    def until(self, end: float) -> ScoredPatients:
        """Censor the follow-up at a time."""
        time, event, stratum = self.y.T
        y = np.column_stack([np.minimum(time, end), event * (time <= end), stratum])
        return replace(self, y=y)

    def hazard_ratio(self, by_group: bool = False, others: Floats | None = None) -> Estimate:
        """Give the ratio per SD, or of the risk groups. `others` has a row for each patient."""
        log = first_coefficient(self.fit(by_group, others), self.repeats * self.inflation)
        return exponential(log)

    def covariate_ratios(self, others: Floats, units: Floats) -> list[Estimate | None]:
        """Give the ratios of the columns beside the score, each per one of its `units`."""
        fit = self.fit(False, others)
        return ratios(fit, self.repeats, np.append(1.0, units))[1:]

    def log_rank(self) -> float:
        """Give the p-value for equal survival in the two risk groups."""
        self._require_contrast(by_group=True)
        time, event, stratum = self.y.T
        try:
            statistic = survdiff(time, event, self.high.astype(int), strata=stratum)[0]
        except np.linalg.LinAlgError:
            raise UnavailableError("the risk groups are never at risk together") from None
        return float(chdtrc(1, statistic / (self.repeats * self.inflation)))

    def likelihood_ratio(self, others: Floats) -> tuple[float, float]:
        """Give χ² and the p-value, on one degree of freedom, for adding the score."""
        full = self.fit(False, others)
        first_coefficient(full)
        gain = full.log_likelihood - cox_regression(others[self.patient], self.y).log_likelihood
        statistic = max(2 * gain, 0.0) / (self.repeats * self.inflation)
        return statistic, float(chdtrc(1, statistic))

    def fit(self, by_group: bool = False, others: Floats | None = None) -> CoxFit:
        self._require_contrast(by_group)
        design = (self.high if by_group else self.score).astype(float)[:, None]
        if others is not None:
            design = np.hstack([design, others[self.patient]])
        if (events := self.sizes["events"]) < EVENTS_PER_TERM * design.shape[1]:
            raise UnavailableError(f"{events:.0f} events are too few for {design.shape[1]} terms")
        return cox_regression(design, self.y)

    def _require_contrast(self, by_group: bool) -> None:
        require_events(self.sizes["events"])
        if by_group and (self.high.all() or not self.high.any()):
            raise UnavailableError("all patients are in one risk group")
        if not by_group and not spread(self.score) > 0:
            raise UnavailableError("the score is the same for all patients")


def ratios(fit: CoxFit, repeats: int, units: Floats) -> list[Estimate | None]:
    """Give each column's hazard ratio, or None if it has no finite one."""
    errors = np.sqrt(repeats * np.diag(fit.covariance))
    return [
        exponential(wald(coef / unit, error / unit)) if error < LARGEST_ERROR else None
        for coef, error, unit in zip(fit.coef, errors, units, strict=True)
    ]
