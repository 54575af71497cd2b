"""Kernels between samples. All but `min` are functions of the network's inner product xᵀK_G x'."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from netsvm.arrays import Floats, ratio
from netsvm.errors import NetsvmError
from netsvm.parameters import COUNT, NOT_NEGATIVE, POSITIVE, Parameter


@dataclass(frozen=True)
class SampleKernel(ABC):
    """A kernel on Φ(x) / √unit. Its `parameters` are fields, with scikit-learn's meanings.

    Attributes
    ----------
    linear : bool
        The model has a weight for each gene, and can be solved on explicit features.
    on_raw_values : bool
        It takes non-negative values as they are: unscaled, and without a network.
    has_random_features : bool
        Random Fourier features approximate it.
    """

    name: ClassVar[str]
    parameters: ClassVar[dict[str, Parameter]] = {}
    linear: ClassVar[bool] = False
    on_raw_values: ClassVar[bool] = False
    has_random_features: ClassVar[bool] = False

    unit: float = 1.0

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """Build the kernel from those of the values that are its parameters."""
        return cls(**{name: values[name] for name in cls.parameters if name in values})

    @property
    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters}

    def fitted(self, variance: float, rescale: bool) -> Self:
        """Settle the scale, given the training samples' mean squared distance from their centre."""
        return self

    def dimension(self, genes: int) -> float:
        """Give the dimension of the feature space."""
        return genes if self.linear else math.inf

    @abstractmethod
    def __call__(self, inner: Floats, left: Floats, right: Floats) -> Floats:
        """Evaluate from inner products and the two sides' squared norms, which broadcast."""

    @abstractmethod
    def mean_gradient(self, inner: Floats, dual: Floats, self_weight: float) -> Floats:
        """Give c, such that c X K_G is the mean gradient over the training samples X.

        The function is Σ_i dual_i k(x, x_i) + self_weight k(x, x), for each row of `dual`.
        """


@dataclass(frozen=True)
class Linear(SampleKernel):
    name = "linear"
    linear = True

    def __call__(self, inner: Floats, left: Floats, right: Floats) -> Floats:
        return inner

    def mean_gradient(self, inner: Floats, dual: Floats, self_weight: float) -> Floats:
        return dual + 2 * self_weight / len(inner)


@dataclass(frozen=True)
class _Scaled(SampleKernel):
    """A kernel in which gamma multiplies the `power` of a squared length."""

    parameters: ClassVar = {"gamma": POSITIVE}
    power: ClassVar[float] = 1.0

    gamma: float | None = None

    def fitted(self, variance: float, rescale: bool) -> Self:
        variance = variance if variance > 0 else 1.0
        unit = variance if rescale else 1.0
        gamma = (unit / variance) ** self.power if self.gamma is None else self.gamma
        return replace(self, unit=unit, gamma=gamma)

    @property
    def values(self) -> dict[str, Any]:
        # On Φ(x) scaled to variance 1, the default gamma is 1.
        return super().values | {"gamma": 1.0 if self.gamma is None else self.gamma}

    @property
    def rate(self) -> float:
        """gamma, for Φ(x) itself."""
        assert self.gamma is not None
        return float(self.gamma / self.unit**self.power)


@dataclass(frozen=True)
class Polynomial(_Scaled):
    name = "poly"
    parameters: ClassVar = {"gamma": POSITIVE, "degree": COUNT, "coef0": NOT_NEGATIVE}

    degree: int = 3
    coef0: float = 0.0

    def dimension(self, genes: int) -> float:
        variables = genes if self.coef0 == 0 else genes + 1
        return float(math.comb(variables + self.degree - 1, self.degree))

    def __call__(self, inner: Floats, left: Floats, right: Floats) -> Floats:
        return (self.rate * inner + self.coef0) ** self.degree

    def mean_gradient(self, inner: Floats, dual: Floats, self_weight: float) -> Floats:
        slope = self.degree * self.rate * (self.rate * inner + self.coef0) ** (self.degree - 1)
        return (dual * slope.sum(axis=0) + 2 * self_weight * np.diag(slope)) / len(inner)


@dataclass(frozen=True)
class _Radial(_Scaled):
    """exp(-gamma × distance^(2 power))."""

    def __call__(self, inner: Floats, left: Floats, right: Floats) -> Floats:
        return np.exp(-self.rate * _squared_distance(inner, left, right) ** self.power)

    def mean_gradient(self, inner: Floats, dual: Floats, self_weight: float) -> Floats:
        norms = np.diag(inner)
        squared = _squared_distance(inner, norms[:, None], norms)
        slope = 2 * self.power * self.rate * self(inner, norms[:, None], norms)
        slope = ratio(slope, squared ** (1 - self.power))
        return (dual * slope.sum(axis=0) - dual @ slope) / len(inner)


@dataclass(frozen=True)
class Gaussian(_Radial):
    name = "rbf"
    has_random_features = True


@dataclass(frozen=True)
class Laplace(_Radial):
    name = "laplace"
    power = 0.5


@dataclass(frozen=True)
class Minimum(Linear):
    """Σ over genes of min(x, x'). `intersection` gives it, in place of the inner product."""

    name = "min"
    linear = False
    on_raw_values = True


SAMPLE_KERNELS: dict[str, type[SampleKernel]] = {
    kernel.name: kernel for kernel in (Linear, Polynomial, Gaussian, Laplace, Minimum)
}


def _squared_distance(inner: Floats, left: Floats, right: Floats) -> Floats:
    squared = left + right - 2 * inner
    # The root in `laplace` would magnify the solver's error in a sample's distance from itself.
    return np.where(squared > 1e-9 * (left + right), squared, 0.0)


def intersection(left: Floats, right: Floats) -> Floats:
    """Give the `min` kernel, Σ over genes of min(x, x') = (Σx + Σx' - ‖x - x'‖₁) / 2."""
    from scipy.spatial.distance import cdist

    lowest = min(left.min(), right.min())
    if lowest < 0:
        raise NetsvmError(
            f"Negative values in data passed to the min kernel, down to {lowest:g}. "
            "It needs counts or other non-negative values."
        )
    return (left.sum(axis=1)[:, None] + right.sum(axis=1) - cdist(left, right, "cityblock")) / 2
