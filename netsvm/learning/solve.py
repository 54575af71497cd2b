"""One entry point for every loss, in the dual or in the primal."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning

from netsvm.arrays import Floats, Ints
from netsvm.errors import ConvergenceError
from netsvm.graph.factor import centre
from netsvm.learning import dual, primal
from netsvm.learning.solution import Loss, Solution

Solver = Callable[[Floats, Any, Floats, Loss], Solution]

SOLVERS: dict[str, tuple[Solver, Solver]] = {
    "svc": (dual.hinge, primal.hinge),
    "svr": (dual.epsilon_insensitive, primal.epsilon_insensitive),
    "logistic": (dual.logistic, primal.logistic),
    "ridge": (dual.squared, primal.squared),
}


def solve(matrix: Floats, y: Floats | Ints, loss: Loss, in_primal: bool = False) -> Solution:
    """Minimise ½‖w‖² + C Σ loss over w and a free intercept.

    `matrix` is a Gram matrix, or holds features if `in_primal`. Classes are numbered from 0.
    The sphere encloses the samples of class 0.
    """
    with converging():
        if loss.name == "svdd":
            return _sphere(matrix, y, loss)
        given, solver = matrix if in_primal else centre(matrix), SOLVERS[loss.name][in_primal]
        targets = list(one_against_rest(y).T) if loss.name == "svc" else [y]
        solution = Solution.stack(
            [solver(given, target, _weights(target, y, loss), loss) for target in targets]
        )
    if in_primal:
        return solution
    coef = solution.coef
    if loss.name in ("logistic", "ridge"):
        # On the uncentred Gram matrix the coefficients must sum to 0, as libsvm's already do.
        coef = coef - coef.mean(axis=1, keepdims=True)
    return Solution(coef, solution.intercept - coef @ matrix.mean(axis=0))


def one_against_rest(y: Floats | Ints, classes: int | None = None) -> Ints:
    """Give a 0/1 column for each class; of two classes, only for the second."""
    count = classes or int(y.max()) + 1
    return np.asarray(y[:, None] == np.arange(count == 2, count), dtype=int)


@contextmanager
def converging() -> Iterator[None]:
    """Run scikit-learn's solvers on checked arrays, and refuse a result that did not converge."""
    trusted = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
    with trusted, warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        try:
            yield
        except ConvergenceWarning as warning:
            raise ConvergenceError(
                "The solver did not converge. Standardise the expression, or lower C."
            ) from warning


def _weights(target: Any, y: Any, loss: Loss) -> Floats:
    if loss.class_weight is None:
        return np.ones(len(y))
    if loss.class_weight == "balanced":
        counts = np.bincount(target)
        return np.asarray(len(target) / (len(counts) * counts[target]))
    return np.array([loss.class_weight.get(label, 1.0) for label in y], dtype=float)


def _sphere(gram: Floats, y: Floats | Ints, loss: Loss) -> Solution:
    inside = np.flatnonzero(y == 0)
    solution, _ = dual.sphere(gram[np.ix_(inside, inside)], loss.nu, loss.tol)
    coef = np.zeros((1, len(y)))
    coef[:, inside] = solution.coef
    return Solution(coef, solution.intercept, solution.self_weight)
