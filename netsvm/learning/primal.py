"""Solving on explicit features, with the same losses and a free intercept."""

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC, LinearSVR

from netsvm.arrays import Floats, Ints
from netsvm.errors import ConvergenceError
from netsvm.learning.solution import Loss, Solution

MAX_EPOCHS = 1_000_000
MAX_ROUNDS = 100


def hinge(features: Floats, y: Ints, weights: Floats, loss: Loss) -> Solution:
    solver = LinearSVC(loss="hinge", C=loss.C, tol=100 * loss.tol)
    return _with_free_intercept(solver, features, 2.0 * y - 1, weights, 1.0, 100 * loss.tol)


def epsilon_insensitive(features: Floats, y: Floats, weights: Floats, loss: Loss) -> Solution:
    # LinearSVR's tolerance is relative to the first gradient, where LinearSVC's is absolute.
    solver = LinearSVR(loss="epsilon_insensitive", C=loss.C, epsilon=loss.epsilon, tol=loss.tol)
    middle, scale = np.median(y), float(y.std()) + loss.epsilon or 1.0
    solution = _with_free_intercept(solver, features, y - middle, weights, scale, 100 * loss.tol)
    return Solution(solution.coef, solution.intercept + middle)


def logistic(features: Floats, y: Ints, weights: Floats, loss: Loss) -> Solution:
    solver = LogisticRegression(C=loss.C, solver="newton-cg", tol=loss.tol / 100, max_iter=1000)
    means = features.mean(axis=0)
    solver.fit(features - means, y, sample_weight=weights)
    return Solution(solver.coef_, solver.intercept_ - solver.coef_ @ means)


def squared(features: Floats, y: Floats, weights: Floats, loss: Loss) -> Solution:
    solver = Ridge(alpha=loss.alpha, solver="cholesky").fit(features, y)
    return Solution(solver.coef_[None], np.array([solver.intercept_]))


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
    size, means = len(features), features.mean(axis=0)
    design = np.zeros((size + 1, features.shape[1] + 1))
    np.subtract(features, means, out=design[:size, :-1])
    constant = np.sqrt(max(np.vdot(design, design), 30 * scale / solver.C) / size)
    design[:, -1] = constant
    solver.set_params(dual=True, fit_intercept=False, max_iter=MAX_EPOCHS, random_state=0)
    anchor, stride, last_gap = 0.0, 1.0, 0.0
    for _ in range(MAX_ROUNDS):
        lever = 1e-3 * scale / (scale + abs(anchor))
        design[size, -1] = lever * constant
        pull = abs(anchor) / (solver.C * lever * constant**2)
        target = np.copysign(scale if isinstance(solver, LinearSVC) else 2 * scale, anchor)
        solver.fit(design, np.append(y, target), sample_weight=np.append(weights, pull))
        coef = np.atleast_2d(solver.coef_)
        gap = coef[0, -1] * constant - anchor
        if abs(gap) <= tol * scale:
            return Solution(coef[:, :-1], coef[:, -1] * constant - coef[:, :-1] @ means)
        # Where the objective is nearly flat in b, equal steps would crawl.
        stride = 2 * stride if gap * last_gap > last_gap**2 / 2 else 1.0
        anchor, last_gap = anchor + stride * gap, gap
    raise ConvergenceError("The primal solver found no stable intercept. Use the dual solver.")
