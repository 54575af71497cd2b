"""The fitted functions that a model adds up. They hold only data, so a file can hold them."""

from dataclasses import dataclass

import numpy as np

from netsvm.arrays import Floats
from netsvm.graph.smoother import Smoother
from netsvm.learning.sample_kernels import SampleKernel, intersection


@dataclass(frozen=True)
class LinearTerm:
    """x → coef x, with `coef` of shape (outputs, features)."""

    coef: Floats

    def __call__(self, values: Floats) -> Floats:
        return values @ self.coef.T

    @property
    def slopes(self) -> Floats:
        return self.coef


@dataclass(frozen=True)
class KernelTerm:
    """x → Σ_i dual_i k(x, support_i) + self_weight k(x, x); `norms` are the support's xᵀK_G x."""

    kernel: SampleKernel
    smoother: Smoother
    support: Floats
    norms: Floats
    dual: Floats
    self_weight: float

    def __call__(self, values: Floats) -> Floats:
        smoothed = self.smoother(values)
        if self.kernel.on_raw_values:
            cross = intersection(smoothed, self.support)
            own = smoothed.sum(axis=1)
        else:
            norms = np.einsum("ij,ij->i", smoothed, values)
            cross = self.kernel(smoothed @ self.support.T, norms[:, None], self.norms)
            own = self.kernel(norms, norms, norms)
        return cross @ self.dual.T + self.self_weight * own[:, None]

    @property
    def slopes(self) -> Floats:
        """The linear part, of a term with the linear kernel and no network."""
        return self.dual @ self.support


@dataclass(frozen=True)
class FourierTerm:
    """x → coef cos(xᵀ frequencies + phases)."""

    frequencies: Floats
    phases: Floats
    coef: Floats

    def __call__(self, values: Floats) -> Floats:
        return np.cos(values @ self.frequencies + self.phases) @ self.coef.T

    @property
    def slopes(self) -> Floats:
        return self.coef @ self.frequencies.T


Term = LinearTerm | KernelTerm | FourierTerm
