"""Signatures from one ranking of the genes, or from the rankings of many bootstraps."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from netsvm.arrays import Floats, Ints, stream
from netsvm.learning.gene_table import ranks
from netsvm.signatures.evidence import Evidence
from netsvm.signatures.selectors import SELECTORS

ENSEMBLES: dict[str, Callable[[Floats, int], Floats]] = {
    "mean": lambda rank, size: -rank.mean(axis=0),
    "exponential": lambda rank, size: np.exp(-rank / size).mean(axis=0),
    "frequency": lambda rank, size: (rank <= size).mean(axis=0),
}
"""Merits from ranks of shape (bootstraps, genes). "single" ranks the samples themselves."""


class Rankings:
    """One selector's rankings of some samples, computed once for all ensembles and sizes.

    The bootstraps depend on the seed alone, so that selectors share them.
    """

    def __init__(self, selector: str, data: Evidence, seed: int, bootstraps: int = 0) -> None:
        self.selector = selector
        self.data = data
        self.seed = seed
        self.bootstraps = bootstraps

    def signature(self, size: int, ensemble: str = "single") -> Ints:
        """Give the best genes in order; fewer than `size` if the selector never reached more."""
        if ensemble == "single":
            return self._single[:size]
        rank, reached = self._resampled
        merit = np.where(reached, ENSEMBLES[ensemble](rank, size), np.nan)
        return self._best_first(merit, ensemble)[:size]

    def _best_first(self, merit: Floats, ensemble: str) -> Ints:
        order = np.argsort(ranks(merit, stream(self.seed, "ties", ensemble)))
        return order[: np.count_nonzero(~np.isnan(merit))]

    @cached_property
    def _single(self) -> Ints:
        return self._best_first(SELECTORS[self.selector].merit(self.data), "single")

    @cached_property
    def _resampled(self) -> tuple[Floats, Any]:
        rng, ties = stream(self.seed, "bootstraps"), stream(self.seed, "ties")
        classes = self.data.outcome.resampling_groups(self.data.y)
        merits = []
        for _ in range(self.bootstraps):
            drawn = np.concatenate([rng.choice(members, len(members)) for members in classes])
            sample = replace(self.data, rows=self.data.rows[drawn], y=self.data.y[drawn])
            merits.append(SELECTORS[self.selector].merit(sample))
        return np.array([ranks(merit, ties) for merit in merits]), ~np.isnan(merits).all(axis=0)
