"""The spectrum and subtree kernels, against counts that are made another way."""

from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from netsvm import NetsvmError, NetworkSVC, Spectrum, Subtrees
from netsvm.data import features


def sequences(alphabet, count=8):
    rng = np.random.default_rng(0)
    return ["".join(rng.choice(list(alphabet), rng.integers(10, 40))) for _ in range(count)]


def gram(transformer, samples):
    counts = transformer.fit_transform(samples)
    return counts @ counts.T


def equal_windows(first, second, k):
    starts = product(range(len(first) - k + 1), range(len(second) - k + 1))
    return sum(first[i : i + k] == second[j : j + k] for i, j in starts)


def graphs():
    rng = np.random.default_rng(0)
    found = [nx.gnp_random_graph(7, 0.3, seed) for seed in range(4)]
    found += [nx.random_labeled_tree(6, seed=seed) for seed in range(4)]
    for graph in found:
        nx.set_node_attributes(graph, {node: rng.choice(["C", "N"]) for node in graph}, "label")
    return found


@pytest.mark.parametrize(("alphabet", "k"), [("ACGT", 1), ("ACGT", 3), ("LMEPQ", 2)])
def test_the_spectrum_kernel_counts_pairs_of_equal_windows(alphabet, k):
    texts = sequences(alphabet)
    assert_allclose(
        gram(Spectrum(k), texts), [[equal_windows(a, b, k) for b in texts] for a in texts]
    )


def test_reverse_complements():
    texts = sequences("ACGT")
    other = {text: "".join("TGCA"["ACGT".index(base)] for base in text[::-1]) for text in texts}
    # No k-mer of odd length is its own reverse complement.
    expected = [
        [equal_windows(a, b, 3) + equal_windows(a, other[b], 3) for b in texts] for a in texts
    ]
    assert_allclose(gram(Spectrum(3, reverse_complement=True), texts), expected)


@pytest.mark.parametrize("rounds", [1, 3])
def test_subtrees_agree_with_the_hashes_of_networkx(rounds):
    counts = []
    for graph in graphs():
        hashes = nx.weisfeiler_lehman_subgraph_hashes(
            graph, node_attr="label", iterations=rounds, include_initial_labels=True
        )
        counts.append(Counter(item for chain in hashes.values() for item in enumerate(chain)))
    expected = [[sum(a[key] * b[key] for key in a) for b in counts] for a in counts]
    assert_allclose(gram(Subtrees(rounds), graphs()), expected)


def test_a_rooted_tree_is_read_from_its_root_down():
    fork = nx.DiGraph([(0, 1), (0, 2)])
    chain = nx.DiGraph([(1, 0), (0, 2)])
    # Depth 0: three nodes each. Depth 1: two leaves and a fork; a leaf and two links.
    assert_allclose(gram(Subtrees(1, None), [fork, chain]), [[14, 11], [11, 14]])


def test_the_names_in_saved_models_stay():
    names = Subtrees(1, None).fit([nx.path_graph(2)]).get_feature_names_out()
    assert list(names) == ["depth 0 node", "depth 1 node a2c8295a43b67c1a"]


@pytest.mark.parametrize(
    ("transformer", "samples"), [(Spectrum(3), sequences("ACGT")), (Subtrees(2), graphs())]
)
def test_new_samples_get_the_normalised_kernel(transformer, samples):
    whole = gram(transformer, samples)
    lengths = np.sqrt(whole.diagonal())
    old = transformer.set_params(unit_length=True, sparse_output=True).fit_transform(samples[:3])
    new = transformer.transform(samples[3:])
    assert_allclose((new @ old.T).toarray(), (whole / np.outer(lengths, lengths))[3:, :3])


@pytest.mark.parametrize("classifier", [SVC(kernel="linear"), NetworkSVC()])
def test_tuning_finds_the_length_of_a_motif(classifier):
    texts = [text + ("ACAC" if i % 2 else "AACC") * 5 for i, text in enumerate(sequences("GT", 20))]
    pipeline = make_pipeline(Spectrum(unit_length=True), classifier)
    search = GridSearchCV(pipeline, {"spectrum__k": [1, 3]}, cv=2, error_score="raise")
    search.fit(texts, np.arange(20) % 2)
    assert (search.best_params_, search.best_score_) == ({"spectrum__k": 3}, 1)


def test_a_table_keeps_its_names():
    spectrum = Spectrum(2).set_output(transform="pandas")
    table = spectrum.fit_transform(pd.DataFrame({"sequence": ["AAA", "AC"]}, index=["x", "y"]))
    assert table.to_dict() == {"AA": {"x": 2, "y": 0}, "AC": {"x": 0, "y": 1}}


@pytest.mark.parametrize(
    ("transformer", "samples", "message"),
    [
        (Spectrum(0), ["AC"], "`k` must be a whole number"),
        (Spectrum(2), "ACGT", "not a str"),
        (Spectrum(2), ["AC", None], "sample 1 is None"),
        (Spectrum(9), sequences("ACGT"), "would not fit in memory"),
        (Subtrees(), [nx.Graph()], "no node"),
        (Subtrees(), [nx.path_graph(2)], "have no 'label'"),
    ],
)
def test_refusals(monkeypatch, transformer, samples, message):
    monkeypatch.setattr(features, "MOST_BYTES", 10_000)
    with pytest.raises(NetsvmError, match=message):
        transformer.fit(samples)
