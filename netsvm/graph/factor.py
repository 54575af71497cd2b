"""Factoring and centring positive semi-definite matrices."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack, solve_triangular

from netsvm.arrays import Floats, Ints

STRIP = 128
"""Columns in a strip: few enough to skip most zeros, and enough for BLAS to run at full speed."""


@dataclass(frozen=True, eq=False)
class Factor:
    """K = F Fᵀ, where F has as many columns as K's numerical rank.

    With its rows in `order`, F is lower triangular. It is kept in strips of columns without the
    zeros above them, which halves the memory and the work of a product.
    """

    order: Ints
    strips: list[Floats]

    @property
    def rank(self) -> int:
        return sum(strip.shape[1] for strip in self.strips)

    def rounded(self) -> Factor:
        """Keep F in single precision, so that its products are twice as fast and good to 1e-6."""
        return replace(self, strips=[strip.astype(np.float32) for strip in self.strips])

    def times(self, values: Floats) -> Floats:
        """Give values @ F."""
        precision = self.strips[0].dtype
        ordered = values.T.astype(precision, copy=False)[self.order].T
        result = np.empty((len(values), self.rank), precision)
        for start, end, strip in self._spans():
            np.matmul(ordered[:, start:], strip, out=result[:, start:end])
        return result.astype(float, copy=False)

    def times_transposed(self, features: Floats) -> Floats:
        """Give features @ Fᵀ."""
        precision = self.strips[0].dtype
        ordered = np.zeros((len(self.order), len(features)), precision)
        columns = features.T.astype(precision, copy=False)
        for start, end, strip in self._spans():
            ordered[start:] += strip @ columns[start:end]
        return ordered[np.argsort(self.order)].T.astype(float, copy=False)

    def rows(self, rows: Ints) -> Floats:
        """Give F[rows]."""
        places = np.argsort(self.order)[rows]
        result = np.zeros((len(rows), self.rank))
        for start, end, strip in self._spans():
            below = places >= start
            result[below, start:end] = strip[places[below] - start]
        return result

    def take(self, rows: Ints) -> Factor:
        """Factor K[rows, rows]. A permutation costs nothing, as it shares the strips."""
        if len(rows) == len(self.order):
            return replace(self, order=np.argsort(rows)[self.order])
        part = self.rows(rows)
        return factorize(part @ part.T)

    def preimage(self, coef: Floats) -> Floats:
        """Give v with v @ F = coef, so that v K = coef @ Fᵀ."""
        pivots = self.order[: self.rank]
        result = np.zeros((len(coef), len(self.order)))
        result[:, pivots] = solve_triangular(self.rows(pivots), coef.T, lower=True, trans="T").T
        return result

    def _spans(self) -> Iterator[tuple[int, int, Floats]]:
        for strip in self.strips:
            start = len(self.order) - len(strip)
            yield start, start + strip.shape[1], strip


def factorize(kernel: Floats, *, overwrite: bool = False) -> Factor:
    """Run a pivoted Cholesky decomposition, which stops at the solvers' noise."""
    noise = 1e-10 * kernel.diagonal().max(initial=0.0)
    if noise == 0:
        # One tiny column lets solvers fit an intercept to data that does not vary.
        return Factor(np.arange(len(kernel)), [1e-100 * np.eye(len(kernel), 1)])
    # K is symmetric, and its transpose has the layout that LAPACK works on in place.
    packed, order, rank, _ = lapack.dpstrf(kernel.T, tol=noise, lower=True, overwrite_a=overwrite)
    starts = range(0, rank, STRIP)
    strips = [np.tril(packed[start:, start : min(start + STRIP, rank)]) for start in starts]
    return Factor(order - 1, strips)


def centre(gram: Floats) -> Floats:
    """Give the Gram matrix of the same samples, less their mean."""
    means = gram.mean(axis=0)
    centred = gram - means
    centred -= means[:, None]
    centred += means.mean()
    return centred


def variance(gram: Floats) -> float:
    """Give the mean diagonal after centring: the mean squared distance from the centre."""
    return float(gram.diagonal().mean() - gram.mean())
