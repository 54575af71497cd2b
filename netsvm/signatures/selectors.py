"""The table of selectors."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netsvm.arrays import Floats, Ints, ratio
from netsvm.learning.gene_table import loadings
from netsvm.learning.learners import KernelLearner, given_weights
from netsvm.learning.losses.table import LOSSES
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
    twins : tuple of str
        For a selector that uses the network, the one that it becomes without, for each outcome.
    stops_at_depth : bool
        Whether it ranks only as many genes as are asked for.
    """

    merit: Callable[[Evidence], Floats]
    serves: tuple[type[Outcome], ...] = (TwoClasses,)
    twins: tuple[str, ...] = ()
    stops_at_depth: bool = False

    def suits(self, view: Outcome) -> bool:
        return isinstance(view, self.serves)


def _filter(statistic: Callable[[Floats, Ints], Floats]) -> Selector:
    return Selector(lambda data: np.abs(statistic(data.values, data.y)))


def _random(data: Evidence) -> Floats:
    """Tie all genes, since ties are broken at random."""
    return np.zeros(data.subset.values.shape[1])


def _own(data: Evidence) -> Floats:
    return np.abs(data.own_statistic)


def _smoothed(data: Evidence) -> Floats:
    return np.abs(data.smoothed_statistic)


def _blended(data: Evidence) -> Floats:
    """Add the signed statistics, so that a gene at odds with its neighbours loses."""
    return np.abs(data.own_statistic + data.smoothed_statistic)


def _svm_weights(source: Source, data: Evidence) -> Floats:
    return np.abs(stepwise.svm_weights(source, data.rows, data.y, data.C))


def _svm_scores(source: Source, data: Evidence) -> Floats:
    return ratio(_svm_weights(source, data), source.smoothed_spread)


def _loadings(source: Source, data: Evidence) -> Floats:
    """Fit the outcome's usual model, on the kernel scaled to variance 1."""
    learner = replace(KernelLearner.on(source), mixing=given_weights({}))
    kind: Any = LOSSES[data.outcome.default_estimator]
    (fit,) = learner.fit(data.rows, data.y, [kind(C=data.C)])
    return np.abs(loadings(data.values, fit.decisions()[data.rows])[0])


SELECTORS: dict[str, Selector] = {
    "random": Selector(_random, (TwoClasses, FollowUp)),
    "ttest": Selector(_own),
    "wilcoxon": _filter(gene_statistics.wilcoxon_z),
    "entropy": _filter(gene_statistics.relative_entropy),
    "bhattacharyya": _filter(gene_statistics.bhattacharyya),
    "rfe": Selector(stepwise.recursive_elimination),
    "gfs": Selector(stepwise.greedy_forward, stops_at_depth=True),
    "lasso": Selector(stepwise.lasso, stops_at_depth=True),
    "elastic_net": Selector(stepwise.elastic_net, stops_at_depth=True),
    "svm": Selector(lambda data: _svm_scores(data.subset.plain_source, data)),
    "cox_score": Selector(_own, (FollowUp,)),
    "loading": Selector(
        lambda data: _loadings(data.subset.plain_source, data), (TwoClasses, FollowUp)
    ),
    "network_loading": Selector(
        lambda data: _loadings(data.subset.network_source, data),
        (TwoClasses, FollowUp),
        twins=("loading",),
    ),
    "network_ttest": Selector(_smoothed, twins=("ttest",)),
    "network_svm": Selector(
        lambda data: _svm_scores(data.subset.network_source, data), twins=("svm",)
    ),
    "network_svm_raw": Selector(
        lambda data: _svm_weights(data.subset.network_source, data), twins=("svm",)
    ),
    "network_cox_score": Selector(_smoothed, (FollowUp,), twins=("cox_score",)),
    "network_blend": Selector(_blended, (TwoClasses, FollowUp), twins=("ttest", "cox_score")),
}


def without_network(name: str, view: Outcome) -> str:
    """Name the selector that this one is when nothing smooths."""
    twins = SELECTORS[name].twins
    served = view.viewed_as(SELECTORS[name].serves) or view
    return next((twin for twin in twins if SELECTORS[twin].suits(served)), name)


def require_served(name: str, outcome: Outcome) -> None:
    """Refuse a selector that no view of the outcome suits."""
    serves = SELECTORS[name].serves
    if outcome.viewed_as(serves) is None:
        needs = " or ".join(kind.kind for kind in serves)
        suited = [
            other for other, selector in SELECTORS.items() if outcome.viewed_as(selector.serves)
        ]
        hint = f" This one takes {', '.join(suited)}." if suited else ""
        raise ValueError(f"the selector {name} needs an outcome of {needs}.{hint}")
