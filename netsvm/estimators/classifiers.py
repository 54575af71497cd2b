"""Classifiers whose weights are smooth on a gene network."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from netsvm.arrays import Floats, Ints, ratio
from netsvm.errors import NetsvmError, examples
from netsvm.estimators.base import KernelMachine, Rule
from netsvm.graph.kernels import GraphKernel
from netsvm.graph.network import GeneNetwork
from netsvm.learning import dual
from netsvm.learning.model import Calibration
from netsvm.learning.sample_kernels import KernelName
from netsvm.learning.solution import Loss, LossName, Solution
from netsvm.learning.solve import converging, one_against_rest
from netsvm.learning.sources import Space


class _Classifier(ClassifierMixin, KernelMachine):
    _task = "classification"
    C: float
    class_weight: Any
    random_features: int | None
    tol: float

    def __init__(
        self,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        *,
        C: float = 1.0,
        kernel: KernelName = "linear",
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 0.0,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        keep_outside_genes: bool = False,
        solver: str = "auto",
        random_features: int | None = None,
        tol: float = 1e-5,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())

    def _problem(self, X: ArrayLike, y: ArrayLike, name: LossName) -> tuple[Floats, Ints, Loss]:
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
        return values, codes, Loss(name, C=self.C, class_weight=weight, tol=self.tol)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Give values of shape (samples,), positive for ``classes_[1]``, or (samples, classes)."""
        decision = self._decide(X)
        return decision[:, 0] if decision.shape[1] == 1 else decision

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give each sample's class."""
        decision = self._decide(X)
        return self.model_.labels(decision)


class NetworkSVC(_Classifier):
    """A support vector classifier whose weights are smooth on a gene network.

    It minimises ½ βᵀK_G⁻¹β + C Σ max(0, 1 - y_i (βᵀx_i + b)), and scales nothing.
    Several classes are fitted one against the rest.

    Parameters
    ----------
    network : GeneNetwork, optional
        None gives the ordinary model. The columns of a DataFrame are matched to it by name;
        those of a bare array are in its order.
    graph_kernel : graph kernel, its name, or None
        K_G. None gives the model's twin: K_G = I, on the network's genes.
    C : float > 0
        The cost of the loss. ``inf`` asks for a hard margin.
    kernel : "linear", "poly", "rbf", "laplace" or "min"
        The kernel on Φ(x) = K_G^½ x. "laplace" is exp(-γ‖Φ(x) - Φ(x')‖₂). "min" is
        Σ min(x, x'), for non-negative data without a network.
    degree, gamma, coef0
        As in scikit-learn. gamma defaults to one over the training samples' mean squared
        distance from their centre.
    class_weight : "balanced" or dict, optional
        Multiplies C by class.
    keep_outside_genes : bool
        Keep the genes outside the network, unsmoothed, instead of giving them the weight 0.
    solver : "auto", "dual" or "primal"
        "auto" takes the primal for a linear kernel with over 5,000 samples and fewer genes.
    random_features : int, optional
        Approximate "rbf" by this many random Fourier features, in the primal.
    tol : float
        libsvm's stopping tolerance.
    random_state : int, RandomState or None
        Fixes the random features, and the order of tied genes.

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

    Examples
    --------
    >>> from netsvm import GeneNetwork, RegularizedLaplacian
    >>> network = GeneNetwork.from_edges("ab", "bc")
    >>> model = NetworkSVC(network, RegularizedLaplacian(c=1.0), C=float("inf"))
    >>> model.fit([[-1, 0, 0], [1, 0, 0]], [0, 1]).coef_.round(2).tolist()
    [[1.0, 0.4, 0.2]]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **KernelMachine._rules,
        "C": (
            "a number above 0, or inf",
            lambda value: isinstance(value, Real) and float(value) > 0,
        ),
    }

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (samples, genes) and the classes y."""
        values, codes, loss = self._problem(X, y, "svc")
        space, solution = self._fit(values, codes, loss)
        margins = (2 * one_against_rest(codes) - 1) * solution(space.matrix)
        self.__dict__.pop("dual_coef_", None)
        if space.primal:
            self.support_ = np.flatnonzero((margins <= 1 + 100 * self.tol).any(axis=1))
        else:
            self.support_ = np.flatnonzero(solution.coef.any(axis=0))
            self.dual_coef_ = solution.coef[:, self.support_]
        self.support_vectors_ = values[self.support_]
        self.hinge_loss_ = _per_output(np.maximum(1 - margins, 0).mean(axis=0))
        self._measure_margin(space, solution)
        return self

    def _measure_margin(self, space: Space, solution: Solution) -> None:
        image = solution.coef if space.primal else solution.coef @ space.matrix
        squared_norm = np.maximum((image * solution.coef).sum(axis=1), 0)
        self.margin_ = _per_output(np.where(squared_norm > 0, ratio(2, squared_norm**0.5), np.inf))
        self.radius_ = math.sqrt(_squared_radius(space, self.tol))
        self.vc_bound_ = _per_output(
            np.minimum(self._dimension(space), self.radius_**2 * squared_norm) + 1
        )

    def _dimension(self, space: Space) -> float:
        genes = int(((space.smoother.nodes >= 0) | self.keep_outside_genes).sum())
        if self.kernel == "poly":
            return float(math.comb(genes + self.degree - (self.coef0 == 0), self.degree))
        return genes if self.kernel == "linear" else self.random_features or np.inf


class NetworkLogisticRegression(_Classifier):
    """Logistic regression with the network penalty; multinomial for several classes.

    It minimises ½ βᵀK_G⁻¹β + C Σ log(1 + exp(-y_i (βᵀx_i + b))). The parameters, ``coef_`` and
    ``intercept_`` are those of `NetworkSVC`, with a finite C.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (samples, genes) and the classes y."""
        values, codes, loss = self._problem(X, y, "logistic")
        self._fit(values, codes, loss, Calibration(np.ones(1), np.zeros(1), multinomial=True))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give the probabilities, with a column for each of ``classes_``."""
        decision = self._decide(X)
        assert self.model_.calibration is not None
        return self.model_.calibration(decision)


def _per_output(values: Floats) -> Floats | float:
    return float(values[0]) if len(values) == 1 else values


def _squared_radius(space: Space, tol: float) -> float:
    """Enclose the samples in rounds, each adding those farthest outside the sphere so far."""
    matrix = space.matrix
    own = np.einsum("ij,ij->i", matrix, matrix) if space.primal else matrix.diagonal()
    core = np.arange(min(len(matrix), 500))
    while True:
        cross = matrix @ matrix[core].T if space.primal else matrix[:, core]
        with converging():
            sphere, squared_radius = dual.sphere(cross[core], 0.99 / len(core), tol)
        inside = sphere(cross, own)[:, 0]
        inside[core] = 0
        outside = np.argsort(inside)[: min(200, (inside < -tol * squared_radius).sum())]
        if not len(outside):
            return squared_radius
        core = np.concatenate([core, outside])
