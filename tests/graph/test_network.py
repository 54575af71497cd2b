import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from netsvm import Diffusion, GeneNetwork, NetsvmError
from netsvm.graph.nulls import rewire, shuffled
from netsvm.graph.smoother import Smoother
from tests.reference import random_network


def test_direction_repeats_and_loops_are_dropped():
    network = GeneNetwork.from_edges("abbc", "bacc", [0.2, 0.7, 0.5, 9])
    assert network.edges().to_numpy().tolist() == [["a", "b", 0.7], ["b", "c", 0.5]]
    assert network.degree.tolist() == [1, 2, 1]


def test_round_trips_keep_weights_and_isolated_genes():
    network = random_network(1)
    for copy in (
        GeneNetwork.from_networkx(network.to_networkx()),
        pickle.loads(pickle.dumps(network)),
    ):
        assert list(copy.genes) == list(network.genes)
        assert_array_equal(copy.adjacency.toarray(), network.adjacency.toarray())


def test_laplacians_and_components_match_networkx():
    network = random_network(2)
    graph = network.to_networkx()
    assert_allclose(network.laplacian().toarray(), nx.laplacian_matrix(graph).toarray())
    assert_allclose(
        network.laplacian(True).toarray(), nx.normalized_laplacian_matrix(graph).toarray()
    )
    assert set(network.largest_component().genes) == max(nx.connected_components(graph), key=len)


@pytest.mark.parametrize("weight", [-0.1, np.nan, np.inf])
def test_a_bad_weight_is_named(weight):
    with pytest.raises(NetsvmError, match="b - c has"):
        GeneNetwork.from_edges("ab", "bc", [1, weight])


def test_rewiring_keeps_degrees_and_weights_but_not_edges():
    network = random_network(3, sizes=(200,))
    null = rewire(network, np.random.default_rng(0))
    assert_array_equal(null.degree, network.degree)
    assert_array_equal(np.sort(null.adjacency.data), np.sort(network.adjacency.data))
    assert (null.adjacency * network.adjacency).nnz < 0.1 * network.adjacency.nnz


def test_a_shuffle_moves_only_measured_genes_and_needs_no_new_solve():
    network, nodes = random_network(4), np.array([3, -1, 8, 0, 15, 21, -1, 5])
    smoother = Smoother(nodes, network, Diffusion(), outside=0.5).densified()
    (null,) = shuffled([smoother], np.random.default_rng(1))
    assert sorted(null.nodes) == sorted(nodes)
    assert list(null.nodes) != list(nodes)
    assert_array_equal(null.nodes < 0, nodes < 0)
    assert_allclose(null(np.eye(8)), replace(null, dense=None)(np.eye(8)), atol=1e-9)


def test_names_decide_and_a_gap_is_no_name():
    frame = pd.DataFrame([[0, 1, 0], [1, 0, 0], [0, 0, 0]], list("CBA"), list("CBA"))
    assert GeneNetwork("ABC", frame).edges().to_numpy().tolist() == [["B", "C", 1.0]]
    assert list(GeneNetwork.from_edges([1, 2], [2.0, 3.0]).genes) == ["1", "2", "3"]
    with pytest.raises(NetsvmError, match="name is missing"):
        GeneNetwork.from_edges(["a", "b"], ["b", np.nan])
