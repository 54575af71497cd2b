"""An estimate with its interval, or the reason that there is none."""

from collections.abc import Callable, Mapping, Sequence
from statistics import harmonic_mean
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from netsvm.arrays import Floats
from netsvm.errors import NetsvmError

LEVEL = 0.05
Z = float(ndtri(1 - LEVEL / 2))

Row = dict[str, Any]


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


def student(mean: float, error: float, freedom: int) -> Estimate:
    reach = stdtrit(freedom, 1 - LEVEL / 2) * error
    p_value = 2 * stdtr(freedom, -abs(mean) / error) if error > 0 else float(mean == 0)
    return Estimate(mean, mean - reach, mean + reach, float(p_value))


def wald(mean: float, error: float) -> Estimate:
    p_value = 2 * ndtr(-abs(mean) / error) if error > 0 else float(mean == 0)
    return Estimate(mean, mean - Z * error, mean + Z * error, float(p_value))


def exponential(log: Estimate) -> Estimate:
    with np.errstate(over="ignore"):
        return Estimate(np.exp(log.estimate), np.exp(log.low), np.exp(log.high), log.p_value)


def effective_count(weights: Floats) -> float:
    """Give the number of equal patients who hold as much information as these (Kish's formula)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def wilson(share: float, count: float, level: float = LEVEL) -> tuple[float, float]:
    """Give Wilson's interval for a share of `count` patients, which has a width at 0 and 1 too.

    >>> [round(end, 3) for end in wilson(1.0, 10)]
    [0.722, 1.0]
    """
    from statsmodels.stats.proportion import proportion_confint

    low, high = np.clip(proportion_confint(share * count, count, level, "wilson"), 0, 1)
    return float(low), float(high)


def share_interval(
    share: float, error: float, cases: float, freedom: float = np.inf
) -> tuple[float, float]:
    """Give the interval of an AUC or a like share, which rests on so many `cases`.

    Near 1, a lucky cohort has both a higher share and a smaller standard error, or none. So this
    is Wilson's interval for the number of patients that the error implies (Korn and Graubard).
    Where hardly any case is ranked wrongly, that number tends to twice the cases.

    >>> [round(end, 2) for end in share_interval(1.0, 0.0, cases=12)]
    [0.86, 1.0]
    """
    half_a_case = 1 / (2 * cases)
    count = (share * (1 - share) + half_a_case) / (error**2 + half_a_case**2)
    return wilson(share, count, 2 * ndtr(stdtrit(freedom, LEVEL / 2)))


def limiting_cases(class_sizes: Sequence[int]) -> float:
    """Give the number of cases that limits an AUC's precision.

    Of two classes, that is the smaller. Of several, a rare one is only one term of the mean.

    >>> limiting_cases([10, 90]), round(limiting_cases([10, 90, 90]))
    (10.0, 25)
    """
    return float(
        harmonic_mean(class_sizes) if len(class_sizes) > 2 else min(class_sizes, default=0)
    )
