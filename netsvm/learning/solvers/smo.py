"""The SVM's dual, by sequential minimal optimisation.

Tuning solves thousands of small problems, on each of which scikit-learn's checks take longer than
libsvm does. This takes the same steps as libsvm (Fan, Chen and Lin's second-order choice of a
pair, on a matrix in single precision), so the two agree far more closely than their tolerance.
"""

import numpy as np

from netsvm.arrays import Floats, Ints
from netsvm.graph.compiled import compiled
from netsvm.learning.solution import Solution

FLATTEST = 1e-12
"""Stands for the curvature between two equal samples."""


class HingeDual:
    """A Gram matrix and its two classes, centred and laid out once for many values of C."""

    def __init__(self, gram: Floats, column_means: Floats, y: Ints) -> None:
        self.order = np.argsort(y, kind="stable")
        self.gram, self.diagonal = _centred(gram, column_means, column_means.mean(), self.order)
        self.signs = np.where(y[self.order] == 0, 1.0, -1.0)

    def solve(self, costs: Floats, tol: float, steps: int) -> Solution | None:
        """Minimise ½‖w‖² + Σ costs × hinge, or give None if `steps` are too few."""
        bounds = self.signs * costs[self.order]
        low = np.minimum(bounds, 0.0)
        high = np.maximum(bounds, 0.0)
        coef = np.zeros(len(bounds))
        slack = self.signs.copy()
        if not _optimise(self.gram, self.diagonal, low, high, coef, slack, tol, steps):
            return None
        result = np.empty((1, len(coef)))
        result[0, self.order] = -coef
        return Solution(result, np.array([-_intercept(slack, coef < high, coef > low)]))


@compiled
def _centred(gram: Floats, means: Floats, mean: float, order: Ints) -> tuple[Floats, Floats]:
    """Give the centred matrix in `order` and in single precision, and its exact diagonal."""
    size = len(order)
    result = np.empty((size, size), np.float32)
    diagonal = np.empty(size)
    columns = order.astype(np.uint64)  # Unsigned indices spare Numba its check for negative ones.
    ordered_means = means[order]
    for row in range(size):
        source = gram[order[row]]
        own = ordered_means[row]
        for column in range(size):
            result[row, column] = source[columns[column]] - ordered_means[column] - own + mean
        diagonal[row] = source[order[row]] - own - own + mean
    return result, diagonal


@compiled
def _intercept(slack: Floats, can_rise: np.ndarray, can_fall: np.ndarray) -> float:
    """Put the free samples on the margin or, with none, take the middle of what is allowed."""
    free = can_rise & can_fall
    if free.any():
        return float(slack[free].mean())
    return float(slack[can_rise].max() + slack[can_fall].min()) / 2


@compiled(error_model="numpy")
def _optimise(
    gram: Floats,
    diagonal: Floats,
    low: Floats,
    high: Floats,
    coef: Floats,
    slack: Floats,
    tol: float,
    steps: int,
) -> bool:
    """Move weight between two coefficients at a time; `slack` stays the signs - gram @ coef.

    No loop over the rows branches, so that each runs on the processor's vector instructions.
    """
    size = len(coef)
    offers = np.empty(size)
    gains = np.empty(size)
    for _ in range(steps):
        for row in range(size):
            offer = slack[row]
            offers[row] = offer if coef[row] < high[row] else -np.inf
        rising = _last_largest(offers)
        largest = offers[rising]
        unsettled = 0
        for row in range(size):
            gap = max(largest - slack[row], 0.0)
            gap = gap if coef[row] > low[row] else 0.0
            unsettled += gap >= tol
            gains[row] = gap * gap / _curvature(gram, diagonal, rising, row)
        if not unsettled:
            return True
        falling = _last_largest(gains)
        room_above = high[rising] - coef[rising]
        room_below = coef[falling] - low[falling]
        step = (largest - slack[falling]) / _curvature(gram, diagonal, rising, falling)
        step = min(step, room_above, room_below)
        coef[rising] = high[rising] if step == room_above else coef[rising] + step
        coef[falling] = low[falling] if step == room_below else coef[falling] - step
        for row in range(size):
            slack[row] -= step * gram[rising, row] - step * gram[falling, row]
    return False


@compiled(inline="always")
def _curvature(gram: Floats, diagonal: Floats, first: int, second: int) -> float:
    distance = diagonal[first] + diagonal[second] - 2.0 * gram[first, second]
    return distance if distance > 0 else FLATTEST


@compiled(inline="always")
def _last_largest(values: Floats) -> int:
    """Of equal values, libsvm takes the last. Numba vectorises a maximum only of integers."""
    bits = values.view(np.int64)
    largest = _in_order(bits[0])
    for row in range(len(bits)):
        largest = max(largest, _in_order(bits[row]))
    wanted = _in_order(largest)
    row = len(bits) - 1
    while bits[row] != wanted:
        row -= 1
    return row


@compiled(inline="always")
def _in_order(bits: int) -> int:
    """Turn a float's bits into an integer that sorts as the float does, or back again."""
    return bits ^ ((bits >> 63) & 0x7FFF_FFFF_FFFF_FFFF)
