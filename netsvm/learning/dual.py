"""Solving on a Gram matrix, with libsvm where the problem is a quadratic program.

All but the sphere take a centred Gram matrix: libsvm holds it in single precision, which a
large common mean would use up.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import linprog
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC, SVR, OneClassSVM

from netsvm.arrays import Floats, Ints
from netsvm.errors import NetsvmError
from netsvm.graph.factor import factorize
from netsvm.learning import primal
from netsvm.learning.solution import Loss, Solution


def _steps(gram: Floats) -> int:
    """Give libsvm a limit, so that a hopeless problem ends in an error and not in a hang."""
    return min(100_000 * max(len(gram), 200), 2**31 - 1)


def hinge(gram: Floats, y: Ints, weights: Floats, loss: Loss) -> Solution:
    C = loss.C
    if np.isinf(C):
        C, weights = _sufficient_penalty(gram, 2 * y - 1), np.ones(len(y))
    solver = SVC(kernel="precomputed", C=C, tol=loss.tol, max_iter=_steps(gram))
    return _solution(solver.fit(gram, y, sample_weight=weights), len(y))


def epsilon_insensitive(gram: Floats, y: Floats, weights: Floats, loss: Loss) -> Solution:
    solver = SVR(
        kernel="precomputed", C=loss.C, epsilon=loss.epsilon, tol=loss.tol, max_iter=_steps(gram)
    )
    return _solution(solver.fit(gram, y), len(y))


def logistic(gram: Floats, y: Ints, weights: Floats, loss: Loss) -> Solution:
    factor = factorize(gram)
    solution = primal.logistic(factor.matrix, y, weights, loss)
    return replace(solution, coef=factor.preimage(solution.coef))


def squared(gram: Floats, y: Floats, weights: Floats, loss: Loss) -> Solution:
    solver = KernelRidge(kernel="precomputed", alpha=loss.alpha).fit(gram, y - y.mean())
    return Solution(solver.dual_coef_[None], np.array([y.mean()]))


def sphere(gram: Floats, nu: float, tol: float) -> tuple[Solution, float]:
    """Give R² - ‖φ(x) - centre‖² and R², for the smallest sphere with slack.

    With Σα fixed, its dual is that of a one-class SVM on minus half the squared distances.
    """
    own, size = gram.diagonal(), len(gram)
    halved = gram - (own[:, None] + own) / 2
    unit = -halved.mean() or 1.0
    if nu < 1:
        # libsvm's α sum to nu n, and its tolerance is on that scale.
        solver = OneClassSVM(
            kernel="precomputed", nu=nu, tol=tol * nu * size, max_iter=_steps(gram)
        )
        fitted = _solution(solver.fit(halved / unit), size)
        alpha, level = fitted.coef[0] / (nu * size), -unit * fitted.intercept[0] / (nu * size)
    else:
        alpha = np.full(size, 1 / size)
        level = (halved @ alpha).max()
    centre_norm = alpha @ gram @ alpha
    squared_radius = max(float(-2 * level - (alpha @ own - centre_norm)), 0.0)
    return Solution(2 * alpha[None], np.array([squared_radius - centre_norm]), -1.0), squared_radius


def _solution(solver: SVC | SVR | OneClassSVM, size: int) -> Solution:
    coef = np.zeros((1, size))
    coef[:, solver.support_] = solver.dual_coef_
    return Solution(coef, solver.intercept_)


def _sufficient_penalty(gram: Floats, signs: Ints) -> float:
    """Find a finite C that no α of the hard margin reaches, or prove that there is no margin.

    At the optimum Σα = ‖w‖², which the ‖w‖² of any separating plane bounds from above.
    """
    features = factorize(gram).matrix
    unit = np.abs(features).max()
    sides = signs[:, None] * np.column_stack([features / unit, np.ones(len(gram))])
    plane = np.linalg.lstsq(sides, np.ones(len(gram)))[0]
    if (sides @ plane).min() < 1e-6:
        search = linprog(0 * plane, A_ub=-sides, b_ub=-np.ones(len(gram)), bounds=(None, None))
        if not search.success:
            raise NetsvmError(
                "The classes cannot be separated with this kernel, so there is no hard margin. "
                "Use a finite C."
            )
        plane = search.x
    normal = plane[:-1] / (unit * (sides @ plane).min())
    return float(normal @ normal)
