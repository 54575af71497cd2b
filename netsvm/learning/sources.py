"""Sources: each turns one table's samples into what a solver takes, a Gram matrix or features.

A source is built without labels. Afterwards it turns a solver's coefficients into a term that
scores new samples, and into weights on the table's columns.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from netsvm.arrays import Floats, Ints, mean_ranks, spread
from netsvm.graph import factor
from netsvm.graph.smoother import Smoother, symmetric_product
from netsvm.learning.losses.base import Loss
from netsvm.learning.sample_kernels import Gaussian, Linear, SampleKernel, intersection
from netsvm.learning.solution import Solution
from netsvm.learning.terms import FourierTerm, KernelTerm, LinearTerm, Term

LARGE_COHORT = 5000
"""Past this many samples, a linear model with fewer genes than samples is solved in the primal."""
LINEAR = Linear()


def prefers_primal(samples: int, features: int) -> bool:
    return samples > max(LARGE_COHORT, features)


def allows_primal(kernel: SampleKernel, losses: Iterable[Loss]) -> bool:
    return kernel.linear and all(loss.has_primal for loss in losses)


class Source(ABC):
    """Training samples as a solver sees them, in `matrix`."""

    matrix: Floats
    primal = False
    supplied = False

    def __init__(self, values: Floats, smoother: Smoother, kernel: SampleKernel = LINEAR) -> None:
        self.values = values
        self.smoother = smoother
        self.kernel = kernel

    @cached_property
    def variance(self) -> float:
        """The samples' mean squared distance from their centre."""
        return float(self.matrix.var(axis=0).sum()) if self.primal else factor.variance(self.matrix)

    @cached_property
    def smoothed(self) -> Floats:
        """X K_G."""
        return self.smoother(self.values)

    @cached_property
    def smoothed_spread(self) -> Floats:
        """The standard deviation of each column of X K_G, which turns a weight into a score."""
        deviation = spread(self.smoothed)
        return np.where(deviation > 1e-9 * deviation.max(), deviation, 0.0)

    def restricted(self, rows: Ints) -> Floats:
        """Give `matrix` for some of the samples, as a new array."""
        if np.array_equal(rows, np.arange(len(self.matrix))):
            return self.matrix.copy()
        return self.matrix[rows] if self.primal else self.matrix[rows].take(rows, axis=1)

    def extended(self, coef: Floats, rows: Ints, self_weight: float = 0.0) -> Solution:
        """Turn coefficients for `restricted(rows)` into a solution on `matrix`, less intercept."""
        if not self.primal:
            coef = np.array([np.bincount(rows, row, len(self.matrix)) for row in coef])
        return Solution(coef, np.zeros(len(coef)), self_weight)

    def decisions(self, solution: Solution) -> Floats:
        """Give the solution's values on all the samples."""
        return solution(self.matrix, self.matrix.diagonal() if solution.self_weight else None)

    @abstractmethod
    def preimage(self, solution: Solution) -> Floats:
        """Give v, such that the weights (or the mean gradients) are v K_G."""

    def weights(self, solution: Solution) -> Floats:
        """Give β, or a non-linear model's mean gradient, of shape (outputs, genes)."""
        return self.smoother(self.preimage(solution))

    def term(self, solution: Solution) -> Term:
        """Give the fitted function, without the intercept."""
        return LinearTerm(self.smoother(self.preimage(solution)))

    def _kernel_term(self, values: Floats, norms: Floats, solution: Solution) -> KernelTerm:
        used = np.asarray(solution.coef.any(axis=0))
        used[0] |= not used.any()
        dual = solution.coef[:, used]
        return KernelTerm(
            self.kernel, self.smoother, values[used], norms[used], dual, solution.self_weight
        )


class GramSource(Source):
    """The dual route: a samples × samples matrix."""

    def __init__(
        self, values: Floats, smoother: Smoother, kernel: SampleKernel, rescale: bool
    ) -> None:
        super().__init__(values, smoother, kernel)
        if smoother.is_explicit:
            self.inner = smoother.gram(values)
        else:
            self.inner = symmetric_product(self.smoothed, values)
        self.kernel = kernel.fitted(factor.variance(self.inner), rescale)
        norms = self.inner.diagonal()
        self.matrix = self.kernel(self.inner, norms[:, None], norms)

    def _sample_weights(self, solution: Solution) -> Floats:
        return self.kernel.mean_gradient(self.inner, solution.coef, solution.self_weight)

    def preimage(self, solution: Solution) -> Floats:
        return self._sample_weights(solution) @ self.values

    def weights(self, solution: Solution) -> Floats:
        return self._sample_weights(solution) @ self.smoothed

    def term(self, solution: Solution) -> Term:
        if not self.kernel.linear or solution.self_weight:
            return self._kernel_term(self.values, self.inner.diagonal(), solution)
        if self.smoother.is_explicit:
            return super().term(solution)
        return LinearTerm(self.weights(solution))


class MinSource(Source):
    """The dual route for the `min` kernel, which is no function of an inner product."""

    def __init__(self, values: Floats, smoother: Smoother, kernel: SampleKernel) -> None:
        super().__init__(values, smoother, kernel)
        self.matrix = intersection(self.smoothed, self.smoothed)

    def preimage(self, solution: Solution) -> Floats:
        # min(x, x_i) has the slope 1 below x_i, so the mean slope is the share of samples below.
        below = (mean_ranks(self.smoothed) - 0.5) / len(self.values)
        return np.asarray(solution.coef @ below + solution.self_weight)

    def term(self, solution: Solution) -> Term:
        return self._kernel_term(self.smoothed, self.matrix.diagonal(), solution)


class PlainSource(Source):
    """Values that the solver takes as they are: features, or else a kernel made elsewhere.

    With such a kernel, a sample's values are its kernel with each training sample.
    """

    def __init__(self, values: Floats, *, primal: bool = True) -> None:
        super().__init__(values, Smoother.identity(values.shape[1]))
        self.matrix = values
        self.primal = primal
        self.supplied = not primal

    def preimage(self, solution: Solution) -> Floats:
        return solution.coef


class FactorSource(Source):
    """The primal route: the features X F, where F Fᵀ is the measured genes' block of K_G."""

    primal = True

    def __init__(self, values: Floats, smoother: Smoother, kernel: SampleKernel) -> None:
        super().__init__(values, smoother.densified(), kernel)
        self.factor = self.smoother.factor()
        self.matrix = self.factor.times(values)

    def preimage(self, solution: Solution) -> Floats:
        return self.factor.preimage(solution.coef)


class FourierSource(FactorSource):
    """The primal route for `rbf`: features whose inner product is the kernel, on average."""

    def __init__(
        self,
        values: Floats,
        smoother: Smoother,
        kernel: Gaussian,
        rescale: bool,
        count: int,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(values, smoother, kernel)
        self.kernel = kernel = kernel.fitted(float(self.matrix.var(axis=0).sum()), rescale)
        self.directions = rng.normal(0, np.sqrt(2 * kernel.rate), (self.factor.rank, count))
        self.frequencies = self.factor.times_transposed(self.directions.T).T
        self.phases = rng.uniform(0, 2 * np.pi, count)
        self.amplitude = np.sqrt(2 / count)
        angles = self.matrix @ self.directions
        angles += self.phases
        self.mean_slope = -self.amplitude * np.sin(angles).mean(axis=0)
        self.matrix = np.cos(angles, out=angles)
        self.matrix *= self.amplitude

    def preimage(self, solution: Solution) -> Floats:
        return self.factor.preimage((solution.coef * self.mean_slope) @ self.directions.T)

    def term(self, solution: Solution) -> Term:
        return FourierTerm(self.frequencies, self.phases, self.amplitude * solution.coef)


def make_source(
    values: Floats,
    smoother: Smoother,
    kernel: SampleKernel = LINEAR,
    *,
    primal: bool = False,
    rescale: bool = False,
    random_features: int | None = None,
    seed: int = 0,
) -> Source:
    """Choose the route. With `rescale`, Φ(x) gets variance 1 before a non-linear kernel."""
    smoother = smoother.balanced(values)
    if random_features:
        assert isinstance(kernel, Gaussian)
        rng = np.random.default_rng(seed)
        return FourierSource(values, smoother, kernel, rescale, random_features, rng)
    if kernel.on_raw_values:
        return MinSource(values, smoother, kernel)
    if primal:
        return FactorSource(values, smoother, kernel)
    return GramSource(values, smoother, kernel, rescale)
