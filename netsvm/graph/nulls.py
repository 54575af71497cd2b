"""Null networks: they keep a network's shape and destroy its biology."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from netsvm.errors import NetsvmError
from netsvm.graph.network import GeneNetwork
from netsvm.graph.smoother import Smoother

SWAPS_PER_EDGE = 5


def shuffled(smoothers: Sequence[Smoother], rng: np.random.Generator) -> list[Smoother]:
    """Permute the measured genes' names on the graph, alike for all the kernels of one network."""
    inside = np.flatnonzero(smoothers[0].nodes >= 0)
    columns = np.arange(len(smoothers[0].nodes))
    columns[inside] = rng.permutation(inside)
    return [smoother.take(columns) for smoother in smoothers]


def rewired(smoothers: Sequence[Smoother], rng: np.random.Generator) -> list[Smoother]:
    """Put all the kernels of one network on the same rewiring of it."""
    assert smoothers[0].network is not None
    network = rewire(smoothers[0].network, rng)
    moved = [replace(smoother, network=network, dense=None) for smoother in smoothers]
    return [
        new if old.dense is None else new.densified()
        for old, new in zip(smoothers, moved, strict=True)
    ]


def rewire(network: GeneNetwork, rng: np.random.Generator) -> GeneNetwork:
    """Swap the ends of edges, keeping each gene's neighbour count; deal the weights at random."""
    import networkx as nx

    graph = nx.from_scipy_sparse_array(network.adjacency, edge_attribute=None)
    swaps = SWAPS_PER_EDGE * network.n_edges
    try:
        nx.double_edge_swap(graph, swaps, max_tries=100 * swaps, seed=int(rng.integers(2**31)))
    except nx.NetworkXException as error:
        raise NetsvmError(
            f"The network is too small or too dense to rewire ({error}). Set rewirings to 0."
        ) from error
    ends = np.array(graph.edges)
    weights = rng.permutation(network.edges()["weight"].to_numpy())
    return GeneNetwork.from_positions(network.genes, ends[:, 0], ends[:, 1], weights)


NULLS: dict[str, Callable[[Sequence[Smoother], np.random.Generator], list[Smoother]]] = {
    "shuffled": shuffled,
    "rewired": rewired,
}
