"""Kernels between samples, as functions of the network's inner product xᵀK_G x'."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from netsvm.arrays import Floats, ratio
from netsvm.errors import NetsvmError

KernelName = Literal["linear", "poly", "rbf", "laplace", "min"]


@dataclass(frozen=True)
class SampleKernel:
    """A kernel on Φ(x) / √unit, with scikit-learn's meanings of degree, gamma and coef0."""

    name: KernelName = "linear"
    gamma: float | None = None
    degree: int = 3
    coef0: float = 0.0
    unit: float = 1.0

    def fitted(self, variance: float, rescale: bool) -> SampleKernel:
        """Settle gamma, given the training samples' mean squared distance from their centre."""
        variance = variance if variance > 0 else 1.0
        unit = variance if rescale and self.name != "linear" else 1.0
        return replace(self, unit=unit, gamma=unit / variance if self.gamma is None else self.gamma)

    @property
    def rate(self) -> float:
        """gamma, for Φ(x) itself."""
        assert self.gamma is not None
        return self.gamma / (self.unit**0.5 if self.name == "laplace" else self.unit)

    def __call__(self, inner: Floats, left: Floats, right: Floats) -> Floats:
        """Evaluate from inner products and the two sides' squared norms, which broadcast."""
        if self.name == "poly":
            return (self.rate * inner + self.coef0) ** self.degree
        if self.name == "rbf":
            return np.exp(-self.rate * _squared_distance(inner, left, right))
        if self.name == "laplace":
            return np.exp(-self.rate * np.sqrt(_squared_distance(inner, left, right)))
        return inner

    def mean_gradient(self, inner: Floats, dual: Floats, self_weight: float) -> Floats:
        """Give c, such that c X K_G is the mean gradient over the training samples X.

        The function is Σ_i dual_i k(x, x_i) + self_weight k(x, x), for each row of `dual`.
        """
        norms = np.diag(inner)
        if self.name in ("rbf", "laplace"):
            slope = self.rate * self(inner, norms[:, None], norms)
            distance = np.sqrt(_squared_distance(inner, norms[:, None], norms))
            slope = 2 * slope if self.name == "rbf" else ratio(slope, distance)
            return (dual * slope.sum(axis=0) - dual @ slope) / len(inner)
        slope = np.ones_like(inner)
        if self.name == "poly":
            slope = self.degree * self.rate * (self.rate * inner + self.coef0) ** (self.degree - 1)
        return (dual * slope.sum(axis=0) + 2 * self_weight * np.diag(slope)) / len(inner)


def _squared_distance(inner: Floats, left: Floats, right: Floats) -> Floats:
    squared = left + right - 2 * inner
    # The root in `laplace` would magnify the solver's error in a sample's distance from itself.
    return np.where(squared > 1e-9 * (left + right), squared, 0.0)


def intersection(left: Floats, right: Floats) -> Floats:
    """Give the `min` kernel, Σ over genes of min(x, x') = (Σx + Σx' - ‖x - x'‖₁) / 2."""
    lowest = min(left.min(), right.min())
    if lowest < 0:
        raise NetsvmError(
            f"Negative values in data passed to the min kernel, down to {lowest:g}. "
            "It needs counts or other non-negative values."
        )
    return (left.sum(axis=1)[:, None] + right.sum(axis=1) - cdist(left, right, "cityblock")) / 2
