"""What netsvm's scikit-learn estimators share: parameters, gene names and the network."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from netsvm.arrays import Floats
from netsvm.errors import NetsvmError, NetsvmWarning
from netsvm.graph.kernels import KERNELS, GraphKernel
from netsvm.graph.matching import as_pandas, locate_columns, with_gene_names
from netsvm.graph.network import GeneNetwork, gene_names
from netsvm.graph.smoother import Smoother
from netsvm.parameters import Parameter


class Rule(NamedTuple):
    """What an argument may be, where that is no range of numbers."""

    wording: str
    allows: Callable[[Any], bool]


def one_of(*names: str) -> Rule:
    return Rule(f"one of {names}", lambda value: value in names)


def optional(rule: Rule | Parameter) -> Rule:
    return Rule(f"{rule.wording}, or None", lambda value: value is None or rule.allows(value))


def check_order(X: object, y: object) -> None:
    """Refuse labels that pandas could match to the samples, and scikit-learn would not."""
    if not isinstance(X, pd.DataFrame) or not isinstance(y, pd.Series | pd.DataFrame):
        return
    if set(y.index) == set(X.index) and not y.index.equals(X.index):
        raise NetsvmError("X and y have the same samples in different orders. Use y.loc[X.index].")


class NetworkEstimator(BaseEstimator):
    """An estimator whose columns are genes, matched by name to a network."""

    network: GeneNetwork | None
    graph_kernel: GraphKernel | str | None
    genes: Sequence[str] | None
    _own_rules: ClassVar[dict[str, Rule | Parameter]] = {}

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments untouched, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _rules(self) -> Mapping[str, Rule | Parameter]:
        network = Rule(
            "a GeneNetwork (see read_network and GeneNetwork.from_networkx)",
            lambda value: isinstance(value, GeneNetwork),
        )
        kernel = Rule(
            f"a graph kernel, one of {tuple(KERNELS)}",
            lambda value: isinstance(value, GraphKernel) or value in tuple(KERNELS),
        )
        genes = Rule("a list of names", lambda value: np.ndim(value) == 1)
        shared = {"network": network, "graph_kernel": kernel, "genes": genes}
        return {name: optional(rule) for name, rule in shared.items()} | self._own_rules

    def _check_parameters(self) -> None:
        rules = self._rules()
        for name, value in self.get_params(deep=False).items():
            if name in rules and not rules[name].allows(value):
                kind = type(self).__name__
                raise NetsvmError(f"{name} of {kind} must be {rules[name].wording}, not {value!r}.")

    def _named(self, X: Any) -> Any:
        """Give X the names in `genes`, unless it has its own."""
        X = as_pandas(X)
        has_names = isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex)
        if self.genes is None or has_names:
            return X
        table = pd.DataFrame(X)
        if table.shape[1] != len(self.genes):
            raise NetsvmError(
                f"`genes` names {len(self.genes):,} columns, but X has {table.shape[1]:,}. RFE and "
                'other tools that drop columns cannot work with it: use GeneSelector("rfe").'
            )
        return table.set_axis(gene_names(self.genes), axis=1)

    def _fit_input(self, X: Any, y: Any = "no_validation", **checks: Any) -> Any:
        """Validate the training data, and learn its genes."""
        self._check_parameters()
        check_order(X, y)
        X = self._named(X)
        has_names = isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex)
        if has_names or (isinstance(X, pd.DataFrame) and self.network is not None):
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
        if names is None:
            warnings.warn(
                "X has no gene names, so its columns are taken to be the network's genes, in its "
                "order. If they are not, the weights land on the wrong genes. Name them with "
                '`genes=`, pass a DataFrame or, in a Pipeline, set_output(transform="pandas").',
                NetsvmWarning,
                stacklevel=4,
            )
        kernel = self.graph_kernel
        if kernel is not None:
            kernel = KERNELS[kernel]() if isinstance(kernel, str) else clone(kernel)
        assert kernel is None or isinstance(kernel, GraphKernel)
        return Smoother(nodes, self.network, kernel, float(keep_outside))

    def _new_input(self, X: Any) -> Floats:
        """Validate new data, with its columns in the training order."""
        check_is_fitted(self)
        X = self._named(X)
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
