"""What a solver is given, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from netsvm.arrays import Floats
from netsvm.graph.factor import centre


@dataclass(frozen=True, eq=False)
class Problem:
    """Training samples and their outcome.

    Attributes
    ----------
    matrix : array
        Their Gram matrix or, if `primal`, their features.
    free : array of shape (samples, covariates)
        Columns without a penalty, for the losses that take them.
    """

    matrix: Floats
    y: np.ndarray
    primal: bool = False
    free: Floats = field(default_factory=lambda: np.empty((0, 0)))

    @cached_property
    def centred(self) -> Floats:
        """The Gram matrix less the samples' mean, which would use up the solvers' precision."""
        return centre(self.matrix)

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.matrix.mean(axis=0))

    def uncentred(self, solution: Solution) -> Solution:
        """Turn a solution on `centred` into the same functions on `matrix`."""
        coef = solution.coef - solution.coef.mean(axis=1, keepdims=True)
        intercept = solution.intercept - coef @ self.means
        return replace(solution, coef=coef, intercept=intercept)

    def uncentred_support(self, solution: Solution) -> Solution:
        """Do the same for coefficients that sum to 0 already, so that their zeros stay exact."""
        return Solution(solution.coef, solution.intercept - solution.coef @ self.means)


@dataclass(frozen=True)
class Solution:
    """The functions coef @ row + intercept + self_weight k(x, x), one for each row of `coef`.

    A sample's row is its kernel with the training samples, or in the primal its features. `free`
    holds the coefficients of the unpenalised columns.
    """

    coef: Floats
    intercept: Floats = field(default_factory=lambda: np.zeros(1))
    self_weight: float = 0.0
    free: Floats = field(default_factory=lambda: np.empty(0))

    def __call__(self, rows: Floats, own: Floats | None = None) -> Floats:
        decision = rows @ self.coef.T + self.intercept
        return decision if own is None else decision + self.self_weight * own[:, None]

    def times(self, gain: Floats) -> Solution:
        """Give each function times its gain."""
        first = gain[0]
        coef = gain[:, None] * self.coef
        return Solution(coef, gain * self.intercept, first * self.self_weight, first * self.free)

    @classmethod
    def stack(cls, parts: list[Solution]) -> Solution:
        if len(parts) == 1:
            return parts[0]
        coef = np.vstack([part.coef for part in parts])
        return cls(coef, np.hstack([part.intercept for part in parts]), parts[0].self_weight)
