"""Regression with weights that are smooth on a gene network."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from netsvm.arrays import Floats
from netsvm.estimators.base import check_order
from netsvm.estimators.docstrings import documented
from netsvm.estimators.machine import KernelMachine
from netsvm.graph.kernels import GraphKernel
from netsvm.graph.network import GeneNetwork
from netsvm.learning.losses.regression import EpsilonInsensitive, Squared
from netsvm.outcomes.responses import Response


@documented
class _Regressor(RegressorMixin, KernelMachine):
    _single_output = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (samples, genes) and the numbers y."""
        values, target = self._fit_input(X, y, y_numeric=True)
        self._keep(values, self._solve(values, target.astype(float), self._loss()), Response())
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Give each sample's predicted value."""
        return self._decide(X)[:, 0]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give R²."""
        check_order(X, y)
        return float(super().score(X, y, sample_weight))


@documented
class NetworkSVR(_Regressor):
    """Support vector regression with the network penalty.

    It minimises ½ βᵀK_G⁻¹β + C Σ max(0, |y_i - βᵀx_i - b| - epsilon), and scales nothing.

    Attributes
    ----------
    coef_ : array of shape (genes,)
        β, for the linear kernel.
    intercept_ : array of shape (1,)
        b.

    Examples
    --------
    >>> NetworkSVR(C=10).fit([[0.0], [1.0]], [0, 2]).coef_.round(2).tolist()
    [1.8]
    """

    _loss_kind = EpsilonInsensitive

    def __init__(
        self,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        kernel: str = "linear",
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 0.0,
        keep_outside_genes: bool = False,
        solver: str = "auto",
        random_features: int | None = None,
        tol: float = 1e-5,
        genes: Sequence[str] | None = None,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())


@documented
class NetworkRidge(_Regressor):
    """Least squares with the network penalty.

    It minimises alpha βᵀK_G⁻¹β + Σ (y_i - βᵀx_i - b)², and scales nothing.

    Attributes
    ----------
    coef_ : array of shape (genes,)
        β, for the linear kernel.
    intercept_ : array of shape (1,)
        b.

    Examples
    --------
    >>> NetworkRidge(alpha=0.5).fit([[0.0], [1.0]], [0, 2]).coef_.round(2).tolist()
    [1.0]
    """

    _loss_kind = Squared

    def __init__(
        self,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        *,
        alpha: float = 1.0,
        kernel: str = "linear",
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 0.0,
        keep_outside_genes: bool = False,
        solver: str = "auto",
        random_features: int | None = None,
        genes: Sequence[str] | None = None,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())
