"""Intervals, tests and the rule of the verdict."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from netsvm.arrays import Floats

LEVEL = 0.05
HELPS, HURTS, NOT_SHOWN = "helps", "hurts", "no difference shown"


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the two-sided p-value for a true mean of 0."""

    estimate: float
    low: float
    high: float
    p_value: float


def resampled_t(values: Floats, folds: int) -> Estimate:
    """Summarise the folds of a repeated cross-validation, by Nadeau and Bengio's corrected t.

    Training sets overlap, so the variance of the mean of J values is not s²/J but about
    s² (1/J + test size / training size).
    """
    mean, freedom = float(values.mean()), len(values) - 1
    error = values.std(ddof=1) * np.sqrt(1 / len(values) + 1 / (folds - 1))
    reach = stats.t.ppf(1 - LEVEL / 2, freedom) * error
    p_value = 2 * stats.t.sf(abs(mean) / error, freedom) if error > 0 else float(mean == 0)
    return Estimate(mean, mean - reach, mean + reach, float(p_value))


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
