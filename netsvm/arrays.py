"""Array types, and the random streams that make one seed fix every result."""

import zlib
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def stream(seed: int, *purpose: object) -> np.random.Generator:
    """Give the random generator for one purpose, such as ``stream(seed, "folds", repeat)``.

    It depends on its arguments alone, so neither the order of jobs nor their division matters.
    """
    return np.random.default_rng([seed, *(zlib.crc32(str(part).encode()) for part in purpose)])


def ratio(numerator: Any, denominator: Any) -> Floats:
    """Divide elementwise, with 0 wherever the denominator is not positive."""
    result = np.zeros(np.broadcast(numerator, denominator).shape)
    return np.divide(numerator, denominator, out=result, where=denominator > 0)


def spread(values: Floats) -> Floats:
    """Give each column's standard deviation, and exactly 0 where it is only rounding error."""
    mean = values.mean(axis=0)
    centred = values - mean
    # It makes fewer passes over a cohort's expression than `std`.
    deviation = np.sqrt(np.einsum("i...,i...->...", centred, centred) / len(values))
    return np.where(deviation > 1e-12 * np.abs(mean), deviation, 0.0)


def centred_within(values: Floats, groups: Any) -> Floats:
    """Take from each row the mean of the rows in its group.

    >>> centred_within(np.array([[1.0], [3.0], [7.0]]), ["a", "a", "b"]).ravel().tolist()
    [-1.0, 1.0, 0.0]
    """
    centred = np.array(values, dtype=float)
    for group in np.unique(groups):
        members = np.asarray(groups) == group
        centred[members] -= centred[members].mean(axis=0)
    return centred


def mean_ranks(values: np.ndarray) -> Floats:
    """Rank each column from 1; ties share their mean rank. It spares jobs importing scipy.stats."""
    return np.asarray(pd.DataFrame(values).rank().to_numpy().reshape(values.shape))


def levels(scores: Floats) -> Ints:
    """Number the distinct scores from the lowest.

    Those that differ by rounding alone are one level, or the processor would break their tie.

    >>> levels(np.array([0.3, 0.1 + 0.2, 0.1])).tolist()
    [1, 1, 0]
    """
    order = scores.argsort()
    ordered = scores[order]
    rounding = 1e-13 * max(-ordered[0], ordered[-1])
    level = np.zeros(len(order), dtype=int)
    level[order[1:]] = (ordered[1:] - ordered[:-1] > rounding).cumsum()
    return level


def mean_of_known(values: Floats, weights: Any) -> Any:
    """Average the rows by their weights, leaving out each NaN.

    >>> mean_of_known(np.array([[1.0, np.nan], [4.0, 2.0]]), np.array([2, 1])).tolist()
    [2.0, 2.0]
    """
    return share(weights @ np.nan_to_num(values), weights @ ~np.isnan(values))


def share(part: Any, whole: Any) -> Any:
    """Divide, with NaN wherever the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)
