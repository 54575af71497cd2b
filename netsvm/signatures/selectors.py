"""The table of selectors. Each gives a merit for each gene, the larger the better."""

from collections.abc import Callable

import numpy as np

from netsvm.arrays import Floats, Ints, ratio
from netsvm.learning.sources import Space
from netsvm.signatures import filters, stepwise
from netsvm.signatures.evidence import Evidence

Selector = Callable[[Evidence], Floats]


def _filter(statistic: Callable[[Floats, Ints], Floats]) -> Selector:
    return lambda data: np.abs(statistic(data.values, data.y))


def _random(data: Evidence) -> Floats:
    """Tie all genes, since ties are broken at random."""
    return np.zeros(data.subset.values.shape[1])


def _network_ttest(data: Evidence) -> Floats:
    return np.abs(filters.welch_t(data.subset.network_space.smoothed[data.rows], data.y))


def _svm_weights(space: Space, data: Evidence) -> Floats:
    matrix = space.restricted(data.rows)
    coef = stepwise.svm_coefficients(matrix, data.y, data.C, space.variance, space.primal)
    return np.abs(space.weights(space.extended(coef, data.rows))[0])


def _svm_scores(space: Space, data: Evidence) -> Floats:
    return ratio(_svm_weights(space, data), space.smoothed_spread)


SELECTORS: dict[str, Selector] = {
    "random": _random,
    "ttest": _filter(filters.welch_t),
    "wilcoxon": _filter(filters.wilcoxon_z),
    "entropy": _filter(filters.relative_entropy),
    "bhattacharyya": _filter(filters.bhattacharyya),
    "rfe": stepwise.recursive_elimination,
    "gfs": stepwise.greedy_forward,
    "lasso": stepwise.lasso,
    "elastic_net": stepwise.elastic_net,
    "svm": lambda data: _svm_scores(data.subset.plain_space, data),
    "network_ttest": _network_ttest,
    "network_svm": lambda data: _svm_scores(data.subset.network_space, data),
    "network_svm_raw": lambda data: _svm_weights(data.subset.network_space, data),
}
