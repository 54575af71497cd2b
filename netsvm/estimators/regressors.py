"""Regression with weights that are smooth on a gene network."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from netsvm.arrays import Floats
from netsvm.estimators.base import KernelMachine
from netsvm.graph.kernels import GraphKernel
from netsvm.graph.network import GeneNetwork
from netsvm.learning.sample_kernels import KernelName
from netsvm.learning.solution import Loss


class _Regressor(RegressorMixin, KernelMachine):
    _task = "regression"

    def _loss(self) -> Loss:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (samples, genes) and the numbers y."""
        values, target = self._fit_input(X, y, y_numeric=True)
        self._fit(values, target.astype(float), self._loss())
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Give each sample's predicted value."""
        return self._decide(X)[:, 0]


class NetworkSVR(_Regressor):
    """Support vector regression with the network penalty.

    It minimises ½ βᵀK_G⁻¹β + C Σ max(0, |y_i - βᵀx_i - b| - epsilon). The other parameters are
    those of `NetworkSVC`. ``coef_`` has the shape (genes,).
    """

    C: float
    epsilon: float
    tol: float

    def __init__(
        self,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        kernel: KernelName = "linear",
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 0.0,
        keep_outside_genes: bool = False,
        solver: str = "auto",
        random_features: int | None = None,
        tol: float = 1e-5,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())

    def _loss(self) -> Loss:
        return Loss("svr", C=self.C, epsilon=self.epsilon, tol=self.tol)


class NetworkRidge(_Regressor):
    """Least squares with the network penalty.

    It minimises alpha βᵀK_G⁻¹β + Σ (y_i - βᵀx_i - b)². The other parameters are those of
    `NetworkSVC`. ``coef_`` has the shape (genes,).
    """

    alpha: float

    def __init__(
        self,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        *,
        alpha: float = 1.0,
        kernel: KernelName = "linear",
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 0.0,
        keep_outside_genes: bool = False,
        solver: str = "auto",
        random_features: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())

    def _loss(self) -> Loss:
        return Loss("ridge", alpha=self.alpha)
