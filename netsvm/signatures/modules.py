"""Reading top genes on the network: modules, and the genes that connect them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from netsvm.graph.network import GeneNetwork

SMALLEST_MODULE = 3


def find_modules(scores: pd.Series, network: GeneNetwork) -> list[list[str]]:
    """Group top genes that are connected and of one sign; the heaviest module comes first."""
    modules = []
    scores = scores[scores.index.isin(network.genes)]
    for side in (scores[scores > 0], scores[scores < 0]):
        if len(side):
            parts = side.abs().groupby(network.subnetwork(side.index).components)
            modules += [part for _, part in parts if len(part) >= SMALLEST_MODULE]
    modules.sort(key=lambda part: -part.sum())
    return [list(part.sort_values(ascending=False).index) for part in modules]


def describe_module(
    genes: Sequence[str], sets: Mapping[str, Sequence[str]], analysed: int
) -> tuple[str, int]:
    """Give the set that fits a module best, and the genes that they share.

    The hypergeometric tail only orders the sets. Neighbours share pathways by construction,
    so it would be no honest p-value.
    """
    from scipy.stats import hypergeom

    shared = np.array([len(set(genes).intersection(members)) for members in sets.values()])
    if not len(shared) or shared.max() < 2:
        return "", 0
    sizes = np.array([len(members) for members in sets.values()])
    tail = np.where(shared >= 2, hypergeom.sf(shared - 1, analysed, sizes, len(genes)), np.inf)
    return list(sets)[tail.argmin()], int(shared[tail.argmin()])


def connectors(top: Sequence[str], network: GeneNetwork, limit: int) -> list[str]:
    """Pick, one at a time, the neighbour that joins most separate groups of top genes.

    Of equals, the one with the fewest neighbours is taken: a hub joins anything.
    """
    chosen = [gene for gene in top if gene in network.genes]
    added: list[str] = []
    while chosen and len(added) < limit:
        nodes, groups = network.positions(chosen), network.subnetwork(chosen).components
        touched = network.adjacency[:, nodes] @ np.eye(groups.max() + 1)[groups]
        joins = (touched > 0).sum(axis=1)
        joins[nodes] = 0
        best = np.lexsort((network.degree, -joins))[0]
        if joins[best] < 2:
            break
        added.append(network.genes[best])
        chosen.append(network.genes[best])
    return added
