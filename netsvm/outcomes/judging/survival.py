"""Kaplan-Meier curves, the log-rank test and hazard ratios of a risk score."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from netsvm.arrays import Floats, Mask, ratio, spread
from netsvm.data.preprocessing import CovariateEncoder, covariate_columns, varies
from netsvm.errors import NetsvmError
from netsvm.evaluation.inference import Estimate, UnavailableError, Z, wald
from netsvm.outcomes.partial_likelihood import CoxFit, cox_regression

FEWEST_EVENTS = 5
EVENTS_PER_TERM = 3
LARGEST_ERROR = 10
"""A log hazard ratio with a larger standard error comes from a column that separates patients."""
NO_ESTIMATE = "the Cox model has no finite estimate"


def require_events(event: Floats) -> None:
    if event.sum() < FEWEST_EVENTS:
        raise UnavailableError(f"{event.sum():.0f} events; {FEWEST_EVENTS} are needed")


def kaplan_meier(time: Floats, event: Floats) -> pd.DataFrame:
    """Give the survival just after 0 and each distinct time, with its 95% interval.

    The interval is Greenwood's, on the scale of log(-log survival). ``error`` is the standard
    error of the survival, and ``at_risk`` counts the patients just before the time.
    """
    moments = np.unique(np.append(0.0, time))
    at_risk, deaths = _at_risk_and_deaths(time, event, moments)
    survival = np.cumprod(1 - deaths / at_risk)
    log_error = np.sqrt(np.cumsum(ratio(deaths, at_risk * (at_risk - deaths))))
    hazard = -np.log(np.where(survival > 0, survival, np.nan))
    widening = np.exp(Z * ratio(log_error, hazard))
    return pd.DataFrame(
        {
            "time": moments,
            "survival": survival,
            "at_risk": at_risk,
            "censored": -np.diff(at_risk, append=0) - deaths,
            "low": np.exp(-hazard * widening),
            "high": np.exp(-hazard / widening),
            "error": survival * log_error,
        }
    )


def log_rank(high: Mask, time: Floats, event: Floats) -> float:
    """Give the p-value for equal survival in the two risk groups."""
    _require_groups(high, event)
    moments = np.unique(time[event > 0])
    at_risk, deaths = _at_risk_and_deaths(time, event, moments)
    high_at_risk, high_deaths = _at_risk_and_deaths(time[high], event[high], moments)
    share = high_at_risk / at_risk
    variance = (deaths * share * (1 - share)) @ ratio(at_risk - deaths, at_risk - 1)
    if not variance > 0:
        raise UnavailableError("the risk groups are never at risk together")
    return float(chdtrc(1, (high_deaths.sum() - deaths @ share) ** 2 / variance))


def hazard_ratio(
    exposure: np.ndarray, time: Floats, event: Floats, others: Floats | None = None
) -> Estimate:
    """Give Cox's hazard ratio for one unit of `exposure`, with Efron's rule for ties."""
    return exponential(first_coefficient(_fit(exposure, time, event, others)))


def first_coefficient(fit: CoxFit) -> Estimate:
    error = np.sqrt(fit.covariance[0, 0])
    if not error < LARGEST_ERROR:
        raise UnavailableError(NO_ESTIMATE)
    return wald(fit.coef[0], error)


def exponential(log: Estimate) -> Estimate:
    with np.errstate(over="ignore"):
        return Estimate(np.exp(log.estimate), np.exp(log.low), np.exp(log.high), log.p_value)


def per_sd(risk: Floats) -> Floats:
    deviation = spread(risk)
    if not deviation > 0:
        raise UnavailableError("the score is the same for all patients")
    return risk / deviation


class Term(NamedTuple):
    """A column of a Cox model: a number, or one category of a covariate against its commonest."""

    name: str
    level: str | None = None
    reference: str | None = None
    per: str | None = None
    unit: float = 1.0
    """The covariate's own units in one unit of the column."""


class Adjustment:
    """The patients who have all the named covariates, and Cox models of a score beside them."""

    def __init__(
        self,
        clinical: pd.DataFrame,
        names: list[str],
        time: Floats,
        event: Floats,
        categorical: Collection[str] = (),
    ) -> None:
        try:
            covariates = covariate_columns(clinical, names)
        except NetsvmError:
            raise UnavailableError(f"the cohort lacks some of {', '.join(names)}") from None
        self._known = covariates.notna().all(axis=1).to_numpy()
        self._time = time[self._known]
        self._event = event[self._known]
        require_events(self._event)
        complete = covariates[self._known]
        varying = complete.loc[:, complete.apply(varies)]
        if varying.empty:
            raise UnavailableError("no covariate varies among the patients")
        try:
            self._terms, self._design = _terms(varying, categorical)
        except NetsvmError as reason:
            raise UnavailableError(str(reason)) from None
        note = f"adjusted for {', '.join(varying)}, in {len(varying)} patients with complete data"
        note += "".join(f"; {name} is constant" for name in covariates if name not in varying)
        self.facts = {"patients": len(varying), "events": self._event.sum(), "note": note}

    def hazard_ratio(self, exposure: np.ndarray) -> Estimate:
        return hazard_ratio(exposure[self._known], self._time, self._event, self._design)

    def likelihood_ratio(self, score: Floats) -> tuple[float, float]:
        """Give χ² and the p-value, on one degree of freedom, for adding the score."""
        full = self._with(score)
        alone = cox_regression(self._design, as_target(self._time, self._event))
        statistic = max(2 * (full.log_likelihood - alone.log_likelihood), 0.0)
        return statistic, float(chdtrc(1, statistic))

    def table(self, score: Floats) -> pd.DataFrame:
        """Give every term's hazard ratio, the score's first."""
        fit = self._with(score)
        errors = np.sqrt(np.diag(fit.covariance))
        terms = [Term("score", per="SD"), *self._terms]
        rows = []
        for term, coef, error in zip(terms, fit.coef, errors, strict=True):
            row = {
                "term": term.name,
                "level": term.level,
                "reference": term.reference,
                "per": term.per,
            }
            if error < LARGEST_ERROR:
                result = exponential(wald(coef / term.unit, error / term.unit))._asdict()
                rows.append({**row, **self.facts, **result, "note": None})
            else:
                note = "no finite estimate: it separates the patients, or repeats other terms"
                rows.append({**row, **self.facts, "note": note})
        return pd.DataFrame(rows).rename(columns={"estimate": "hazard_ratio"})

    def _with(self, score: Floats) -> CoxFit:
        fit = _fit(score[self._known], self._time, self._event, self._design)
        first_coefficient(fit)
        return fit


def as_target(time: Floats, event: Floats) -> Floats:
    """Give the follow-up of one cohort, which is one stratum."""
    return np.column_stack([time, event, np.zeros(len(time))])


def _fit(exposure: np.ndarray, time: Floats, event: Floats, others: Floats | None) -> CoxFit:
    require_events(event)
    if exposure.dtype == bool:
        _require_groups(exposure, event)
    design = exposure.astype(float)[:, None]
    if others is not None:
        design = np.hstack([design, others])
    if event.sum() < EVENTS_PER_TERM * design.shape[1]:
        raise UnavailableError(f"{event.sum():.0f} events are too few for {design.shape[1]} terms")
    return cox_regression(design, as_target(time, event))


def _terms(covariates: pd.DataFrame, categorical: Collection[str]) -> tuple[list[Term], Floats]:
    terms = []
    columns = []
    for name in covariates:
        encoder = CovariateEncoder.fit(covariates[[name]], categorical)
        encoded = encoder(covariates)
        if name not in encoder.levels:
            terms.append(Term(name, per="unit", unit=encoder.sd[0]))
            columns.append(encoded[:, 0])
            continue
        levels = encoder.levels[name]
        commonest = levels[encoder.mean.argmax()]
        for level, column in zip(levels, encoded.T, strict=True):
            if level != commonest:
                terms.append(Term(name, level, commonest))
                columns.append(column > 0)
    return terms, np.column_stack(columns).astype(float)


def _at_risk_and_deaths(time: Floats, event: Floats, moments: Floats) -> tuple[Floats, Floats]:
    at_risk = len(time) - np.searchsorted(np.sort(time), moments)
    deaths = np.bincount(np.searchsorted(moments, time[event > 0]), minlength=len(moments))
    return np.asarray(at_risk), np.asarray(deaths)


def _require_groups(high: Mask, event: Floats) -> None:
    require_events(event)
    if high.all() or not high.any():
        raise UnavailableError("all patients are in one risk group")
