"""Intervals, tests and the rule of the verdict."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from netsvm.arrays import Floats
from netsvm.errors import NetsvmError

LEVEL = 0.05
Z = float(ndtri(1 - LEVEL / 2))
HELPS = "helps"
HURTS = "hurts"
NOT_SHOWN = "no difference shown"


class UnavailableError(NetsvmError):
    """A measure cannot be computed for these patients; the message is the reason."""


class Estimate(NamedTuple):
    """An estimate, its 95% interval, and the two-sided p-value for no effect."""

    estimate: float
    low: float
    high: float
    p_value: float


def row_or_reason(measure: Callable[[], Estimate | Mapping[str, Any]]) -> dict[str, Any]:
    """Give a measure's cells of a table, or a ``note`` that says why they are empty."""
    try:
        result = measure()
    except UnavailableError as reason:
        return {"note": str(reason)}
    return result._asdict() if isinstance(result, Estimate) else dict(result)


def resampled_t(values: Floats, folds: int) -> Estimate:
    """Summarise the folds of a repeated cross-validation, by Nadeau and Bengio's corrected t."""
    return student(float(values.mean()), resampled_error(values, folds), len(values) - 1)


def resampled_error(values: Floats, folds: int) -> float:
    """Give the standard error of the mean of J folds' values.

    Training sets overlap, so its square is not s²/J but about s² (1/J + test size / training size).
    """
    return float(values.std(ddof=1) * np.sqrt(1 / len(values) + 1 / (folds - 1)))


def student(mean: float, error: float, freedom: int) -> Estimate:
    reach = stdtrit(freedom, 1 - LEVEL / 2) * error
    p_value = 2 * stdtr(freedom, -abs(mean) / error) if error > 0 else float(mean == 0)
    return Estimate(mean, mean - reach, mean + reach, float(p_value))


def wald(mean: float, error: float) -> Estimate:
    p_value = 2 * ndtr(-abs(mean) / error) if error > 0 else float(mean == 0)
    return Estimate(mean, mean - Z * error, mean + Z * error, float(p_value))


def upper_bound(mean: float, error: float, freedom: int) -> float:
    """Give the one-sided 95% bound: the largest true mean that the data leave plausible."""
    return float(mean + stdtrit(freedom, 1 - LEVEL) * error)


def wilson(share: float, count: float) -> tuple[float, float]:
    """Give Wilson's interval for a share of `count` patients, which has a width at 0 and 1 too.

    >>> [round(end, 3) for end in wilson(1.0, 10)]
    [0.722, 1.0]
    """
    prior = Z**2 / count
    middle = (share + prior / 2) / (1 + prior)
    reach = np.sqrt(prior * (share * (1 - share) + prior / 4)) / (1 + prior)
    return float(max(middle - reach, 0)), float(min(middle + reach, 1))


def holm(p_values: Floats) -> Floats:
    """Adjust p-values for the chance of any false claim among them.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def empirical_p(real: float, controls: Floats) -> float:
    """Give (1 + the controls that are as good or better) / (1 + controls); higher is better."""
    return float((1 + (~(controls < real - 1e-12)).sum()) / (1 + len(controls)))


def accuracy_verdict(
    gain: float, p_adjusted: float, p_shuffled: float | None, shuffles: int
) -> tuple[str, str]:
    """Give the verdict on a model's `gain` over its twin, and the reason."""
    if p_adjusted > LEVEL:
        return NOT_SHOWN, "The difference from the model without a network is within chance."
    if gain < 0:
        return HURTS, "The model without a network wins the paired test."
    return _against_shuffles("The model beats its twin without a network", p_shuffled, shuffles)


def clinical_verdict(gain: float, p_adjusted: float) -> tuple[str, str]:
    """Give the verdict on a model's `gain` over the covariates alone, and the reason."""
    if p_adjusted > LEVEL:
        return NOT_SHOWN, "The difference from the covariates alone is within chance."
    if gain < 0:
        return HURTS, "The covariates alone win the paired test."
    return HELPS, "The model beats the covariates alone."


def stability_verdict(gain: float, p_shuffled: float | None, shuffles: int) -> tuple[str, str]:
    """Give the verdict on a selector's `gain` in stability over its twin, and the reason.

    Pairs of subsets share patients, so there is no paired test: the shuffles are the test.
    """
    if not gain > 0:
        return NOT_SHOWN, "The overlap is no higher than without the network."
    lead = "The overlap is higher than without the network"
    return _against_shuffles(lead, p_shuffled, shuffles)


def _against_shuffles(lead: str, p_shuffled: float | None, shuffles: int) -> tuple[str, str]:
    if p_shuffled is None:
        return NOT_SHOWN, f"{lead}, but with the controls off any network might do as well."
    if 1 / (1 + shuffles) > LEVEL:
        return NOT_SHOWN, f"{lead}, but {shuffles} shuffles are too few for a test; 19 are needed."
    if p_shuffled > LEVEL:
        return NOT_SHOWN, f"{lead}, but shuffled networks do about as well."
    return HELPS, f"{lead}, and the real network beats shuffled ones."
