"""Dense computations that share no code with the sparse solvers."""

import networkx as nx
import numpy as np
import pandas as pd

from netsvm import Diffusion, GeneNetwork, LaplacianPseudoinverse, RegularizedLaplacian

KERNELS = [
    kernel
    for normalized in (False, True)
    for kernel in (
        LaplacianPseudoinverse(normalized),
        RegularizedLaplacian(0.3, normalized),
        Diffusion(0.4, normalized),
    )
]


def random_network(seed, sizes=(14, 6, 2, 1)):
    """A weighted graph with several components, one of them an isolated gene."""
    rng = np.random.default_rng(seed)
    parts = [nx.random_labeled_tree(size, seed=seed) for size in sizes]
    for part in parts:
        part.add_edges_from(rng.integers(len(part), size=(len(part), 2)).tolist())
    graph = nx.disjoint_union_all(parts)
    for edge in graph.edges:
        graph.edges[edge]["weight"] = rng.uniform(0.1, 2)
    return GeneNetwork.from_networkx(nx.relabel_nodes(graph, "g{}".format))


def random_expression(network, seed, samples=30, unmeasured=4):
    """Genes out of the network's order, with some of its genes unmeasured."""
    rng = np.random.default_rng(seed)
    genes = rng.permutation(network.genes)[unmeasured:]
    return pd.DataFrame(rng.normal(size=(samples, len(genes))), columns=genes)


def padded(network, X):
    return X.reindex(columns=network.genes, fill_value=0.0).to_numpy()


def dense_laplacian(network, normalized):
    adjacency = network.adjacency.toarray()
    degree = adjacency.sum(axis=1)
    laplacian = np.diag(degree) - adjacency
    scale = np.array([d**-0.5 if d else 0.0 for d in degree])
    return scale[:, None] * laplacian * scale if normalized else laplacian


def dense_kernel(kernel, network, power=1.0):
    values, vectors = np.linalg.eigh(dense_laplacian(network, kernel.normalized))
    if isinstance(kernel, Diffusion):
        response = np.exp(-2 * kernel.t * values)
    elif isinstance(kernel, RegularizedLaplacian):
        response = 1 / (kernel.c + values)
    else:
        response = np.array([1 / value if value > 1e-10 else 0.0 for value in values])
    return vectors * response**power @ vectors.T
