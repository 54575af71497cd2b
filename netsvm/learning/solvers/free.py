"""Unpenalised columns beside penalised ones."""

import numpy as np

from netsvm.arrays import Floats
from netsvm.outcomes import newton


class FreeColumns:
    """Covariates, and perhaps an intercept, in a basis of independent columns.

    Attributes
    ----------
    design : (samples, rank) array
        The solvers fit one coefficient to each of its columns.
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
        self.ridge = np.full(self.design.shape[1], newton.FREE_RIDGE)

    def fit_alone(self) -> Floats:
        """Give the coefficients of the model that has no other columns."""
        start = np.zeros(len(self.ridge))
        return newton.minimise(self.design, self._loss, self.ridge, start) if len(start) else start

    def gamma(self, coef: Floats) -> Floats:
        """Give the coefficients of the covariates as they came."""
        return self._basis @ coef[: self._basis.shape[1]]

    def intercept(self, coef: Floats) -> float:
        return float(coef[-1] - self._means @ self.gamma(coef)) if self._intercept else 0.0


class Elimination:
    """The free columns' part of one Newton step, solved for in terms of the other part.

    Once they follow every change of the other scores, those see the gradient `gradient` and the
    Hessian H - `coupling`ᵀ `coupling`.
    """

    def __init__(self, free: FreeColumns, coef: Floats, local: newton.Expansion) -> None:
        self.slope = local.gradient @ free.design + free.ridge * coef
        if len(coef):
            products = local.hessian_times(free.design.T)
            sizes, directions = np.linalg.eigh(products @ free.design)
            self._root = (directions / np.sqrt(np.maximum(sizes, 0) + newton.FREE_RIDGE)).T
            self.coupling = self._root @ products
        else:
            self._root = np.zeros((0, 0))
            self.coupling = np.zeros((0, len(local.gradient)))
        self._white_slope = self._root @ self.slope
        self.gradient = local.gradient - self._white_slope @ self.coupling

    def step(self, change: Floats) -> Floats:
        """Give the free coefficients' step, when the other scores move by `change`."""
        return -(self._white_slope + self.coupling @ change) @ self._root
