"""The SVMs' losses on explicit features, with liblinear and a free intercept."""

import numpy as np
from sklearn.svm import LinearSVC, LinearSVR

from netsvm.arrays import Floats, Ints
from netsvm.errors import ConvergenceError
from netsvm.learning.solution import Solution
from netsvm.learning.solvers.convergence import STIFF, converging

MAX_EPOCHS = 1_000_000
UNSCALED_EPOCHS = 10_000
MAX_ROUNDS = 100


def hinge(features: Floats, y: Ints, weights: Floats, C: float, tol: float) -> Solution:
    solver = LinearSVC(loss="hinge", C=C, tol=100 * tol)
    return _with_free_intercept(solver, features, 2.0 * y - 1, weights, 1.0, 100 * tol)


def epsilon_insensitive(
    features: Floats, y: Floats, C: float, epsilon: float, tol: float
) -> Solution:
    # LinearSVR's tolerance is relative to the first gradient, where LinearSVC's is absolute.
    solver = LinearSVR(loss="epsilon_insensitive", C=C, epsilon=epsilon, tol=tol)
    middle = np.median(y)
    scale = float(y.std()) + epsilon or 1.0
    weights = np.ones(len(y))
    solution = _with_free_intercept(solver, features, y - middle, weights, scale, 100 * tol)
    return Solution(solution.coef, solution.intercept + middle)


def _with_free_intercept(
    solver: LinearSVC | LinearSVR,
    features: Floats,
    y: Floats,
    weights: Floats,
    scale: float,
    tol: float,
) -> Solution:
    """Undo liblinear's penalty on the intercept b, for decisions whose size is about `scale`.

    liblinear fits b as the weight of a constant feature s, at the cost b²/2s²; a large s makes
    that negligible but takes a thousand times the epochs. Instead, one more sample that always
    lies on the loss's slope adds a linear term, which turns the cost into (b - anchor)²/2s².
    The anchor follows b until the two meet, where the cost and its gradient vanish.
    """
    size = len(features)
    means = features.mean(axis=0)
    design = np.zeros((size + 1, features.shape[1] + 1))
    np.subtract(features, means, out=design[:size, :-1])
    constant = np.sqrt(max(np.vdot(design, design), 30 * scale / solver.C) / size)
    design[:, -1] = constant
    epochs = UNSCALED_EPOCHS if solver.C * constant**2 > STIFF * scale else MAX_EPOCHS
    solver.set_params(dual=True, fit_intercept=False, max_iter=epochs, random_state=0)
    anchor = 0.0
    stride = 1.0
    last_gap = 0.0
    for _ in range(MAX_ROUNDS):
        lever = 1e-3 * scale / (scale + abs(anchor))
        design[size, -1] = lever * constant
        pull = abs(anchor) / (solver.C * lever * constant**2)
        target = np.copysign(scale if isinstance(solver, LinearSVC) else 2 * scale, anchor)
        with converging():
            solver.fit(design, np.append(y, target), sample_weight=np.append(weights, pull))
        coef = np.atleast_2d(solver.coef_)
        gap = coef[0, -1] * constant - anchor
        if abs(gap) <= tol * scale:
            return Solution(coef[:, :-1], coef[:, -1] * constant - coef[:, :-1] @ means)
        # Where the objective is nearly flat in b, equal steps would crawl.
        stride = 2 * stride if gap * last_gap > last_gap**2 / 2 else 1.0
        anchor += stride * gap
        last_gap = gap
    raise ConvergenceError("The primal solver found no stable intercept. Use the dual solver.")
