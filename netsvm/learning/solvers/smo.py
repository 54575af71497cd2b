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
    """One centred Gram matrix and its two classes, laid out once for many values of C."""

    def __init__(self, gram: Floats, y: Ints) -> None:
        self.order = np.argsort(y, kind="stable")
        self.gram = gram.astype(np.float32)[self.order].take(self.order, axis=1)
        self.diagonal = gram.diagonal()[self.order]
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


def _intercept(slack: Floats, can_rise: np.ndarray, can_fall: np.ndarray) -> float:
    """Put the free samples on the margin or, with none, take the middle of what is allowed."""
    free = can_rise & can_fall
    if free.any():
        return float(slack[free].mean())
    return float(slack[can_rise].max() + slack[can_fall].min()) / 2


@compiled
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
    """Move weight between two coefficients at a time; `slack` stays the signs - gram @ coef."""
    size = len(coef)
    for _ in range(steps):
        rising = -1
        largest = -np.inf
        for row in range(size):
            if coef[row] < high[row] and slack[row] >= largest:
                rising = row
                largest = slack[row]
        falling = -1
        smallest = np.inf
        best_gain = 0.0
        step = 0.0
        for row in range(size):
            if coef[row] > low[row]:
                smallest = min(smallest, slack[row])
                gap = largest - slack[row]
                if gap > 0:
                    curvature = diagonal[rising] + diagonal[row] - 2.0 * gram[rising, row]
                    curvature = curvature if curvature > 0 else FLATTEST
                    gain = gap * gap / curvature
                    if gain >= best_gain:
                        falling = row
                        best_gain = gain
                        step = gap / curvature
        if falling < 0 or largest - smallest < tol:
            return True
        room_above = high[rising] - coef[rising]
        room_below = coef[falling] - low[falling]
        step = min(step, room_above, room_below)
        coef[rising] = high[rising] if step == room_above else coef[rising] + step
        coef[falling] = low[falling] if step == room_below else coef[falling] - step
        for row in range(size):
            slack[row] -= step * gram[rising, row] - step * gram[falling, row]
    return False
