"""Counts of named features: a sequence's k-mers, and a graph's subtrees.

The inner product of two samples' counts is the spectrum kernel (Leslie, Eskin and Noble 2002), or
the Weisfeiler-Lehman subtree kernel (Shervashidze et al. 2011).
"""

import hashlib
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from netsvm.errors import NetsvmError, examples

MOST_BYTES = 4_000_000_000
_BYTES_PER_NAME = 150
_IUPAC_NUCLEOTIDES = frozenset("ACGTUNXRYSWKMBDHV")
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
NO_LABEL = "node"


class Counts(NamedTuple):
    """A sparse matrix of samples × features, with the features in sorted order."""

    matrix: sparse.csr_array
    features: list[str]


def tabulate(samples: Iterable[Mapping[str, int]]) -> Counts:
    """Stack the samples' counts.

    >>> counts = tabulate([{"b": 2}, {"a": 1, "b": 1}])
    >>> counts.features, counts.matrix.toarray().tolist()
    (['a', 'b'], [[0.0, 2.0], [1.0, 1.0]])
    """
    positions: dict[str, int] = {}
    columns = [np.empty(0, dtype=np.int32)]
    values = [np.empty(0)]
    for counts in samples:
        numbers = (positions.setdefault(name, len(positions)) for name in counts)
        columns.append(np.fromiter(numbers, dtype=np.int32))
        values.append(np.fromiter(counts.values(), dtype=float))
    starts = np.cumsum([len(row) for row in values], dtype=np.int32)
    shape = len(starts) - 1, len(positions)
    matrix = sparse.csr_array((np.concatenate(values), np.concatenate(columns), starts), shape)
    features = sorted(positions)
    return Counts(matrix[:, [positions[name] for name in features]].sorted_indices(), features)


def count_kmers(sequences: Mapping[Any, str], k: int, reverse_complement: bool = False) -> Counts:
    """Count each named sequence's runs of k letters, in upper case and without gaps."""
    _require_whole("k", k, least=1)
    letters = {name: re.sub(r"[\s.-]", "", text).upper() for name, text in sequences.items()}
    _require_room(list(letters.values()), k)
    is_nucleic = _is_nucleic(Counter(chain.from_iterable(letters.values())))
    if reverse_complement and not is_nucleic:
        raise NetsvmError("The sequences are not DNA or RNA, so they have no complement.")
    counts = tabulate(_kmers(text, k, is_nucleic, reverse_complement) for text in letters.values())
    empty = [name for name, row in zip(letters, _sizes(counts), strict=True) if not row]
    if empty:
        raise NetsvmError(
            f"The sequences {examples(empty)} have no run of k = {k} known letters, and so no "
            "feature. Remove them, or lower `k`."
        )
    return counts


def _require_room(sequences: list[str], k: int) -> None:
    alphabet = len(set().union(*sequences))
    possible = alphabet ** min(k, 64)
    names = min(possible, sum(max(len(text) - k + 1, 0) for text in sequences))
    if names * (k + _BYTES_PER_NAME) > MOST_BYTES:
        raise NetsvmError(
            f"With k = {k} these sequences may have {names:,} different k-mers, which would not "
            "fit in memory. Lower `k`."
        )


def _kmers(text: str, k: int, is_nucleic: bool, reverse_complement: bool) -> Counter[str]:
    text = text.replace("U", "T") if is_nucleic else text
    runs = re.split(r"[^ACGT]+" if is_nucleic else r"[X*]+", text)
    words = (run[start : start + k] for run in runs for start in range(len(run) - k + 1))
    if reverse_complement:
        return Counter(min(word, word.translate(_COMPLEMENT)[::-1]) for word in words)
    return Counter(words)


def _is_nucleic(letters: Counter[str]) -> bool:
    """Most codes for an uncertain base are amino acids too, so plain bases must prevail."""
    plain = sum(letters[base] for base in "ACGTUNX")
    return _IUPAC_NUCLEOTIDES.issuperset(letters) and plain >= 0.8 * letters.total()


class LabelledGraph(NamedTuple):
    """Each node's label, and its neighbours: in a directed graph, the nodes that it points to."""

    labels: Mapping[Hashable, str]
    neighbours: Mapping[Hashable, Iterable[Hashable]]

    @classmethod
    def from_networkx(cls, graph: Any, node_label: str | None, name: object) -> "LabelledGraph":
        """Take the labels from a node attribute. Without one, all nodes are alike."""
        if node_label is None:
            return cls(dict.fromkeys(graph, NO_LABEL), graph.adj)
        labels = dict(graph.nodes(data=node_label))
        unlabelled = [node for node, label in labels.items() if label is None]
        if unlabelled:
            known = sorted({key for _, data in graph.nodes(data=True) for key in data})
            raise NetsvmError(
                f"The nodes {examples(unlabelled, 3)} of graph {name!r} have no {node_label!r}. "
                f"Set `node_label` to one of their attributes ({examples(known) or 'none'}), or "
                "to none to compare shapes alone."
            )
        return cls({node: str(label) for node, label in labels.items()}, graph.adj)


def count_subtrees(graphs: Mapping[Any, LabelledGraph], rounds: int) -> Counts:
    """Count what each node of a named graph sees within 0, 1, ... `rounds` steps."""
    _require_whole("rounds", rounds, least=0)
    empty = [name for name, graph in graphs.items() if not graph.labels]
    if empty:
        raise NetsvmError(
            f"The graphs {examples(empty)} have no node, and so no feature. Remove them."
        )
    return tabulate(_subtrees(graph, rounds) for graph in graphs.values())


def _subtrees(graph: LabelledGraph, rounds: int) -> Counter[str]:
    """Name a subtree by its depth, its root's label and a digest of what lies below the root.

    Saved models hold these names. networkx has such digests, but changes them between versions.
    """
    names = {node: f"depth 0 {label}" for node, label in graph.labels.items()}
    counts = Counter(names.values())
    for depth in range(1, rounds + 1):
        below = {node: sorted(names[other] for other in graph.neighbours[node]) for node in names}
        names = {
            node: f"depth {depth} {label} {_digest([names[node], *below[node]])}"
            for node, label in graph.labels.items()
        }
        counts.update(names.values())
    return counts


def _digest(names: Sequence[str]) -> str:
    return hashlib.blake2b("\0".join(names).encode(), digest_size=8).hexdigest()


def _sizes(counts: Counts) -> np.ndarray:
    return np.diff(counts.matrix.indptr)


def _require_whole(option: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise NetsvmError(f"`{option}` must be a whole number of at least {least}, not {value!r}.")
