import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import netsvm
from netsvm import GeneNetwork, NetsvmError
from netsvm.errors import ConvergenceError
from netsvm.graph import solvers
from netsvm.graph.smoother import Smoother, dense_factors
from tests.reference import KERNELS, dense_kernel, padded, random_expression, random_network


def test_the_five_node_pseudoinverse():
    expected = [
        [0.88, -0.12, 0.08, -0.32, -0.52],
        [-0.12, 0.88, 0.08, -0.32, -0.52],
        [0.08, 0.08, 0.28, -0.12, -0.32],
        [-0.32, -0.32, -0.12, 0.48, 0.28],
        [-0.52, -0.52, -0.32, 0.28, 1.08],
    ]
    network = GeneNetwork.from_edges("1234", "3345")
    assert_allclose(netsvm.LaplacianPseudoinverse().matrix(network), expected, atol=1e-10)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_kernels_agree_with_a_dense_computation(kernel, seed):
    network = random_network(seed, sizes=(60, 9, 2, 1))
    X, Y = random_expression(network, seed), random_expression(network, seed + 9, samples=5)
    dense, left, right = dense_kernel(kernel, network), padded(network, X), padded(network, Y)
    nodes = network.positions(X.columns)
    assert_allclose(kernel.matrix(network), dense, atol=1e-8)
    assert_allclose(kernel.matrix(network, X.columns), dense[np.ix_(nodes, nodes)], atol=1e-8)
    assert_allclose(kernel.gram(network, X), left @ dense @ left.T, atol=1e-6)
    assert_allclose(kernel.gram(network, X, Y), left @ dense @ right.T, atol=1e-7)
    assert_allclose(kernel.gram(network, left), kernel.gram(network, X), atol=1e-9)
    mapped = netsvm.NetworkTransformer(network, kernel).fit_transform(X)
    assert_allclose(mapped, left @ dense_kernel(kernel, network, 0.5), atol=1e-7)


@pytest.mark.parametrize("room", [1, 2, 4])
@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("kind", [netsvm.Diffusion, netsvm.RegularizedLaplacian])
def test_the_blocks_of_a_grid_agree_with_a_dense_computation(kind, normalized, room, monkeypatch):
    network = random_network(room, sizes=(60, 9, 2, 1))
    nodes = np.random.default_rng(0).permutation(len(network))[:51]
    monkeypatch.setattr("netsvm.graph.smoother.SMALL_BLOCKS", room * len(nodes) ** 2)
    grid = [kind(value, normalized) for value in (1, 0.01, 20, 3)]
    factors = dense_factors([Smoother(np.append(nodes, -1), network, point) for point in grid])
    for kernel, factor in zip(grid, factors, strict=True):
        expected = dense_kernel(kernel, network)[np.ix_(nodes, nodes)]
        root = factor.times(np.eye(len(nodes)))
        assert_allclose(root @ root.T, expected, atol=1e-7)


@pytest.mark.parametrize(
    "kernel",
    [netsvm.LaplacianPseudoinverse(), netsvm.RegularizedLaplacian(1e-6), netsvm.Diffusion(300)],
    ids=repr,
)
@pytest.mark.parametrize("graph", [nx.path_graph(400), nx.barbell_graph(40, 30), nx.empty_graph(3)])
def test_ill_conditioned_graphs(kernel, graph):
    network = GeneNetwork.from_networkx(graph)
    X = np.vstack([np.random.default_rng(0).normal(size=(3, len(graph))), np.ones(len(graph))])
    expected = X @ dense_kernel(kernel, network) @ X.T
    assert_allclose(kernel.gram(network, X), expected, atol=1e-6 * np.abs(expected).max())
    root = X @ dense_kernel(kernel, network, 0.5)
    mapped = netsvm.NetworkTransformer(network, kernel).fit_transform(X)
    assert_allclose(mapped, root, atol=1e-6 * np.abs(root).max())


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_a_sample_does_not_depend_on_its_batch(kernel):
    network = random_network(0)
    X = random_expression(network, 0)
    fitted = netsvm.NetworkTransformer(network, kernel).fit(X)
    assert_array_equal(fitted.transform(X)[19], fitted.transform(X.iloc[[19]])[0])


@pytest.mark.parametrize("kernel", [netsvm.LaplacianPseudoinverse(), netsvm.Diffusion()], ids=repr)
def test_a_solver_that_stops_short_is_an_error(kernel, monkeypatch):
    monkeypatch.setattr(solvers, "MAX_STEPS", 3)
    network = random_network(0)
    with pytest.raises(ConvergenceError):
        kernel.matrix(network)
    with pytest.raises(ConvergenceError):
        kernel.gram(network, random_expression(network, 0))


@pytest.mark.parametrize("value", [0, -1, np.inf, np.nan, "1"])
def test_parameters_must_be_positive(value):
    with pytest.raises(NetsvmError, match="c of the regularized kernel must be a number above 0"):
        netsvm.RegularizedLaplacian(value).matrix(random_network(0))


def test_unusable_expression_is_refused():
    network, kernel = random_network(0), netsvm.Diffusion()
    with pytest.raises(NetsvmError, match="no genes in common"):
        kernel.gram(network, pd.DataFrame({"other": [1.0]}))
    with pytest.raises(NetsvmError, match="infinite"):
        kernel.gram(network, pd.DataFrame({"g1": [np.inf]}))
    with pytest.raises(NetsvmError, match="without gene names"):
        kernel.gram(network, np.ones((2, 3)))
    with pytest.warns(netsvm.NetsvmWarning, match="1 of 2 genes.*'other'"):
        kernel.gram(network, pd.DataFrame({"g1": [1.0], "other": [1.0]}))
