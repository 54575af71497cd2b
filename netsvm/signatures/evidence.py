"""What a selector sees of the training samples."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netsvm.arrays import Floats, Ints
from netsvm.graph.smoother import Smoother
from netsvm.learning.sources import Source, make_source, prefers_primal
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.classes import TwoClasses

ZERO_OR_ONE = TwoClasses(("0", "1"))


class Subset:
    """Scaled samples without labels. Its bootstraps and inner folds share what is derived here."""

    def __init__(self, values: Floats, smoother: Smoother) -> None:
        self.values = values
        self.smoother = smoother

    @cached_property
    def smoothed(self) -> Floats:
        """X K_G."""
        return self.smoother.balanced(self.values)(self.values)

    @cached_property
    def network_source(self) -> Source:
        return self._source(self.smoother)

    @cached_property
    def plain_source(self) -> Source:
        return self._source(Smoother(self.smoother.nodes, outside=self.smoother.outside))

    def _source(self, smoother: Smoother) -> Source:
        return make_source(self.values, smoother, primal=prefers_primal(*self.values.shape))


@dataclass(frozen=True)
class Evidence:
    """Some rows of a subset, and their `y`, of the kind that `outcome` says.

    `depth` is the number of genes that a stepwise selector must rank, and `C` the SVMs' cost.
    """

    subset: Subset
    rows: Ints
    y: np.ndarray
    depth: int
    C: float
    outcome: Outcome = ZERO_OR_ONE

    @cached_property
    def values(self) -> Floats:
        return self._own_rows(self.subset.values)

    @cached_property
    def smoothed(self) -> Floats:
        return self._own_rows(self.subset.smoothed)

    @cached_property
    def own_statistic(self) -> Floats:
        return np.asarray(self.outcome.gene_statistic(self.values, self.y)[0])

    @cached_property
    def smoothed_statistic(self) -> Floats:
        return np.asarray(self.outcome.gene_statistic(self.smoothed, self.y)[0])

    def _own_rows(self, values: Floats) -> Floats:
        return values if np.array_equal(self.rows, np.arange(len(values))) else values[self.rows]
