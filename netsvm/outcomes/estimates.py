"""An estimate with its interval, or the reason that there is none."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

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


def wilson(share: float, count: float) -> tuple[float, float]:
    """Give Wilson's interval for a share of `count` patients, which has a width at 0 and 1 too.

    >>> [round(end, 3) for end in wilson(1.0, 10)]
    [0.722, 1.0]
    """
    from statsmodels.stats.proportion import proportion_confint

    low, high = np.clip(proportion_confint(share * count, count, LEVEL, "wilson"), 0, 1)
    return float(low), float(high)
