"""A weighted, undirected graph whose nodes are genes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from netsvm.arrays import Floats, Ints, ratio
from netsvm.errors import NetsvmError, examples

if TYPE_CHECKING:
    import networkx as nx


class GeneNetwork:
    """An immutable, weighted, undirected gene network. It may be disconnected.

    Parameters
    ----------
    genes : iterable of str, length n
        Distinct names, in the order of the adjacency matrix.
    adjacency : array, sparse matrix or DataFrame (matched by name) of shape (n, n)
        Symmetric, finite and non-negative. The diagonal is ignored, as L = D - A ignores it.

    Examples
    --------
    >>> GeneNetwork.from_edges(["a", "b", "b"], ["b", "a", "c"])
    GeneNetwork(3 genes, 2 edges)
    """

    def __init__(self, genes: Iterable[object], adjacency: Any) -> None:
        self.genes = pd.Index(gene_names(genes), dtype=object, name="gene")
        if isinstance(adjacency, pd.DataFrame):
            adjacency = _in_order(adjacency, self.genes)
        matrix = sparse.csr_array(adjacency, dtype=np.float64)
        if self.genes.empty:
            raise NetsvmError("The network has no genes.")
        if self.genes.has_duplicates:
            repeated = self.genes[self.genes.duplicated()]
            raise NetsvmError(f"The network names a gene twice: {examples(repeated)}.")
        if matrix.shape != (len(self), len(self)):
            raise NetsvmError(f"{len(self)} genes cannot name a matrix of shape {matrix.shape}.")
        entries = matrix.tocoo()
        _check_weights(self.genes, entries.row, entries.col, entries.data)
        if abs(matrix - matrix.T).max() > 1e-12 * matrix.max():
            raise NetsvmError("The adjacency matrix is not symmetric; the network is undirected.")
        upper = sparse.triu(matrix, k=1, format="csr")
        self.adjacency = sparse.csr_array(upper + upper.T)
        self.adjacency.eliminate_zeros()

    @classmethod
    def from_edges(
        cls,
        sources: Iterable[object],
        targets: Iterable[object],
        weights: ArrayLike | None = None,
    ) -> GeneNetwork:
        """Build a network from parallel lists, with its genes in sorted order.

        Direction and self loops are dropped. A repeated pair keeps its largest weight.
        """
        first, second = gene_names(sources), gene_names(targets)
        if len(first) != len(second):
            raise NetsvmError(f"There are {len(first)} sources but {len(second)} targets.")
        codes, genes = pd.factorize(np.array(first + second, dtype=object), sort=True)
        return cls.from_positions(genes, codes[: len(first)], codes[len(first) :], weights)

    @classmethod
    def from_positions(
        cls, genes: Iterable[object], sources: Ints, targets: Ints, weights: ArrayLike | None = None
    ) -> GeneNetwork:
        """Do as `from_edges`, with each end given as a position in `genes`."""
        names = pd.Index(list(genes), dtype=object)
        values = np.ones(len(sources)) if weights is None else np.asarray(weights, dtype=float)
        if len(values) != len(sources):
            raise NetsvmError(f"There are {len(sources)} edges but {len(values)} weights.")
        _check_weights(names, sources, targets, values)
        size = len(names)
        pairs = np.minimum(sources, targets).astype(np.int64) * size + np.maximum(sources, targets)
        order = np.argsort(pairs)
        pairs = pairs[order]
        starts = np.flatnonzero(np.diff(pairs, prepend=-1))
        largest = np.maximum.reduceat(values[order], starts)
        rows, columns = (part.astype(np.int32) for part in np.divmod(pairs[starts], max(size, 1)))
        del order, pairs, starts
        upper = sparse.csr_array((largest, (rows, columns)), shape=(size, size))
        return cls(names, upper + upper.T)

    @classmethod
    def from_networkx(cls, graph: nx.Graph, weight: str = "weight") -> GeneNetwork:
        """Convert any networkx graph by the rules of `from_edges`, keeping the nodes' order."""
        position = {node: index for index, node in enumerate(graph)}
        edges = list(graph.edges(data=weight, default=1.0))
        sources = np.array([position[edge[0]] for edge in edges], dtype=np.int64)
        targets = np.array([position[edge[1]] for edge in edges], dtype=np.int64)
        return cls.from_positions(graph, sources, targets, [edge[2] for edge in edges])

    def to_networkx(self) -> nx.Graph:
        """Give a networkx graph with a ``weight`` on each edge."""
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.genes)
        graph.add_weighted_edges_from(self.edges().itertuples(index=False))
        return graph

    def edges(self) -> pd.DataFrame:
        """List each edge once, with the columns source, target and weight."""
        upper = sparse.triu(self.adjacency, k=1).tocoo()
        names = self.genes.to_numpy()
        return pd.DataFrame(
            {"source": names[upper.row], "target": names[upper.col], "weight": upper.data}
        )

    @property
    def n_edges(self) -> int:
        return int(self.adjacency.nnz // 2)

    @property
    def degree(self) -> Ints:
        """The number of neighbours of each gene."""
        return np.diff(self.adjacency.indptr)

    @property
    def strength(self) -> Floats:
        """The sum of each gene's edge weights: the diagonal of D."""
        return np.asarray(self.adjacency.sum(axis=1))

    @cached_property
    def components(self) -> Ints:
        """The number of each gene's connected component."""
        return np.asarray(connected_components(self.adjacency, directed=False)[1])

    def laplacian(self, normalized: bool = False) -> sparse.csr_array:
        """Give L = D - A, or D^-½ L D^-½ with zero rows for isolated genes."""
        matrix = sparse.diags_array(self.strength) - self.adjacency
        if normalized:
            scale = sparse.diags_array(ratio(np.ones(len(self)), np.sqrt(self.strength)))
            matrix = scale @ matrix @ scale
        return sparse.csr_array(matrix)

    def subnetwork(self, genes: Iterable[str]) -> GeneNetwork:
        """Give the network induced on some genes, in their order."""
        nodes = self.positions(genes)
        return GeneNetwork(self.genes[nodes], self.adjacency[nodes][:, nodes])

    def largest_component(self) -> GeneNetwork:
        """Give the connected component with the most genes."""
        return self.subnetwork(self.genes[self.components == np.bincount(self.components).argmax()])

    def positions(self, genes: Iterable[str]) -> Ints:
        """Find genes that must all be in the network."""
        names = pd.Index(gene_names(genes), dtype=object)
        nodes = self.genes.get_indexer(names)
        if (nodes < 0).any():
            raise NetsvmError(f"The network does not have {examples(names[nodes < 0])}.")
        return np.asarray(nodes)

    def __len__(self) -> int:
        return len(self.genes)

    def __repr__(self) -> str:
        return f"GeneNetwork({len(self):,} genes, {self.n_edges:,} edges)"

    def __deepcopy__(self, memo: object) -> GeneNetwork:
        # scikit-learn's clone() deep-copies parameters; an immutable network can be shared.
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {"genes": self.genes, "adjacency": self.adjacency}


def gene_names(genes: Iterable[object]) -> list[str]:
    """Give names as text, alike for the Entrez identifier 2099, 2099.0 and "2099"."""
    return [gene if type(gene) is str else _as_name(gene) for gene in genes]


def _as_name(gene: object) -> str:
    if pd.isna(gene) is True:
        raise NetsvmError(
            "A gene's name is missing. If pandas read a gene called NA, use keep_default_na=False."
        )
    return str(int(gene) if isinstance(gene, float) and gene.is_integer() else gene)


def _in_order(adjacency: pd.DataFrame, genes: pd.Index) -> np.ndarray:
    named = adjacency.set_axis(gene_names(adjacency.index)).set_axis(
        gene_names(adjacency.columns), axis=1
    )
    if not set(named.index) == set(named.columns) == set(genes):
        raise NetsvmError("The rows and columns of the adjacency must be named by the genes.")
    return np.asarray(named.loc[genes, genes])


def _check_weights(genes: pd.Index, sources: Ints, targets: Ints, weights: Floats) -> None:
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(bad):
        source, target, weight = genes[sources[bad[0]]], genes[targets[bad[0]]], weights[bad[0]]
        raise NetsvmError(
            f"Edge weights must be finite and not negative, but {source} - {target} has "
            f"{weight:g}. Remove such edges, or use absolute values if these are correlations."
        )
