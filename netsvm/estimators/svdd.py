"""Outlier detection by the smallest sphere around the training samples."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin

from netsvm.arrays import Floats
from netsvm.estimators.docstrings import documented
from netsvm.estimators.machine import KernelMachine
from netsvm.graph.kernels import GraphKernel
from netsvm.graph.network import GeneNetwork
from netsvm.learning.losses.sphere import Sphere
from netsvm.outcomes.responses import OutlierResponse


@documented
class NetworkSVDD(OutlierMixin, KernelMachine):
    """Support vector data description, for any kernel on Φ(x).

    It minimises R² + Σ max(0, ‖φ(x_i) - centre‖² - R²) / (nu n), so that at most a share `nu`
    of the n samples lie outside.

    Attributes
    ----------
    radius_ : float
    support_ : array
        The rows of X on or outside the sphere.
    dual_coef_ : array of shape (1, support vectors)
        The centre's weights on those rows. They sum to 1.
    offset_ : float
        -R², the `score_samples` of a point on the sphere.

    Examples
    --------
    >>> NetworkSVDD().fit([[-1.0], [0.0], [1.0]]).predict([[0.5], [3.0]]).tolist()
    [1, -1]
    """

    _loss_kind = Sphere

    def __init__(
        self,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        *,
        nu: float = 0.1,
        kernel: str = "linear",
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 0.0,
        keep_outside_genes: bool = False,
        tol: float = 1e-7,
        genes: Sequence[str] | None = None,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit to X of shape (samples, genes)."""
        values = self._fit_input(X)
        outside = self._solve(values, np.zeros(len(values)), self._loss())
        fit = outside.rescaled(-np.ones(1), np.zeros(1))
        self._keep(values, fit, OutlierResponse())
        _, source, solution, _ = fit.parts[0]
        alpha = solution.coef[0] / 2
        self.support_ = np.flatnonzero(alpha)
        self.dual_coef_ = alpha[None, self.support_]
        self.offset_ = -float(fit.intercept[0] + alpha @ source.matrix @ alpha)
        self.radius_ = math.sqrt(max(-self.offset_, 0.0))
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Give R² less the squared distance to the centre, which is negative outside."""
        return self._decide(X)[:, 0]

    def score_samples(self, X: ArrayLike) -> Floats:
        """Give minus the squared distance to the centre."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give 1 inside the sphere and -1 outside."""
        decision = self._decide(X)
        return self.model_.response.predict(decision)
