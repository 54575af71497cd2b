"""Transformers that turn sequences and graphs into counts of named features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from netsvm.arrays import Floats
from netsvm.data.features import MOST_BYTES, Counts, LabelledGraph, count_kmers, count_subtrees
from netsvm.errors import NetsvmError


class _FeatureCounter(TransformerMixin, BaseEstimator, ABC):
    """Learns which features occur, and gives a column for each."""

    unit_length: bool
    sparse_output: bool

    @abstractmethod
    def _count(self, samples: Mapping[int, Any]) -> Counts: ...

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Learn the features that these samples have."""
        self._learn(self._count(_numbered(X)))
        return self

    def transform(self, X: Iterable[Any]) -> sparse.csr_array | Floats:
        """Give the counts, of shape (samples, features). Features unseen in `fit` are left out."""
        check_is_fitted(self)
        return self._known_columns(self._count(_numbered(X)))

    def fit_transform(self, X: Iterable[Any], y: object = None) -> sparse.csr_array | Floats:
        """Do `fit` and `transform`, counting only once."""
        counts = self._count(_numbered(X))
        self._learn(counts)
        return self._known_columns(counts)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Give the features' names, in the order of the columns."""
        check_is_fitted(self)
        return self.features_.copy()

    def _learn(self, counts: Counts) -> None:
        self.features_ = np.array(counts.features, dtype=object)

    def _known_columns(self, counts: Counts) -> sparse.csr_array | Floats:
        # Unseen features count towards the length, so that inner products are the kernel's.
        found = sparse.coo_array(normalize(counts.matrix) if self.unit_length else counts.matrix)
        columns = pd.Index(self.features_).get_indexer(counts.features).astype(np.int32)[found.col]
        known = columns >= 0
        shape = found.shape[0], len(self.features_)
        matrix = sparse.csr_array((found.data[known], (found.row[known], columns[known])), shape)
        if self.sparse_output:
            return matrix
        if 8 * shape[0] * shape[1] > MOST_BYTES:
            raise NetsvmError(
                f"A table of {shape[1]:,} features in {shape[0]:,} samples would not fit in "
                "memory. Count fewer features, or set sparse_output=True."
            )
        return matrix.toarray()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class Spectrum(_FeatureCounter):
    """Count each sequence's k-mers, its runs of k letters. X Xᵀ is the spectrum kernel.

    Letter case and gaps are ignored. In DNA and RNA, U is T, and a k-mer with an uncertain base
    such as N is not counted; nor is one with X or * in a protein.

    Parameters
    ----------
    k : int
        The length of a run.
    reverse_complement : bool
        Count a k-mer and its reverse complement as one, under the name that sorts first.
    unit_length : bool
        Scale each sequence's counts to length 1, which gives the normalised kernel.
    sparse_output : bool
        Give a sparse matrix, which saves memory. netsvm's own estimators need a dense one.

    Examples
    --------
    >>> spectrum = Spectrum(2).fit(["GATA", "TATA"])
    >>> spectrum.get_feature_names_out().tolist(), spectrum.transform(["ATAT"]).tolist()
    (['AT', 'GA', 'TA'], [[2.0, 0.0, 1.0]])
    """

    def __init__(
        self,
        k: int = 3,
        reverse_complement: bool = False,
        *,
        unit_length: bool = False,
        sparse_output: bool = False,
    ) -> None:
        self.k = k
        self.reverse_complement = reverse_complement
        self.unit_length = unit_length
        self.sparse_output = sparse_output

    def _count(self, samples: Mapping[int, Any]) -> Counts:
        for position, sample in samples.items():
            if not isinstance(sample, str):
                raise NetsvmError(f"Spectrum takes strings, and sample {position} is {sample!r}.")
        return count_kmers(samples, self.k, self.reverse_complement)


class Subtrees(_FeatureCounter):
    """Count each networkx graph's subtrees. X Xᵀ is the Weisfeiler-Lehman subtree kernel.

    In each round, a node's label becomes that of itself together with its neighbours. The labels
    of all rounds are counted. In a directed graph, such as a rooted tree, a node's neighbours are
    those that it points to. Edges' attributes play no part.

    Parameters
    ----------
    rounds : int
        How many steps a subtree reaches. 0 counts the nodes' own labels.
    node_label : str or None
        The node attribute with the labels. With None, only the graphs' shapes count.
    unit_length : bool
        Scale each graph's counts to length 1, which gives the normalised kernel.
    sparse_output : bool
        Give a sparse matrix, which saves memory. netsvm's own estimators need a dense one.
    """

    def __init__(
        self,
        rounds: int = 3,
        node_label: str | None = "label",
        *,
        unit_length: bool = False,
        sparse_output: bool = False,
    ) -> None:
        self.rounds = rounds
        self.node_label = node_label
        self.unit_length = unit_length
        self.sparse_output = sparse_output

    def _count(self, samples: Mapping[int, Any]) -> Counts:
        graphs = {}
        for position, sample in samples.items():
            if not hasattr(sample, "adj"):
                raise NetsvmError(
                    f"Subtrees takes networkx graphs, and sample {position} is {sample!r}."
                )
            graphs[position] = LabelledGraph.from_networkx(sample, self.node_label, position)
        return count_subtrees(graphs, self.rounds)


def _numbered(X: Any) -> dict[int, Any]:
    """Number the samples of a list, or of a table with one column."""
    if len(getattr(X, "shape", ())) == 2 and X.shape[1] == 1:
        X = np.asarray(X, dtype=object)[:, 0]
    if isinstance(X, str | Mapping | pd.DataFrame) or hasattr(X, "adj"):
        raise NetsvmError(f"Give a list with one item for each sample, not a {type(X).__name__}.")
    samples = dict(enumerate(X))
    if not samples:
        raise NetsvmError("The list of samples is empty.")
    return samples
