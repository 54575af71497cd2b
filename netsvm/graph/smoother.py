"""Multiplication by the measured genes' block of K_G: all that a model needs of a network."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from netsvm.arrays import Floats, Ints, ratio
from netsvm.graph import kernels
from netsvm.graph.kernels import GraphKernel
from netsvm.graph.network import GeneNetwork

DENSE_BUDGET = 400e6
"""Bytes that one job may spend on dense blocks."""


def fits_dense_budget(genes: int, blocks: int = 1) -> bool:
    return 8 * blocks * genes**2 <= DENSE_BUDGET


@dataclass(frozen=True, eq=False)
class Smoother:
    """The map X → X K, where K is K_G on the columns that are nodes of the network.

    Attributes
    ----------
    nodes : array of shape (genes,)
        Each column's node, or -1 outside the network.
    network, kernel
        Without a kernel, K_G = I.
    outside : float
        K's diagonal for columns outside the network; 0 leaves them out.
    dense : array of shape (inside, inside), optional
        The block itself. Without it, each call runs the sparse solver.
    """

    nodes: Ints
    network: GeneNetwork | None = None
    kernel: GraphKernel | None = None
    outside: float = 0.0
    dense: Floats | None = None

    @classmethod
    def identity(cls, genes: int) -> Smoother:
        return cls(np.arange(genes))

    def __call__(self, values: Floats) -> Floats:
        inside = self.nodes >= 0
        if inside.all():
            return self._inside(values)
        result = self.outside * values
        result[:, inside] = self._inside(values[:, inside])
        return result

    def _inside(self, values: Floats) -> Floats:
        if self.kernel is None or self.network is None:
            return values
        if self.dense is not None:
            return values @ self.dense
        nodes = self.nodes[self.nodes >= 0]
        return kernels.smooth(self.kernel, self.network, values, nodes, nodes)

    def spread_over_network(self, values: Floats) -> Floats:
        """Give X K_G on all the network's genes, unmeasured ones too."""
        assert self.network is not None
        inside, everywhere = self.nodes >= 0, np.arange(len(self.network))
        if self.kernel is not None:
            nodes = self.nodes[inside]
            return kernels.smooth(self.kernel, self.network, values[:, inside], nodes, everywhere)
        result = np.zeros((len(values), len(everywhere)))
        result[:, self.nodes[inside]] = values[:, inside]
        return result

    def densified(self) -> Smoother:
        """Compute the block once, for when it will multiply many more rows than it has."""
        if self.kernel is None or self.network is None or self.dense is not None:
            return self
        nodes = self.nodes[self.nodes >= 0]
        return replace(self, dense=kernels.block(self.kernel, self.network, nodes))

    def balanced(self, values: Floats) -> Smoother:
        """Give the outside genes, if kept, the network genes' average share of the Gram trace."""
        inside = self.nodes >= 0
        if inside.all() or not self.outside:
            return self
        centred = values - values.mean(axis=0)
        shares = np.einsum("ij,ij->j", centred, replace(self, outside=1.0)(centred))
        scale = ratio(shares[inside].mean(), shares[~inside].mean()) if inside.any() else 1.0
        return replace(self, outside=float(scale))

    def take(self, columns: Ints) -> Smoother:
        """Keep some columns, in a new order. The others' genes stay in the graph, unmeasured."""
        dense = self.dense
        if dense is not None:
            rows = (np.cumsum(self.nodes >= 0) - 1)[columns[self.nodes[columns] >= 0]]
            dense = dense[np.ix_(rows, rows)]
        return replace(self, nodes=self.nodes[columns], dense=dense)

    @property
    def degree(self) -> Ints:
        """Each column's number of neighbours, measured or not."""
        if self.network is None:
            return np.zeros(len(self.nodes), dtype=int)
        return np.where(self.nodes >= 0, self.network.degree[self.nodes], 0)
