"""Classifiers whose weights are smooth on a gene network."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from netsvm.arrays import Floats, Ints, ratio
from netsvm.errors import NetsvmError, examples
from netsvm.estimators.base import check_order
from netsvm.estimators.docstrings import documented
from netsvm.estimators.machine import KernelMachine
from netsvm.graph.kernels import GraphKernel
from netsvm.graph.network import GeneNetwork
from netsvm.learning.losses.base import Loss
from netsvm.learning.losses.hinge import Hinge
from netsvm.learning.losses.logistic import Logistic
from netsvm.learning.solution import Solution
from netsvm.learning.solvers import libsvm
from netsvm.learning.sources import Source
from netsvm.outcomes.metrics import one_against_rest
from netsvm.outcomes.responses import Calibration, ClassResponse


@documented
class _Classifier(ClassifierMixin, KernelMachine):
    class_weight: Any
    tol: float

    def _problem(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints, Loss]:
        values, labels = self._fit_input(X, y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise NetsvmError(f"y has one class only, {examples(self.classes_)}; two are needed.")
        weight = self.class_weight
        if isinstance(weight, Mapping) and set(weight) <= set(self.classes_):
            weight = {code: weight.get(label, 1.0) for code, label in enumerate(self.classes_)}
        elif weight not in (None, "balanced"):
            raise NetsvmError(
                "class_weight must be None, 'balanced' or a dict on the classes "
                f"{examples(self.classes_)}, not {weight!r}."
            )
        return values, codes, self._loss(class_weight=weight)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Give values of shape (samples,), positive for ``classes_[1]``, or (samples, classes)."""
        decision = self._decide(X)
        return decision[:, 0] if decision.shape[1] == 1 else decision

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give each sample's class."""
        decision = self._decide(X)
        return self.model_.response.predict(decision)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give the accuracy."""
        check_order(X, y)
        return float(super().score(X, y, sample_weight))


@documented
class NetworkSVC(_Classifier):
    """A support vector classifier whose weights are smooth on a gene network.

    It minimises ½ βᵀK_G⁻¹β + C Σ max(0, 1 - y_i (βᵀx_i + b)), and scales nothing.
    Several classes are fitted one against the rest.

    Attributes
    ----------
    coef_ : array of shape (outputs, genes)
        For the linear kernel. There is one output for two classes, else one for each class.
    intercept_ : array of shape (outputs,)
    support_, support_vectors_
        The rows of X that have a dual coefficient, and their values.
    dual_coef_ : array of shape (outputs, support vectors)
        α∘y. The primal solver does not give it.
    margin_ : float, or one for each class
        M = 2/‖w‖.
    hinge_loss_ : float, or one for each class
        The mean over the training samples.
    radius_ : float
        R, of the smallest sphere around the training samples.
    vc_bound_ : float, or one for each class
        min(D, 4R²/M²) + 1, with D the dimension of the feature space.

    References
    ----------
    Rapaport F et al. Classification of microarray data using gene networks. BMC Bioinformatics
    2007;8:35.

    Examples
    --------
    >>> from netsvm import GeneNetwork, RegularizedLaplacian
    >>> network = GeneNetwork.from_edges("ab", "bc")
    >>> model = NetworkSVC(network, RegularizedLaplacian(c=1.0), C=float("inf"), genes=list("abc"))
    >>> model.fit([[-1, 0, 0], [1, 0, 0]], [0, 1]).coef_.round(2).tolist()
    [[1.0, 0.4, 0.2]]
    """

    _loss_kind = Hinge

    def __init__(
        self,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        *,
        C: float = 1.0,
        kernel: str = "linear",
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 0.0,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        keep_outside_genes: bool = False,
        solver: str = "auto",
        random_features: int | None = None,
        tol: float = 1e-5,
        genes: Sequence[str] | None = None,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (samples, genes) and the classes y."""
        values, codes, loss = self._problem(X, y)
        fit = self._solve(values, codes, loss)
        self._keep(values, fit, ClassResponse(self.classes_.tolist()))
        _, source, solution, _ = fit.parts[0]
        margins = (2 * one_against_rest(codes) - 1) * fit.decisions()
        self.__dict__.pop("dual_coef_", None)
        if source.primal:
            self.support_ = np.flatnonzero((margins <= 1 + 100 * self.tol).any(axis=1))
        else:
            self.support_ = np.flatnonzero(solution.coef.any(axis=0))
            self.dual_coef_ = solution.coef[:, self.support_]
        self.support_vectors_ = values[self.support_]
        self.hinge_loss_ = _per_output(np.maximum(1 - margins, 0).mean(axis=0))
        self._measure_margin(source, solution)
        return self

    def _measure_margin(self, source: Source, solution: Solution) -> None:
        image = solution.coef if source.primal else solution.coef @ source.matrix
        squared_norm = np.maximum((image * solution.coef).sum(axis=1), 0)
        self.margin_ = _per_output(np.where(squared_norm > 0, ratio(2, squared_norm**0.5), np.inf))
        self.radius_ = math.sqrt(_squared_radius(source, self.tol))
        genes = int(((source.smoother.nodes >= 0) | self.keep_outside_genes).sum())
        dimension = self.random_features or source.kernel.dimension(genes)
        self.vc_bound_ = _per_output(np.minimum(dimension, self.radius_**2 * squared_norm) + 1)


@documented
class NetworkLogisticRegression(_Classifier):
    """Logistic regression with the network penalty; multinomial for several classes.

    It minimises ½ βᵀK_G⁻¹β + C Σ log(1 + exp(-y_i (βᵀx_i + b))). For two classes, `l1_ratio` makes
    it sparse, as in `NetworkCox`.

    Attributes
    ----------
    coef_ : array of shape (outputs, genes)
        For the linear kernel. There is one output for two classes, else one for each class.
    intercept_ : array of shape (outputs,)
        b.

    Examples
    --------
    >>> model = NetworkLogisticRegression().fit([[-1.0], [1.0]], ["good", "poor"])
    >>> model.predict_proba([[0.0]]).round(2).tolist()
    [[0.5, 0.5]]
    """

    _loss_kind = Logistic

    def __init__(
        self,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        *,
        C: float = 1.0,
        l1_ratio: float = 0.0,
        kernel: str = "linear",
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 0.0,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        keep_outside_genes: bool = False,
        solver: str = "auto",
        random_features: int | None = None,
        tol: float = 1e-5,
        genes: Sequence[str] | None = None,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (samples, genes) and the classes y."""
        values, codes, loss = self._problem(X, y)
        if self.l1_ratio and len(self.classes_) > 2:
            raise NetsvmError(f"l1_ratio needs two classes, and y has {len(self.classes_)}.")
        calibration = Calibration(np.ones(1), np.zeros(1), multinomial=True)
        response = ClassResponse(self.classes_.tolist(), calibration)
        self._keep(values, self._solve(values, codes, loss), response)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give the probabilities, with a column for each of ``classes_``."""
        decision = self._decide(X)
        return self.model_.response.probabilities(decision)


def _per_output(values: Floats) -> Floats | float:
    return float(values[0]) if len(values) == 1 else values


def _squared_radius(source: Source, tol: float) -> float:
    """Enclose the samples in rounds, each adding those farthest outside the sphere so far."""
    matrix = source.matrix
    own = np.einsum("ij,ij->i", matrix, matrix) if source.primal else matrix.diagonal()
    core = np.arange(min(len(matrix), 500))
    while True:
        cross = matrix @ matrix[core].T if source.primal else matrix[:, core]
        sphere, squared_radius = libsvm.sphere(cross[core], 0.99 / len(core), tol)
        inside = sphere(cross, own)[:, 0]
        inside[core] = 0
        outside = np.argsort(inside)[: min(200, (inside < -tol * squared_radius).sum())]
        if not len(outside):
            return squared_radius
        core = np.concatenate([core, outside])
