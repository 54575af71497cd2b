"""Quadratic programs on a Gram matrix, with libsvm.

All but the sphere take a centred Gram matrix: libsvm holds it in single precision, which a
large common mean would use up.
"""

import numpy as np
from scipy.optimize import linprog
from sklearn.svm import SVC, SVR, OneClassSVM

from netsvm.arrays import Floats, Ints
from netsvm.errors import NetsvmError
from netsvm.graph.factor import factorize
from netsvm.learning.solution import Solution
from netsvm.learning.solvers.convergence import converging, step_limit


def hinge(gram: Floats, y: Ints, weights: Floats, C: float, tol: float) -> Solution:
    steps = step_limit(gram, C)
    if np.isinf(C):
        steps = step_limit(gram, 0.0)
        C = _sufficient_penalty(gram, 2 * y - 1)
        weights = np.ones(len(y))
    solver = SVC(kernel="precomputed", C=C, tol=tol, max_iter=steps)
    with converging():
        return _solution(solver.fit(gram, y, sample_weight=weights), len(y))


def epsilon_insensitive(gram: Floats, y: Floats, C: float, epsilon: float, tol: float) -> Solution:
    steps = step_limit(gram, C / (y.std() or 1.0))
    solver = SVR(kernel="precomputed", C=C, epsilon=epsilon, tol=tol, max_iter=steps)
    with converging():
        return _solution(solver.fit(gram, y), len(y))


def sphere(gram: Floats, nu: float, tol: float) -> tuple[Solution, float]:
    """Give R² - ‖φ(x) - centre‖² and R², for the smallest sphere with slack.

    With Σα fixed, its dual is that of a one-class SVM on minus half the squared distances.
    """
    own = gram.diagonal()
    size = len(gram)
    halved = gram - (own[:, None] + own) / 2
    unit = -halved.mean() or 1.0
    if nu < 1:
        # libsvm's α sum to nu n, and its tolerance is on that scale.
        solver = OneClassSVM(
            kernel="precomputed", nu=nu, tol=tol * nu * size, max_iter=step_limit(gram, 0.0)
        )
        with converging():
            fitted = _solution(solver.fit(halved / unit), size)
        alpha = fitted.coef[0] / (nu * size)
        level = -unit * fitted.intercept[0] / (nu * size)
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
    features = factorize(gram).rows(np.arange(len(gram)))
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
