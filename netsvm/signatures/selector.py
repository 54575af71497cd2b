"""The selectors as a step of a scikit-learn Pipeline."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from netsvm.arrays import Mask
from netsvm.errors import NetsvmError
from netsvm.estimators.base import NetworkEstimator, Rule, check_order, one_of
from netsvm.estimators.cox import follow_up_array, is_follow_up
from netsvm.graph.kernels import GraphKernel
from netsvm.graph.network import GeneNetwork
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.follow_up import FollowUp
from netsvm.parameters import COUNT, POSITIVE, Parameter
from netsvm.signatures.ensembles import ENSEMBLES, Rankings
from netsvm.signatures.evidence import ZERO_OR_ONE, Evidence, Subset
from netsvm.signatures.selectors import SELECTORS


class GeneSelector(SelectorMixin, NetworkEstimator):
    """Keep the genes that best predict two classes or follow-up. It scales nothing.

    Parameters
    ----------
    selector : str
        One of "random", "ttest", "wilcoxon", "entropy", "bhattacharyya", "rfe", "gfs", "lasso",
        "elastic_net", "svm", "network_ttest", "network_svm" or "network_svm_raw" for classes;
        "cox_score" or "network_cox_score" for follow-up; "network_blend", "loading" or
        "network_loading" for both.
    size : int
        The number of genes. "gfs", "lasso" and "elastic_net" may reach fewer.
    ensemble : "single", "mean", "exponential" or "frequency"
        How to join the rankings of the resamples; "single" does not resample.
    bootstraps : int
        The number of resamples.
    network : GeneNetwork, optional
        With one, only its genes are candidates.
    graph_kernel : graph kernel, its name, or None
        K_G, for the selectors that use the network.
    C : float
        The cost in the selectors that fit a model, for a Gram matrix scaled to mean diagonal 1.
    genes : list of str, optional
        The gene of each column, for an X without names.
    random_state : int, RandomState or None
        Fixes the bootstraps and the order of tied genes.

    Attributes
    ----------
    signature_ : array
        The chosen columns, best first.
    """

    selector: str
    size: int
    ensemble: str
    bootstraps: int
    C: float
    random_state: Any
    _own_rules: ClassVar = {"size": COUNT, "bootstraps": COUNT, "C": POSITIVE}

    def __init__(
        self,
        selector: str = "ttest",
        size: int = 100,
        *,
        ensemble: str = "single",
        bootstraps: int = 20,
        network: GeneNetwork | None = None,
        graph_kernel: GraphKernel | str | None = "regularized",
        C: float = 0.1,
        genes: Sequence[str] | None = None,
        random_state: Any = 0,
    ) -> None:
        self._store(locals())

    def _rules(self) -> Mapping[str, Rule | Parameter]:
        names = {"selector": one_of(*SELECTORS), "ensemble": one_of("single", *ENSEMBLES)}
        return {**super()._rules(), **names}

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose among the columns of X, by two classes or, as for `NetworkCox`, follow-up."""
        self._check_parameters()
        selector = SELECTORS[self.selector]
        if selector.twins and self.network is None:
            raise NetsvmError(f"The selector {self.selector} needs a network.")
        takes_classes = ZERO_OR_ONE.viewed_as(selector.serves)
        if FollowUp in selector.serves and (is_follow_up(y) or not takes_classes):
            check_order(X, y)
            values = self._fit_input(X)
            outcome: Outcome = FollowUp()
            target = follow_up_array(y, len(values))
        else:
            values, labels = self._fit_input(X, y)
            outcome = ZERO_OR_ONE
            target = _two_classes(labels)
        smoother = self._smoother()
        candidates = np.flatnonzero(smoother.nodes >= 0)
        subset = Subset(values[:, candidates], smoother.take(candidates))
        data = Evidence(subset, np.arange(len(target)), target, self.size, self.C, outcome)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        rankings = Rankings(self.selector, data, seed, self.bootstraps)
        self.signature_ = candidates[rankings.signature(self.size, self.ensemble)]
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.signature_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


def _two_classes(labels: np.ndarray) -> np.ndarray:
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) != 2:
        raise NetsvmError(
            f"Only binary classification is supported, and y has {len(classes)} class(es)."
        )
    return np.asarray(codes)
