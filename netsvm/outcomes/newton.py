"""Newton's method for a convex loss of linear scores, with few columns."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from netsvm.arrays import Floats, ratio, spread
from netsvm.errors import ConvergenceError

MAX_STEPS = 500
TOLERANCE = 1e-7
"""The last step promises less than this gain in the loss. It leaves about the square of that."""
ENOUGH = 0.1
"""A step must gain this share of what its slope promised, less the loss's `ROUNDING` error."""
ROUNDING = 1e-13
SHORTEST_STEP = 1e-30
FREE_RIDGE = 1e-8
"""The penalty on unpenalised columns of unit information.

It shrinks an ordinary estimate by this share, and keeps that of a separating column finite.
"""


class Expansion(Protocol):
    """A loss to second order, around some scores."""

    loss: float
    gradient: Floats

    def hessian_times(self, rows: Floats) -> Floats:
        """Multiply each row of a (vectors, samples) array by the Hessian."""


Loss = Callable[[Floats], Expansion]
Local = TypeVar("Local", bound=Expansion)


def whitening(design: Floats, loss: Loss) -> Floats:
    """Give T such that the centred `design` @ T has independent columns of unit information.

    Combinations on which the loss does not depend are left out: constant or collinear columns
    and, for Cox's likelihood, columns that vary only between strata.
    """
    if not design.shape[1]:
        return np.zeros((0, 0))
    scale = ratio(np.ones(design.shape[1]), spread(design))
    standard = (design - design.mean(axis=0)) * scale
    information = loss(np.zeros(len(design))).hessian_times(standard.T) @ standard
    sizes, directions = np.linalg.eigh(information)
    kept = sizes > 1e-11 * max(sizes[-1], 1.0)
    return np.asarray(scale[:, None] * directions[:, kept] / np.sqrt(sizes[kept]))


def minimise(design: Floats, loss: Loss, ridge: Floats, start: Floats) -> Floats:
    """Minimise loss(design @ b) + ½ Σ ridge b², from b = `start`."""
    coef = start
    scores = design @ coef
    local = loss(scores)
    for _ in range(MAX_STEPS):
        gradient = local.gradient @ design + ridge * coef
        step = -np.linalg.solve(curvature(design, local, ridge), gradient)
        promised = -float(gradient @ step)
        if promised <= TOLERANCE:
            return coef + step
        change = design @ step
        penalty = parabola(float(coef @ (ridge * step)), float(step @ (ridge * step)))
        length, local = backtrack(loss, local, scores, change, penalty, promised)
        coef = coef + length * step
        scores = scores + length * change
    raise no_convergence()


def curvature(design: Floats, local: Expansion, ridge: Floats) -> Floats:
    """Give the Hessian in the coefficients."""
    return local.hessian_times(design.T) @ design + np.diag(ridge)


def parabola(slope: float, bend: float) -> Callable[[float], float]:
    """Give the growth of a quadratic penalty along a step, by the share of it that is taken."""
    return lambda length: length * slope + length**2 * bend / 2


def backtrack(
    loss: Callable[[Floats], Local],
    local: Local,
    scores: Floats,
    change: Floats,
    penalty_growth: Callable[[float], float],
    promised: float,
) -> tuple[float, Local]:
    """Halve a step until it gains a share of what its slope promised (Armijo's rule).

    A full step overshoots where a few patients have a much higher risk than the rest.
    """
    rounding = ROUNDING * (1 + abs(local.loss))
    length = 1.0
    while length > SHORTEST_STEP:
        trial = loss(scores + length * change)
        gain = local.loss - trial.loss - penalty_growth(length)
        if gain >= ENOUGH * length * promised - rounding:
            return length, trial
        length /= 2
    raise no_convergence()


def no_convergence() -> ConvergenceError:
    return ConvergenceError(
        "Newton's method did not converge. Standardise the features, or use a smaller C."
    )
