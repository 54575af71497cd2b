"""Survival measures of a risk score, which use the censored patients too."""

import warnings

import numpy as np
import pandas as pd
from scipy import stats

from netsvm.arrays import Floats
from netsvm.data.preprocessing import CovariateEncoder
from netsvm.errors import NetsvmError
from netsvm.evaluation.inference import LEVEL, Estimate

FEWEST_EVENTS = 5
EVENTS_PER_TERM = 3


class UnavailableError(NetsvmError):
    """A metric cannot be computed for this cohort; the message is the reason."""


def concordance(risk: Floats, time: Floats, event: Floats, counts: Floats) -> Floats:
    """Give Harrell's C for each row of `counts`, which says how often each patient is drawn.

    A pair counts if one patient had an event while the other was still event-free. With the
    pairs as a matrix, a thousand bootstraps are two matrix products.
    """
    require_events(event)
    agreeing, comparable = np.zeros(len(counts)), np.zeros(len(counts))
    events = np.flatnonzero(event)
    for first in np.array_split(events, len(events) // 500 + 1):
        pairs = (time[first, None] < time) | ((time[first, None] == time) & (event == 0))
        credit = pairs * (np.sign(risk[first, None] - risk) + 1) / 2
        agreeing += (counts[:, first] * (counts @ credit.T)).sum(axis=1)
        comparable += (counts[:, first] * (counts @ pairs.T)).sum(axis=1)
    return agreeing / np.where(comparable > 0, comparable, np.nan)


def require_events(event: Floats) -> None:
    if event.sum() < FEWEST_EVENTS:
        raise UnavailableError(f"{event.sum():.0f} events; {FEWEST_EVENTS} are needed")


def log_rank(high: np.ndarray, time: Floats, event: Floats) -> float:
    """Give the p-value for equal survival in the two risk groups."""
    _require_groups(high, event)
    groups = (_censored(time[rows], event[rows]) for rows in (high, ~high))
    return float(stats.logrank(*groups).pvalue)


def hazard_ratio(
    exposure: np.ndarray, time: Floats, event: Floats, covariates: pd.DataFrame | None = None
) -> Estimate:
    """Give Cox's hazard ratio for one unit of `exposure`, with Efron's rule for ties."""
    from statsmodels.duration.hazard_regression import PHReg

    require_events(event)
    if exposure.dtype == bool:
        _require_groups(exposure, event)
    design = exposure.astype(float)[:, None]
    if covariates is not None:
        design = np.hstack([design, _independent_columns(covariates)])
    if event.sum() < EVENTS_PER_TERM * design.shape[1]:
        raise UnavailableError(f"{event.sum():.0f} events are too few for {design.shape[1]} terms")
    with warnings.catch_warnings():
        # A rare category without events sends only its own coefficient to infinity.
        warnings.simplefilter("ignore")
        try:
            fit = PHReg(time, design, status=event, ties="efron").fit()
            slope, error, p_value = fit.params[0], fit.bse[0], fit.pvalues[0]
        except np.linalg.LinAlgError:
            slope = error = p_value = np.nan
    if not error < 10:
        raise UnavailableError("the Cox model has no finite estimate")
    reach = stats.norm.ppf(1 - LEVEL / 2) * error
    return Estimate(np.exp(slope), np.exp(slope - reach), np.exp(slope + reach), p_value)


def kaplan_meier(time: Floats, event: Floats) -> pd.DataFrame:
    """Give the survival just after each distinct time, and the patients at risk at that time."""
    curve = stats.ecdf(_censored(time, event)).sf
    moments = np.unique(np.append(0.0, time))
    at_risk = len(time) - np.searchsorted(np.sort(time), moments)
    return pd.DataFrame({"time": moments, "survival": curve.evaluate(moments), "at_risk": at_risk})


def _censored(time: Floats, event: Floats) -> stats.CensoredData:
    return stats.CensoredData.right_censored(time, event == 0)


def _require_groups(high: np.ndarray, event: Floats) -> None:
    require_events(event)
    if high.all() or not high.any():
        raise UnavailableError("all patients are in one risk group")


def _independent_columns(covariates: pd.DataFrame) -> Floats:
    """Give a basis for the covariates, since indicators of all categories are redundant."""
    left, lengths, _ = np.linalg.svd(CovariateEncoder.fit(covariates)(covariates), False)
    return np.asarray(left[:, lengths > 1e-8 * lengths.max()] * np.sqrt(len(left)))
