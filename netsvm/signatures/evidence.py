"""What a selector sees of the training samples."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from netsvm.arrays import Floats, Ints
from netsvm.graph.smoother import Smoother
from netsvm.learning.sample_kernels import SampleKernel
from netsvm.learning.sources import Space, make_space, prefers_primal


class Subset:
    """Scaled samples without labels. Its bootstraps and inner folds share what is derived here."""

    def __init__(self, values: Floats, smoother: Smoother) -> None:
        self.values, self.smoother = values, smoother

    @cached_property
    def network_space(self) -> Space:
        return self._space(self.smoother)

    @cached_property
    def plain_space(self) -> Space:
        return self._space(Smoother(self.smoother.nodes, outside=self.smoother.outside))

    def _space(self, smoother: Smoother) -> Space:
        primal = prefers_primal(*self.values.shape)
        return make_space(self.values, smoother, SampleKernel(), primal=primal)


@dataclass(frozen=True)
class Evidence:
    """Some rows of a subset, and their labels `y` (0 or 1).

    `depth` is the number of genes that a stepwise selector must rank, and `C` the SVMs' cost.
    """

    subset: Subset
    rows: Ints
    y: Ints
    depth: int
    C: float

    @cached_property
    def values(self) -> Floats:
        return self.subset.values[self.rows]
