"""The table of selectors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from netsvm.arrays import Floats, Ints, ratio
from netsvm.learning.sources import Source
from netsvm.outcomes import gene_statistics
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.classes import TwoClasses
from netsvm.outcomes.follow_up import FollowUp
from netsvm.signatures import stepwise
from netsvm.signatures.evidence import Evidence


@dataclass(frozen=True)
class Selector:
    """A way to rank genes.

    Attributes
    ----------
    merit : function
        Gives a number for each gene, the larger the better; NaN for one that is never ranked.
    serves : tuple of type
        The outcomes that it can rank by.
    twin : str, optional
        For a selector that uses the network, the one that it becomes without.
    """

    merit: Callable[[Evidence], Floats]
    serves: tuple[type[Outcome], ...] = (TwoClasses,)
    twin: str | None = None


def _filter(statistic: Callable[[Floats, Ints], Floats]) -> Selector:
    return Selector(lambda data: np.abs(statistic(data.values, data.y)))


def _random(data: Evidence) -> Floats:
    """Tie all genes, since ties are broken at random."""
    return np.zeros(data.subset.values.shape[1])


def _own(data: Evidence) -> Floats:
    return np.abs(data.outcome.gene_statistic(data.values, data.y)[0])


def _smoothed(data: Evidence) -> Floats:
    return np.abs(data.outcome.gene_statistic(data.smoothed, data.y)[0])


def _svm_weights(source: Source, data: Evidence) -> Floats:
    return np.abs(stepwise.svm_weights(source, data.rows, data.y, data.C))


def _svm_scores(source: Source, data: Evidence) -> Floats:
    return ratio(_svm_weights(source, data), source.smoothed_spread)


SELECTORS: dict[str, Selector] = {
    "random": Selector(_random, (TwoClasses, FollowUp)),
    "ttest": Selector(_own),
    "wilcoxon": _filter(gene_statistics.wilcoxon_z),
    "entropy": _filter(gene_statistics.relative_entropy),
    "bhattacharyya": _filter(gene_statistics.bhattacharyya),
    "rfe": Selector(stepwise.recursive_elimination),
    "gfs": Selector(stepwise.greedy_forward),
    "lasso": Selector(stepwise.lasso),
    "elastic_net": Selector(stepwise.elastic_net),
    "svm": Selector(lambda data: _svm_scores(data.subset.plain_source, data)),
    "cox_score": Selector(_own, (FollowUp,)),
    "network_ttest": Selector(_smoothed, twin="ttest"),
    "network_svm": Selector(lambda data: _svm_scores(data.subset.network_source, data), twin="svm"),
    "network_svm_raw": Selector(
        lambda data: _svm_weights(data.subset.network_source, data), twin="svm"
    ),
    "network_cox_score": Selector(_smoothed, (FollowUp,), twin="cox_score"),
}
