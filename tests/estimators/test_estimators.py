import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, OneClassSVM
from sklearn.utils.estimator_checks import parametrize_with_checks

import netsvm
from netsvm import NetsvmError, NetworkSVC
from netsvm.graph.smoother import Smoother
from netsvm.learning import sources
from netsvm.learning.sample_kernels import Gaussian
from tests.reference import KERNELS, dense_kernel, padded, random_expression, random_network

NETWORK = random_network(0)
X = random_expression(NETWORK, 0, samples=60)
NEW = random_expression(NETWORK, 0, samples=70).iloc[60:]
NUMBER = X.iloc[:, :4].sum(axis=1).to_numpy()
Y = np.where(NUMBER > 0.5, "poor", "good")
THREE = np.digitize(NUMBER, [-1, 1])


@parametrize_with_checks(
    [
        NetworkSVC(),
        NetworkSVC(kernel="rbf"),
        netsvm.NetworkLogisticRegression(),
        netsvm.NetworkSVR(),
        netsvm.NetworkRidge(),
        netsvm.NetworkSVDD(),
        netsvm.NetworkTransformer(),
        netsvm.GeneSelector(size=2),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def laplace(a, b):
    return np.exp(-0.2 * cdist(a, b))


def minimum(a, b):
    return np.minimum(a[:, None], b).sum(axis=2)


@pytest.mark.parametrize(
    ("ours", "theirs", "y"),
    [
        (NetworkSVC(C=0.3), SVC(kernel="linear", C=0.3, tol=1e-7), Y),
        (
            NetworkSVC(C=0.01, class_weight={"poor": 3}),
            SVC(kernel="linear", C=0.01, class_weight={"poor": 3}, tol=1e-7),
            Y,
        ),
        (NetworkSVC(kernel="rbf", gamma=0.1), SVC(gamma=0.1, tol=1e-7), Y),
        (NetworkSVC(kernel="rbf"), SVC(gamma=1 / X.var(ddof=0).sum(), tol=1e-7), Y),
        (
            NetworkSVC(kernel="poly", gamma=0.01, degree=2, coef0=1),
            SVC(kernel="poly", gamma=0.01, degree=2, coef0=1, tol=1e-7),
            Y,
        ),
        (NetworkSVC(kernel="laplace", gamma=0.2), SVC(kernel=laplace, tol=1e-7), Y),
        (NetworkSVC(kernel="min"), SVC(kernel=minimum, tol=1e-7), Y),
        (
            NetworkSVC(C=0.1, class_weight="balanced"),
            OneVsRestClassifier(SVC(kernel="linear", C=0.1, class_weight="balanced", tol=1e-7)),
            THREE,
        ),
        (
            netsvm.NetworkLogisticRegression(),
            LogisticRegression(solver="newton-cholesky", tol=1e-10),
            Y,
        ),
        (
            netsvm.NetworkLogisticRegression(),
            LogisticRegression(solver="newton-cholesky", tol=1e-10),
            THREE,
        ),
        (netsvm.NetworkSVR(kernel="rbf", gamma=0.1), SVR(gamma=0.1, tol=1e-7), NUMBER),
        (netsvm.NetworkRidge(alpha=3), Ridge(alpha=3), NUMBER),
    ],
    ids=lambda value: "" if isinstance(value, np.ndarray) else type(value).__name__,
)
def test_without_a_network_it_is_scikit_learn(ours, theirs, y):
    train, new = X.to_numpy() + 5, NEW.to_numpy() + 5
    ours.fit(train, y), theirs.fit(train, y)
    for method in ("decision_function", "predict_proba"):
        if hasattr(ours, method):
            assert_allclose(getattr(ours, method)(new), getattr(theirs, method)(new), atol=2e-3)
    assert ours.predict(new).tolist() == pytest.approx(theirs.predict(new).tolist(), abs=1e-3)


def test_the_gaussian_sphere_is_the_one_class_svm():
    ours = netsvm.NetworkSVDD(kernel="rbf", gamma=0.05, nu=0.3).fit(X)
    theirs = OneClassSVM(gamma=0.05, nu=0.3, tol=1e-8).fit(X)
    expected = 2 * theirs.decision_function(NEW) / (0.3 * len(X))
    assert_allclose(ours.decision_function(NEW), expected, atol=1e-5)


@pytest.mark.parametrize("kernel", ["poly", "rbf", "laplace"])
def test_non_linear_kernels_act_on_the_feature_map(kernel):
    root = dense_kernel(KERNELS[2], NETWORK, 0.5)
    plain = NetworkSVC(kernel=kernel).fit(padded(NETWORK, X) @ root, Y)
    model = NetworkSVC(NETWORK, KERNELS[2], kernel=kernel).fit(X, Y)
    expected = plain.decision_function(padded(NETWORK, NEW) @ root)
    assert_allclose(model.decision_function(NEW), expected, atol=1e-4)


@pytest.mark.parametrize(
    "model",
    [
        *(NetworkSVC(NETWORK, KERNELS[1], kernel=name) for name in ("poly", "rbf")),
        NetworkSVC(NETWORK, KERNELS[1], kernel="laplace"),
        NetworkSVC(NETWORK, KERNELS[1], kernel="rbf", random_features=50),
        NetworkSVC(kernel="min"),
        *(netsvm.NetworkSVDD(NETWORK, KERNELS[1], kernel=name) for name in ("linear", "poly")),
    ],
    ids=lambda model: f"{type(model).__name__}-{model.kernel}",
)
def test_a_non_linear_gene_table_holds_mean_gradients(model):
    train = X + 5 * (model.kernel == "min")
    table = model.fit(train, Y).gene_weights()
    slopes = [
        (model.decision_function(train + step) - model.decision_function(train - step)).mean()
        / 2e-7
        for step in 1e-7 * np.eye(X.shape[1])
    ]
    assert_allclose(table["weight"], slopes, atol=1e-5)
    assert set(table["weight_type"]) == {"mean gradient"}
    assert not hasattr(model, "coef_")


def test_the_score_divides_by_the_smoothed_spread():
    model = NetworkSVC(NETWORK, KERNELS[0]).fit(X, Y)
    nodes = NETWORK.positions(X.columns)
    sd = (padded(NETWORK, X) @ dense_kernel(KERNELS[0], NETWORK))[:, nodes].std(axis=0)
    table = model.gene_weights()
    connected = NETWORK.degree[nodes] > 0
    assert_allclose(table["score"][connected], model.coef_[0, connected] / sd[connected], rtol=1e-6)
    assert table.loc[~connected, ["weight", "score"]].to_numpy().tolist() == [[0, 0]]
    assert_array_equal(table["degree"], NETWORK.degree[nodes])


def test_columns_are_matched_by_name():
    model = NetworkSVC(NETWORK, KERNELS[1]).fit(X, Y)
    assert_array_equal(model.decision_function(NEW.iloc[:, ::-1]), model.decision_function(NEW))
    with pytest.warns(netsvm.NetsvmWarning, match="no gene names"):
        bare = NetworkSVC(NETWORK, KERNELS[1]).fit(padded(NETWORK, X), Y)
    named = pd.DataFrame(padded(NETWORK, NEW), columns=NETWORK.genes).iloc[:, ::-1]
    assert_allclose(bare.decision_function(named), model.decision_function(NEW), atol=1e-4)
    with pytest.raises(ValueError, match=X.columns[0]):
        model.predict(NEW.iloc[:, 1:])


def test_genes_outside_the_network_are_left_out_or_get_an_average_share():
    wider = X.assign(stray=100 * NUMBER)
    with pytest.warns(netsvm.NetsvmWarning, match="'stray'"):
        assert NetworkSVC(NETWORK, KERNELS[2]).fit(wider, Y).coef_[0, -1] == 0
    assert NetworkSVC(NETWORK, KERNELS[2], keep_outside_genes=True).fit(wider, Y).coef_[0, -1] > 0
    nodes, centred = NETWORK.genes.get_indexer(wider.columns), (wider - wider.mean()).to_numpy()
    shares = (centred * Smoother(nodes, NETWORK, KERNELS[2], 1.0).balanced(centred)(centred)).sum(0)
    assert shares[-1] == pytest.approx(shares[:-1].mean())


def test_a_grid_search_tunes_the_graph_kernel_and_shares_the_network():
    model = NetworkSVC(NETWORK, netsvm.Diffusion())
    assert clone(model).network is NETWORK
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), model)
    search = GridSearchCV(pipeline, {"networksvc__graph_kernel__t": [30, 0.01]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"networksvc__graph_kernel__t": 0.01}


def test_random_features_approach_the_exact_kernel():
    smoother = Smoother(NETWORK.positions(X.columns), NETWORK, KERNELS[1])
    exact = sources.make_source(X.to_numpy(), smoother, Gaussian()).matrix
    errors = []
    for count in (100, 1600, 25600):
        source = sources.make_source(X.to_numpy(), smoother, Gaussian(), random_features=count)
        errors.append(np.abs(source.matrix @ source.matrix.T - exact).mean())
    assert errors[0] > 2.5 * errors[1] > 2.5**2 * errors[2]
    assert errors[2] < 0.01


def test_a_large_cohort_takes_the_primal_route(monkeypatch):
    exact = NetworkSVC(NETWORK, KERNELS[1], class_weight="balanced").fit(X, THREE)
    monkeypatch.setattr(sources, "LARGE_COHORT", 50)
    model = clone(exact).fit(X, THREE)
    assert not hasattr(model, "dual_coef_")
    assert_allclose(model.decision_function(NEW), exact.decision_function(NEW), atol=0.02)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"C": 0}, "C of NetworkSVC must be a number above 0"),
        ({"kernel": "laplacian"}, "kernel of NetworkSVC must be one of"),
        ({"kernel": "min"}, "Negative values"),
        ({"kernel": "min", "network": NETWORK}, "without a network"),
        ({"random_features": 10}, "needs kernel='rbf'"),
        ({"class_weight": {"bad": 2}}, "dict on the classes"),
        ({"network": NETWORK.to_networkx()}, "from_networkx"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(NetsvmError, match=message):
        NetworkSVC(**parameters).fit(X, Y)


def test_entrez_identifiers_are_names_without_a_network_too():
    numbered = X.set_axis([7157 + 3**k for k in range(X.shape[1])], axis=1)
    model, reversed_ = NetworkSVC().fit(numbered, Y), numbered.iloc[:, ::-1]
    assert_allclose(model.decision_function(reversed_), model.decision_function(numbered))
    assert_allclose(model.model_.decision_function(reversed_), model.decision_function(numbered))
    assert list(model.gene_weights().index) == list(map(str, numbered.columns))


def test_labels_in_another_order_than_the_samples_are_refused():
    with pytest.raises(NetsvmError, match="different orders"):
        NetworkSVC().fit(X, pd.Series(Y)[::-1])
