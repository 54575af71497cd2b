"""Unpenalised columns beside penalised ones."""

from typing import NamedTuple

import numpy as np

from netsvm.arrays import Floats
from netsvm.graph.compiled import compiled
from netsvm.learning.solvers.vectors import add_multiple, dot, dots, plus_multiple, plus_rows
from netsvm.outcomes import newton
from netsvm.outcomes.newton import FREE_RIDGE


class FreeColumns:
    """Covariates, and perhaps an intercept, in a basis of independent columns.

    Attributes
    ----------
    design : (samples, rank) array
        The solvers fit one coefficient to each of its columns. `rows` is its transpose.
    ridge : (rank,) array
        A penalty too small to matter, unless a column separates the samples.
    """

    def __init__(self, free: Floats, loss: newton.Loss, intercept: bool = False) -> None:
        free = np.asarray(free, dtype=float)
        self._loss = loss
        self._intercept = intercept
        self._means = free.mean(axis=0)
        self._basis = newton.whitening(free, loss)
        self.design = (free - self._means) @ self._basis
        if intercept:
            self.design = np.column_stack([self.design, np.ones(len(free))])
        self.rows = np.array(self.design.T, order="C")
        self.ridge = np.full(self.design.shape[1], FREE_RIDGE)

    def fit_alone(self) -> Floats:
        """Give the coefficients of the model that has no other columns."""
        start = np.zeros(len(self.ridge))
        return newton.minimise(self.design, self._loss, self.ridge, start) if len(start) else start

    def gamma(self, coef: Floats) -> Floats:
        """Give the coefficients of the covariates as they came."""
        return self._basis @ coef[: self._basis.shape[1]]

    def intercept(self, coef: Floats) -> float:
        return float(coef[-1] - self._means @ self.gamma(coef)) if self._intercept else 0.0


class Elimination(NamedTuple):
    """The free columns' part of one Newton step, solved for in terms of the other part.

    Once they follow every change of the other scores, those see the gradient `gradient` and the
    Hessian H - `coupling`ᵀ `coupling`. `slope` is the free coefficients' own gradient, and `root`
    the inverse of their Hessian's Cholesky factor.
    """

    gradient: Floats
    coupling: Floats
    slope: Floats
    root: Floats


@compiled
def eliminate(rows: Floats, products: Floats, gradient: Floats, coef: Floats) -> Elimination:
    """Eliminate the free columns `rows`, whose products with the Hessian are `products`."""
    coupling = products.copy()
    root = np.zeros((len(rows), len(rows)))
    for row in range(len(rows)):
        root[row, row] = 1.0
        pivot = dot(products[row], rows[row])
        for earlier in range(row):
            overlap = dot(coupling[earlier], rows[row])
            add_multiple(coupling[row], -overlap, coupling[earlier])
            add_multiple(root[row], -overlap, root[earlier])
            pivot -= overlap**2
        scale = 1 / np.sqrt(max(pivot, 0.0) + FREE_RIDGE)
        for sample in range(coupling.shape[1]):
            coupling[row, sample] *= scale
        for column in range(row + 1):
            root[row, column] *= scale
    slope = plus_multiple(dots(rows, gradient), FREE_RIDGE, coef)
    return Elimination(
        plus_rows(gradient, -1.0, dots(root, slope), coupling), coupling, slope, root
    )


@compiled
def free_step(free: Elimination, moved: Floats) -> Floats:
    """Give the free coefficients' step, when the other scores move by `moved`."""
    pull = plus_multiple(dots(free.root, free.slope), 1.0, dots(free.coupling, moved))
    return plus_rows(np.zeros(len(pull)), -1.0, pull, free.root)
