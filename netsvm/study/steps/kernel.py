"""Put a graph kernel on a cohort's genes, once for all the folds and shuffles."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from netsvm.arrays import Ints
from netsvm.config.grids import GraphKernelSpec
from netsvm.errors import NetsvmError
from netsvm.graph.network import GeneNetwork
from netsvm.graph.smoother import Smoother, dense_factors, wants_dense_blocks
from netsvm.io.names.identifiers import IdentifierMap, match_names
from netsvm.logbook import Logbook
from netsvm.names import EXPRESSION
from netsvm.study.inputs import Inputs
from netsvm.study.plan import KernelSettings
from netsvm.study.steps.gene_lists import Signature, listed_genes, signature_weights
from netsvm.study.steps.outputs import Cohort, Network

Grids = dict[str, list[Smoother]]
"""Each network's smoother at each point of the grid. The cohort's own is called "expression"."""


@dataclass(frozen=True)
class Kernel:
    """K_G on the genes that a model uses."""

    genes: pd.Index
    grids: Grids
    signature: Signature | None = None


def build_kernel(
    settings: KernelSettings,
    files: Inputs,
    cohort: Cohort,
    networks: Iterable[Network],
    identifiers: IdentifierMap | None,
) -> Kernel:
    """Compute the dense blocks of K_G, if they fit. The first of `networks` is the cohort's own."""
    genes = cohort.data.expression.columns
    measured = cohort.data.all_genes.columns.sort_values()
    signature = None
    if settings.genes:
        genes = listed_genes(settings.genes, files, measured, identifiers, Logbook())
    if settings.signature:
        signature = signature_weights(settings.signature, files, measured, identifiers, Logbook())
        genes = signature.genes
    grids = smoothers(settings.graph_kernel, genes, list(networks), identifiers)
    blocks = sum(map(len, grids.values()))
    if settings.dense and wants_dense_blocks(len(cohort.data), len(genes), blocks):
        grids = {name: _with_blocks(grid) for name, grid in grids.items()}
    return Kernel(genes, grids, signature)


def smoothers(
    spec: GraphKernelSpec | None,
    genes: pd.Index,
    networks: list[Network],
    identifiers: IdentifierMap | None = None,
) -> Grids:
    """Give smoothers without dense blocks, which run the sparse solver at each call."""
    if not networks:
        return {EXPRESSION: [Smoother.identity(len(genes))]}
    own, *others = networks
    placed = {EXPRESSION: (own.graph.genes.get_indexer(genes), own.graph)}
    for other in others:
        nodes = _nodes_in_other(other.graph, genes, identifiers)
        if (nodes < 0).all():
            raise NetsvmError(f"The network {other.name} has none of the analysed genes.")
        placed[other.name] = (nodes, other.graph)
    kernels: list[Any] = spec.kernels() if spec else [None]
    # A listed gene is kept, unsmoothed, even if the network lacks it.
    outside = float(own.spec.keep_outside_genes or (placed[EXPRESSION][0] < 0).any())
    return {
        name: [Smoother(nodes, graph, kernel, outside) for kernel in kernels]
        for name, (nodes, graph) in placed.items()
    }


def _nodes_in_other(graph: GeneNetwork, genes: pd.Index, identifiers: IdentifierMap | None) -> Ints:
    """The genes are spelt as in the cohort's own network, which another one may not follow."""
    nodes = graph.genes.get_indexer(genes)
    free = graph.genes.difference(genes)
    names = pd.Series(match_names(genes[nodes < 0], free, identifiers), dtype=object)
    names = names.drop_duplicates(keep=False)
    nodes[genes.get_indexer(names.index)] = graph.positions(names)
    return nodes


def _with_blocks(grid: list[Smoother]) -> list[Smoother]:
    pairs = zip(grid, dense_factors(grid), strict=True)
    return [replace(smoother, dense=factor) for smoother, factor in pairs]
