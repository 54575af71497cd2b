"""What netsvm's scikit-learn estimators share: gene names, the network, and the fit."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from netsvm.arrays import Floats, Ints
from netsvm.data.preprocessing import Scaler
from netsvm.errors import NetsvmError
from netsvm.graph.kernels import KERNELS, GraphKernel
from netsvm.graph.matching import locate_columns, with_gene_names
from netsvm.graph.network import GeneNetwork
from netsvm.graph.smoother import Smoother
from netsvm.learning.gene_table import gene_table
from netsvm.learning.model import Calibration, Model, Task, View
from netsvm.learning.sample_kernels import KernelName, SampleKernel
from netsvm.learning.solution import Loss, Solution
from netsvm.learning.solve import solve
from netsvm.learning.sources import Space, make_space, prefers_primal
from netsvm.learning.terms import LinearTerm
from netsvm.names import EXPRESSION

Rule = tuple[str, Callable[[Any], bool]]


def one_of(*names: str) -> Rule:
    return f"one of {names}", lambda value: value in names


_POSITIVE: Rule = ("a number above 0", lambda v: isinstance(v, Real) and 0 < float(v) < np.inf)
_COUNT: Rule = ("a whole number from 1", lambda v: isinstance(v, Integral) and int(v) >= 1)
_RULES: dict[str, Rule] = {
    **dict.fromkeys(("C", "alpha", "tol", "gamma"), _POSITIVE),
    **dict.fromkeys(("degree", "random_features", "size", "bootstraps"), _COUNT),
    "nu": ("above 0 and at most 1", lambda v: isinstance(v, Real) and 0 < float(v) <= 1),
    "epsilon": ("a number from 0", lambda v: isinstance(v, Real) and 0 <= float(v) < np.inf),
    "coef0": ("a number", lambda v: isinstance(v, Real) and np.isfinite(float(v))),
    "kernel": one_of(*get_args(KernelName)),
    "solver": one_of("auto", "dual", "primal"),
    "network": (
        "a GeneNetwork (see read_network and GeneNetwork.from_networkx) or None",
        lambda v: v is None or isinstance(v, GeneNetwork),
    ),
    "graph_kernel": (
        f"a graph kernel, one of {tuple(KERNELS)} or None",
        lambda v: v is None or isinstance(v, GraphKernel) or v in tuple(KERNELS),
    ),
}
_OPTIONAL = ("gamma", "random_features")


def _check_order(X: pd.DataFrame, y: object) -> None:
    if isinstance(y, pd.Series) and set(y.index) == set(X.index) and not y.index.equals(X.index):
        raise NetsvmError("X and y have the same samples in different orders. Use y.loc[X.index].")


class NetworkEstimator(BaseEstimator):
    """An estimator whose columns are genes, matched by name to a network."""

    network: GeneNetwork | None
    graph_kernel: GraphKernel | str | None
    _rules: ClassVar[dict[str, Rule]] = _RULES

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments untouched, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _check_parameters(self) -> None:
        for name, value in self.get_params(deep=False).items():
            if name in self._rules and not (value is None and name in _OPTIONAL):
                allowed, test = self._rules[name]
                if not test(value):
                    kind = type(self).__name__
                    raise NetsvmError(f"{name} of {kind} must be {allowed}, not {value!r}.")

    def _fit_input(self, X: Any, y: Any = "no_validation", **checks: Any) -> Any:
        """Validate the training data, and learn its genes."""
        self._check_parameters()
        if isinstance(X, pd.DataFrame):
            _check_order(X, y)
            if self.network is not None or not isinstance(X.columns, pd.RangeIndex):
                X = with_gene_names(X)
        checked = validate_data(self, X, y, dtype=np.float64, **checks)
        unnamed = [f"x{column}" for column in range(self.n_features_in_)]
        names = unnamed if self.network is None else self.network.genes
        self._genes = list(getattr(self, "feature_names_in_", names))
        return checked

    def _smoother(self, keep_outside: bool = False) -> Smoother:
        if self.network is None:
            return Smoother.identity(self.n_features_in_)
        names = getattr(self, "feature_names_in_", None)
        nodes = locate_columns(self.network, names, self.n_features_in_, warn=not keep_outside)
        kernel = self.graph_kernel
        if kernel is not None:
            kernel = KERNELS[kernel]() if isinstance(kernel, str) else clone(kernel)
        assert kernel is None or isinstance(kernel, GraphKernel)
        return Smoother(nodes, self.network, kernel, float(keep_outside))

    def _new_input(self, X: Any) -> Floats:
        """Validate new data, with its columns in the training order."""
        check_is_fitted(self)
        named = hasattr(self, "feature_names_in_")
        if isinstance(X, pd.DataFrame) and (named or self.network is not None):
            X = with_gene_names(X)
            if set(self._genes) <= set(X.columns):
                X = X[self._genes] if named else X[self._genes].to_numpy()
            elif not named:
                raise NetsvmError("The model was fitted on all the network's genes; X lacks some.")
        elif self.network is not None and len(self._genes) == len(self.network):
            order = self.network.genes
            if set(self._genes) == set(order) and self._genes != list(order):
                raise NetsvmError(
                    "The training genes were not in the network's order, so the columns of a "
                    "bare array are ambiguous. Pass a DataFrame."
                )
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))


class KernelMachine(NetworkEstimator):
    """Minimises ½ βᵀK_G⁻¹β + C Σ loss, for the loss that a subclass names."""

    kernel: KernelName
    degree: int
    gamma: float | None
    coef0: float
    keep_outside_genes: bool
    random_state: Any
    _task: ClassVar[Task]

    def _fit(
        self, X: Floats, y: Floats | Ints, loss: Loss, calibration: Calibration | None = None
    ) -> tuple[Space, Solution]:
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        smoother = self._smoother(self.keep_outside_genes)
        if self.kernel == "min" and smoother.kernel is not None:
            raise NetsvmError("The min kernel works without a network. Set network=None.")
        space = make_space(
            X,
            smoother,
            SampleKernel(self.kernel, self.gamma, self.degree, self.coef0),
            primal=self._in_primal(X, loss),
            random_features=getattr(self, "random_features", None),
            seed=seed,
        )
        solution = solve(space.matrix, y, loss, space.primal)
        self._keep(space, solution, calibration, np.random.default_rng(seed))
        return space, solution

    def _in_primal(self, X: Floats, loss: Loss) -> bool:
        solver = getattr(self, "solver", "dual")
        if getattr(self, "random_features", None):
            if self.kernel != "rbf" or solver == "dual" or np.isinf(loss.C):
                raise NetsvmError("random_features needs kernel='rbf', a finite C and no dual.")
            return True
        possible = self.kernel == "linear" and bool(np.isfinite(loss.C))
        if solver == "primal" and not possible:
            raise NetsvmError("solver='primal' needs a finite C and a linear kernel.")
        return solver == "primal" or (solver == "auto" and possible and prefers_primal(*X.shape))

    def _keep(
        self,
        space: Space,
        solution: Solution,
        calibration: Calibration | None,
        rng: np.random.Generator,
    ) -> None:
        term = space.term(solution)
        classes = getattr(self, "classes_", np.empty(0)).tolist()
        table = gene_table(
            self._genes,
            classes[-len(solution.coef) :] or [""],
            space.weights(solution),
            space.smoothed_spread,
            space.smoother.degree,
            isinstance(term, LinearTerm),
            rng,
        )
        scaler = Scaler.fit(pd.DataFrame(space.values, columns=self._genes, copy=False), False)
        views = {EXPRESSION: View(scaler, [term])}
        self.intercept_ = solution.intercept
        self.gamma_ = space.kernel.gamma
        self.model_ = Model(
            self._task,
            classes,
            views,
            self.intercept_,
            calibration,
            table,
            {"estimator": repr(self)},
        )

    def _decide(self, X: ArrayLike) -> Floats:
        values = self._new_input(X)
        return self.model_.views[EXPRESSION].terms[0](values) + self.intercept_

    @property
    def coef_(self) -> Floats:
        """The measured part of β, with a column for each column of X. Linear models only."""
        check_is_fitted(self)
        term = self.model_.views[EXPRESSION].terms[0]
        if not isinstance(term, LinearTerm):
            raise AttributeError("A non-linear model has no coef_; see gene_weights().")
        return term.coef[0] if self._task == "regression" else term.coef

    def gene_weights(self) -> pd.DataFrame:
        """Give a table indexed by gene, in the order of X's columns, once for each class.

        Returns
        -------
        DataFrame
            ``weight``; ``score``, which is weight / sd(column of X K_G); ``rank``, 1 for the
            largest absolute score; ``degree``; ``class``; and ``weight_type``, which is
            "mean gradient" for a non-linear model.
        """
        check_is_fitted(self)
        return self.model_.gene_weights()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.kernel == "min"
        return tags
