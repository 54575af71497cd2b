"""Factoring and centring positive semi-definite matrices."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from netsvm.arrays import Floats, Ints


@dataclass(frozen=True)
class Factor:
    """K = matrix @ matrix.T, with as many columns as K's numerical rank."""

    matrix: Floats
    pivots: Ints

    def preimage(self, coef: Floats) -> Floats:
        """Give v with v @ matrix = coef, so that v K = coef @ matrix.T."""
        result = np.zeros((len(coef), len(self.matrix)))
        triangle = self.matrix[self.pivots]
        result[:, self.pivots] = solve_triangular(triangle, coef.T, lower=True, trans="T").T
        return result


def factorize(kernel: Floats) -> Factor:
    """Run a pivoted Cholesky decomposition, which stops at the solvers' noise."""
    noise = 1e-10 * max(kernel.diagonal().max(), 0.0)
    packed, order, rank, _ = lapack.dpstrf(kernel, tol=noise, lower=True)
    if rank == 0:
        # One tiny column lets solvers fit an intercept to data that does not vary.
        return Factor(1e-100 * np.eye(len(kernel), 1), np.zeros(1, dtype=int))
    return Factor(np.tril(packed[:, :rank])[np.argsort(order)], order[:rank] - 1)


def centre(gram: Floats) -> Floats:
    """Give the Gram matrix of the same samples, less their mean."""
    means = gram.mean(axis=0)
    return gram - means - means[:, None] + means.mean()


def variance(gram: Floats) -> float:
    """Give the mean diagonal after centring: the mean squared distance from the centre."""
    return float(gram.diagonal().mean() - gram.mean())
