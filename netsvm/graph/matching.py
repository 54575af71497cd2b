"""Matching the columns of an expression matrix to the nodes of a network."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from netsvm.arrays import Ints
from netsvm.errors import NetsvmError, NetsvmWarning, examples
from netsvm.graph.network import GeneNetwork, gene_names


def locate_columns(
    network: GeneNetwork, columns: Iterable[object] | None, count: int, *, warn: bool = True
) -> Ints:
    """Give each column's node, or -1 outside the network. Unnamed columns are in its order."""
    if columns is None:
        if count != len(network):
            raise NetsvmError(
                f"An array without gene names needs a column for each of the network's "
                f"{len(network):,} genes, but has {count:,}. Pass a DataFrame, or name the columns "
                "with the estimator's `genes`. A Pipeline keeps names with set_output(transform=\""
                'pandas"). RFE and other tools that drop columns never pass names on, so they '
                'cannot work with a network: use GeneSelector, which has "rfe".'
            )
        return np.arange(count)
    names = _distinct(columns)
    nodes = np.asarray(network.genes.get_indexer(names))
    outside = names[nodes < 0]
    if len(outside) == count:
        lost = " scikit-learn drops column names that are not strings." if names[0] == "x0" else ""
        raise NetsvmError(
            f"The expression ({examples(names, 3)}) and the network "
            f"({examples(network.genes, 3)}) have no genes in common.{lost}"
        )
    if warn and len(outside):
        message = f"{len(outside):,} of {count:,} genes are not in the network and are left out"
        warnings.warn(f"{message}: {examples(outside)}.", NetsvmWarning, stacklevel=4)
    return nodes


def as_pandas(table: Any) -> Any:
    """Convert another library's data frame, such as polars'; pass anything else through."""
    if isinstance(table, pd.DataFrame) or not hasattr(table, "columns"):
        return table
    return pd.DataFrame({name: np.asarray(table[name]) for name in table.columns})


def with_gene_names(X: pd.DataFrame) -> pd.DataFrame:
    """Give the columns distinct names as text; scikit-learn would match numbers by position."""
    return X.set_axis(_distinct(X.columns), axis=1)


def _distinct(columns: Iterable[object]) -> pd.Index:
    names = pd.Index(gene_names(columns), dtype=object)
    if names.has_duplicates:
        raise NetsvmError(f"Genes occur in several columns: {examples(names[names.duplicated()])}.")
    return names
