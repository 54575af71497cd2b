"""Cutting a network into regions, and laying those out as discs on a map."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from netsvm.arrays import Floats, Ints
from netsvm.graph.network import GeneNetwork

ELSEWHERE = 0
"""The region of the genes that are in none."""

FEWEST_MEASURED = 5
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_GAP = 2.0
"""The space between two discs, where a gene takes the area π."""


class Regions(NamedTuple):
    """Each gene's region, numbered from the largest, and each region's place among the others."""

    of_gene: pd.Series
    places: Floats


def find_regions(network: GeneNetwork) -> Regions:
    """Use Louvain's method, at a resolution that gives a genome about a hundred regions.

    The seed is fixed, so that all studies on one network have the same regions.
    """
    import networkx as nx

    resolution = float(np.clip(len(network) / 1500, 1, 8))
    graph = nx.from_scipy_sparse_array(sparse.triu(network.adjacency))
    found = nx.community.louvain_communities(graph, resolution=resolution, threshold=1e-3, seed=0)
    large = [genes for genes in found if len(genes) >= max(FEWEST_MEASURED, 2.5 * resolution)]
    region = np.full(len(network), ELSEWHERE)
    for number, genes in enumerate(sorted(large, key=lambda genes: (-len(genes), min(genes))), 1):
        region[list(genes)] = number
    members = sparse.csr_array((np.ones(len(region)), (region, np.arange(len(region)))))
    between = (members @ network.adjacency @ members.T).toarray()
    np.fill_diagonal(between, 0)
    between /= np.sqrt(np.outer(between.sum(axis=0), between.sum(axis=0))) + 1e-12
    # A faint pull between all regions keeps those without any edge nearby.
    layout = nx.spring_layout(nx.from_numpy_array(10 * between + 0.01), seed=0, iterations=200)
    return Regions(pd.Series(region, network.genes), np.array(list(layout.values())))


def lay_out(regions: Regions, degree: pd.Series) -> pd.DataFrame:
    """Give some genes' region, x and y. Each region is a disc, with its hubs in the middle."""
    region = regions.of_gene.reindex(degree.index, fill_value=ELSEWHERE)
    region = region.where(region.map(region.value_counts()) >= FEWEST_MEASURED, ELSEWHERE)
    sizes = region.value_counts().sort_index()
    starts = regions.places[sizes.index] @ [1, 1j]
    centres = pd.Series(_packed(starts, np.sqrt(sizes.to_numpy())), sizes.index)
    turn: Ints = degree.groupby(region).rank(method="first", ascending=False).to_numpy()
    places = centres[region].to_numpy() + np.sqrt(turn - 0.5) * np.exp(1j * _GOLDEN_ANGLE * turn)
    return pd.DataFrame({"region": region, "x": places.real.round(2), "y": places.imag.round(2)})


def _packed(starts: np.ndarray, radii: Floats) -> np.ndarray:
    """Draw discs together until they almost touch. Points in the plane are complex numbers."""
    points = starts - starts.mean()
    points *= np.sqrt(radii @ radii) / (np.abs(points).max() or 1)
    least = (radii[:, None] + radii + _GAP) * (1 - np.eye(len(radii)))
    for pull in np.append(np.linspace(0.03, 0, 400), np.zeros(100)):
        apart = points[:, None] - points
        distance = np.abs(apart).clip(1e-9)
        push = (least - distance).clip(0) * apart / distance
        points = (1 - pull) * points + push.sum(axis=1) / 2
    return points
