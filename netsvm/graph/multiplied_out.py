"""A smoother whose block of K_G is multiplied out, for those who need X K itself many times."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from netsvm.arrays import Floats, Ints
from netsvm.graph.smoother import SMALL_BLOCKS, Smoother


@dataclass(frozen=True, eq=False, kw_only=True)
class MultipliedOut(Smoother):
    """One product with K takes about half the time of the two with its factor.

    `block` has its rows in the factor's order. A shuffle only changes that order, so all the
    shuffles of a network share the block.
    """

    block: Floats

    def _inside(self, values: Floats) -> Floats:
        assert self.dense is not None
        order = self.dense.order
        # With a row for each gene, both reorderings move whole rows.
        by_gene = values.T.astype(self.block.dtype, copy=False)[order]
        smoothed = self.block @ by_gene
        return smoothed[np.argsort(order)].T.astype(float, copy=False)

    def take(self, columns: Ints) -> Smoother:
        taken = self.factored().take(columns)
        if len(columns) < len(self.nodes):
            return taken
        return replace(self, nodes=taken.nodes, dense=taken.dense)

    def factored(self) -> Smoother:
        """Give the same map by the factor alone, in full precision."""
        return Smoother(self.nodes, self.network, self.kernel, self.outside, self.dense)


def multiplied_out(
    smoother: Smoother, rows: int, precision: type[np.floating] = np.float64
) -> Smoother:
    """Form K, if it is small and there are enough `rows` to smooth to repay that."""
    genes = len(smoother.nodes)
    if rows < genes or 2 * genes**2 > SMALL_BLOCKS:
        return smoother
    factor = smoother.densified().dense
    if factor is None:
        return smoother
    triangle = factor.rows(factor.order)
    block = (triangle @ triangle.T).astype(precision, copy=False)
    # A short diffusion leaves subnormal numbers, which can halve the speed of a product.
    block[np.abs(block) < np.finfo(precision).smallest_normal] = 0
    return MultipliedOut(
        smoother.nodes, smoother.network, smoother.kernel, smoother.outside, factor, block=block
    )
