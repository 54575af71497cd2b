"""Kaplan-Meier curves, the log-rank test and hazard ratios of a risk score."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from statsmodels.duration.survfunc import survdiff

from netsvm.arrays import Floats, Mask, ratio, spread
from netsvm.outcomes.estimates import Estimate, Row, UnavailableError, Z, exponential, wald
from netsvm.outcomes.judging.covariates import Design, Term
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
    censored = -np.diff(at_risk, append=0) - deaths
    counts = {"time": moments, "at_risk": at_risk, "censored": censored}
    return pd.DataFrame(counts | _with_band(survival, survival * log_error))


def aalen_johansen(time: Floats, status: Floats) -> pd.DataFrame:
    """Give the same columns for the share who have not had the event, among competing ones.

    The error is Aalen's, by the delta method.
    """
    curve = kaplan_meier(time, status)
    if not (status == 2).any():
        return curve
    moments = curve["time"].to_numpy()
    at_risk, either = _at_risk_and_deaths(time, status, moments)
    own = _at_risk_and_deaths(time, status == 1, moments)[1]
    before = curve["survival"].shift(fill_value=1.0).to_numpy()
    risk = np.cumsum(before * own / at_risk)
    greenwood = ratio(either, at_risk * (at_risk - either))
    shared = before * own / at_risk**2
    variance = (
        risk**2 * np.cumsum(greenwood)
        - 2 * risk * np.cumsum(risk * greenwood + shared)
        + np.cumsum(risk**2 * greenwood + 2 * risk * shared)
        + np.cumsum(before * shared * (at_risk - own) / at_risk)
    )
    return curve.assign(**_with_band(1 - risk, np.sqrt(variance.clip(0))))


def _with_band(survival: Floats, error: Floats) -> dict[str, Floats]:
    hazard = -np.log(np.where(survival > 0, survival, np.nan))
    widening = np.exp(Z * ratio(error, survival * hazard))
    low, high = np.exp(-hazard * widening), np.exp(-hazard / widening)
    return {"survival": survival, "low": low, "high": high, "error": error}


def proportional_hazards(score: Floats, time: Floats, event: Floats) -> tuple[float, float]:
    """Give χ² and the p-value for a hazard ratio that changes with time, as R's `cox.zph` does.

    It is the score test of a further term, the score times Kaplan and Meier's risk by then.
    """
    slope = first_coefficient(_fit(score, time, event, None)).estimate
    score = score - score.mean()
    moments = np.exp(slope * score)[:, None] * score[:, None] ** np.arange(3)
    curve = kaplan_meier(time, event).set_index("time")["survival"].shift(fill_value=1.0)
    clock, residual, variance = [], [], []
    for moment in np.unique(time[event > 0]):
        dying = (time == moment) & (event > 0)
        gone = np.arange(dying.sum())[:, None] / dying.sum()  # Efron's rule
        sums = moments[time >= moment].sum(axis=0) - gone * moments[dying].sum(axis=0)
        mean = sums[:, 1] / sums[:, 0]
        clock.append(1 - curve[moment])
        residual.append(score[dying].sum() - mean.sum())
        variance.append(np.sum(sums[:, 2] / sums[:, 0] - mean**2))
    centred = clock - np.average(clock, weights=variance)
    information = centred**2 @ variance
    if not information > 0:
        raise UnavailableError("all events are at one time")
    statistic = float((centred @ residual) ** 2 / information)
    return statistic, float(chdtrc(1, statistic))


def log_rank(high: Mask, time: Floats, event: Floats) -> float:
    """Give the p-value for equal survival in the two risk groups."""
    _require_groups(high, event)
    try:
        return float(survdiff(time, event, high.astype(int))[1])
    except np.linalg.LinAlgError:
        raise UnavailableError("the risk groups are never at risk together") from None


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


def per_sd(risk: Floats) -> Floats:
    deviation = spread(risk)
    if not deviation > 0:
        raise UnavailableError("the score is the same for all patients")
    return risk / deviation


class Adjustment:
    """Cox models of a score beside covariates, in the patients who have them all."""

    def __init__(self, design: Design, time: Floats, event: Floats) -> None:
        self._known, self._terms, self._design, note = design
        self._time = time[self._known]
        self._event = event[self._known]
        require_events(self._event)
        self.facts = {"patients": len(self._time), "events": self._event.sum(), "note": note}

    def hazard_ratio(self, exposure: np.ndarray) -> Estimate:
        return hazard_ratio(exposure[self._known], self._time, self._event, self._design)

    def likelihood_ratio(self, score: Floats) -> tuple[float, float]:
        """Give χ² and the p-value, on one degree of freedom, for adding the score."""
        full = self._with(score)
        alone = cox_regression(self._design, as_target(self._time, self._event))
        statistic = max(2 * (full.log_likelihood - alone.log_likelihood), 0.0)
        return statistic, float(chdtrc(1, statistic))

    def rows(self, score: Floats) -> list[Row]:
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
        return rows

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


def _at_risk_and_deaths(time: Floats, event: Floats, moments: Floats) -> tuple[Floats, Floats]:
    at_risk = len(time) - np.searchsorted(np.sort(time), moments)
    deaths = np.bincount(np.searchsorted(moments, time[event > 0]), minlength=len(moments))
    return np.asarray(at_risk), np.asarray(deaths)


def _require_groups(high: Mask, event: Floats) -> None:
    require_events(event)
    if high.all() or not high.any():
        raise UnavailableError("all patients are in one risk group")
