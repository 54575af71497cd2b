"""The one way from samples to what a solver takes: a Gram matrix, or explicit features.

A space is built without labels. Afterwards it turns a solver's coefficients into a term that
scores new samples, and into weights on the genes.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.stats import rankdata

from netsvm.arrays import Floats, Ints, spread
from netsvm.graph import factor
from netsvm.graph.smoother import Smoother
from netsvm.learning.sample_kernels import SampleKernel, intersection
from netsvm.learning.solution import Solution
from netsvm.learning.terms import FourierTerm, KernelTerm, LinearTerm, Term

LARGE_COHORT = 5000
"""Past this many samples, a linear model with fewer genes than samples is solved in the primal."""


def prefers_primal(samples: int, features: int) -> bool:
    return samples > max(LARGE_COHORT, features)


class Space(ABC):
    """Training samples as a solver sees them, in `matrix`."""

    matrix: Floats
    primal = False

    def __init__(self, values: Floats, smoother: Smoother, kernel: SampleKernel) -> None:
        self.values, self.smoother, self.kernel = values, smoother, kernel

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
        return self.matrix[rows] if self.primal else self.matrix[np.ix_(rows, rows)]

    def extended(self, coef: Floats, rows: Ints, self_weight: float = 0.0) -> Solution:
        """Turn coefficients for `restricted(rows)` into a solution on `matrix`, less intercept."""
        if not self.primal:
            coef = np.array([np.bincount(rows, row, len(self.matrix)) for row in coef])
        return Solution(coef, np.zeros(len(coef)), self_weight)

    @abstractmethod
    def preimage(self, solution: Solution) -> Floats:
        """Give v, such that the weights (or the mean gradients) are v K_G."""

    def weights(self, solution: Solution) -> Floats:
        """Give β, or a non-linear model's mean gradient, of shape (outputs, genes)."""
        return self.smoother(self.preimage(solution))

    def term(self, solution: Solution) -> Term:
        """Give the fitted function, without the intercept."""
        return LinearTerm(self.weights(solution))


class GramSpace(Space):
    """The dual route: a samples × samples matrix."""

    def __init__(
        self, values: Floats, smoother: Smoother, kernel: SampleKernel, rescale: bool
    ) -> None:
        super().__init__(values, smoother, kernel)
        product = self.smoothed @ values.T
        self.inner = (product + product.T) / 2
        self.kernel = kernel.fitted(factor.variance(self.inner), rescale)
        norms = self.inner.diagonal()
        self.matrix = self.kernel(self.inner, norms[:, None], norms)

    def _is_linear(self, solution: Solution) -> bool:
        return self.kernel.name == "linear" and not solution.self_weight

    def _sample_weights(self, solution: Solution) -> Floats:
        if self._is_linear(solution):
            return solution.coef
        return self.kernel.mean_gradient(self.inner, solution.coef, solution.self_weight)

    def preimage(self, solution: Solution) -> Floats:
        return self._sample_weights(solution) @ self.values

    def weights(self, solution: Solution) -> Floats:
        return self._sample_weights(solution) @ self.smoothed

    def term(self, solution: Solution) -> Term:
        if self._is_linear(solution):
            return super().term(solution)
        return _kernel_term(self, self.values, self.inner.diagonal(), solution)


class MinSpace(Space):
    """The dual route for the `min` kernel, which is no function of an inner product."""

    def __init__(self, values: Floats, smoother: Smoother, kernel: SampleKernel) -> None:
        super().__init__(values, smoother, kernel)
        self.matrix = intersection(self.smoothed, self.smoothed)

    def preimage(self, solution: Solution) -> Floats:
        # min(x, x_i) has the slope 1 below x_i, so the mean slope is the share of samples below.
        below = (rankdata(self.smoothed, axis=0) - 0.5) / len(self.values)
        return np.asarray(solution.coef @ below + solution.self_weight)

    def term(self, solution: Solution) -> Term:
        return _kernel_term(self, self.smoothed, self.matrix.diagonal(), solution)


class SuppliedSpace(Space):
    """A kernel made elsewhere. A sample's values are its kernel with each training sample."""

    def __init__(self, values: Floats) -> None:
        super().__init__(values, Smoother.identity(len(values)), SampleKernel())
        self.matrix = values

    def preimage(self, solution: Solution) -> Floats:
        return solution.coef


class FactorSpace(Space):
    """The primal route: the features X F, where F Fᵀ is the measured genes' block of K_G."""

    primal = True

    def __init__(self, values: Floats, smoother: Smoother, kernel: SampleKernel) -> None:
        super().__init__(values, smoother.densified(), kernel)
        self.factor = factor.factorize(self.smoother(np.eye(values.shape[1])))
        self.matrix = values @ self.factor.matrix

    def preimage(self, solution: Solution) -> Floats:
        return self.factor.preimage(solution.coef)


class FourierSpace(FactorSpace):
    """The primal route for `rbf`: features whose inner product is the kernel, on average."""

    def __init__(
        self,
        values: Floats,
        smoother: Smoother,
        kernel: SampleKernel,
        rescale: bool,
        count: int,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(values, smoother, kernel)
        self.kernel = kernel.fitted(float(self.matrix.var(axis=0).sum()), rescale)
        self.directions = rng.normal(
            0, np.sqrt(2 * self.kernel.rate), (self.matrix.shape[1], count)
        )
        self.frequencies = self.factor.matrix @ self.directions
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


def make_space(
    values: Floats,
    smoother: Smoother,
    kernel: SampleKernel,
    *,
    primal: bool = False,
    rescale: bool = False,
    random_features: int | None = None,
    seed: int = 0,
) -> Space:
    """Choose the space. With `rescale`, Φ(x) gets variance 1 before a non-linear kernel."""
    smoother = smoother.balanced(values)
    if random_features:
        rng = np.random.default_rng(seed)
        return FourierSpace(values, smoother, kernel, rescale, random_features, rng)
    if kernel.name == "min":
        return MinSpace(values, smoother, kernel)
    if primal:
        return FactorSpace(values, smoother, kernel)
    return GramSpace(values, smoother, kernel, rescale)


def _kernel_term(space: Space, values: Floats, norms: Floats, solution: Solution) -> KernelTerm:
    used = np.asarray(solution.coef.any(axis=0))
    used[0] |= not used.any()
    dual = solution.coef[:, used]
    return KernelTerm(
        space.kernel, space.smoother, values[used], norms[used], dual, solution.self_weight
    )
