"""Gene names and sample order where scikit-learn would lose them, and saving a Pipeline."""

import warnings

import numpy as np
import pandas as pd
import polars
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_selection import RFE
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

import netsvm
from netsvm import GeneSelector, NetsvmError, NetsvmWarning, NetworkSVC, load_model, save_model
from netsvm.learning.solvers import smo
from tests.reference import random_expression, random_network

NETWORK = random_network(0)
X = 5 + 3 * random_expression(NETWORK, 0, samples=60, unmeasured=0)
NUMBER = X.iloc[:, :4].sum(axis=1)
Y = NUMBER.quantile(0.67) < NUMBER
FOLLOW_UP = pd.DataFrame({"time": np.exp(-NUMBER / 9), "event": np.arange(60) % 4 > 0})


@pytest.mark.parametrize(
    "wrap",
    [
        lambda svm: make_pipeline(StandardScaler(), svm),
        lambda svm: BaggingClassifier(svm, 2, random_state=0),
    ],
    ids=["pipeline", "bagging"],
)
def test_lost_names_get_a_warning_unless_they_are_given(wrap):
    with pytest.warns(NetsvmWarning, match="no gene names"):
        wrap(NetworkSVC(NETWORK)).fit(X, Y)
    with pytest.warns(NetsvmWarning, match="no gene names"):
        right = wrap(NetworkSVC(NETWORK)).fit(X[NETWORK.genes], Y)
    with warnings.catch_warnings():
        warnings.simplefilter("error", NetsvmWarning)
        named = wrap(NetworkSVC(NETWORK, genes=X.columns)).fit(X, Y)
    assert_allclose(
        named.decision_function(X), right.decision_function(X[NETWORK.genes]), atol=1e-3
    )


@pytest.mark.filterwarnings("ignore::netsvm.NetsvmWarning")
@pytest.mark.parametrize("genes", [None, X.columns])
def test_rfe_without_names_is_pointed_to_the_selector(genes):
    with pytest.raises(NetsvmError, match=r"RFE.*GeneSelector"):
        RFE(NetworkSVC(NETWORK, genes=genes), n_features_to_select=3).fit(X.to_numpy(), Y)


def test_a_polars_frame_is_matched_by_name():
    frame = polars.DataFrame(X.to_dict("list"))
    model, expected = NetworkSVC(NETWORK).fit(frame, Y), NetworkSVC(NETWORK).fit(X, Y)
    reversed_ = frame.select(frame.columns[::-1])
    assert_allclose(model.decision_function(reversed_), expected.decision_function(X))
    assert_allclose(model.model_.score_table(reversed_)["decision"], expected.decision_function(X))


@pytest.mark.parametrize(("model", "y"), [(NetworkSVC(), Y), (netsvm.NetworkRidge(), NUMBER)])
def test_another_order_is_refused_in_a_frame_and_in_score(model, y):
    with pytest.raises(NetsvmError, match="different orders"):
        model.fit(X, y[::-1].to_frame())
    with pytest.raises(NetsvmError, match="different orders"):
        model.fit(X, y).score(X, y[::-1])


@pytest.mark.parametrize("kernel", ["laplace", "rbf", "poly"])
def test_the_default_gamma_does_not_depend_on_the_unit(kernel):
    small, large = (NetworkSVC(kernel=kernel).fit(unit * X, Y) for unit in (1e-3, 1e3))
    assert_allclose(small.decision_function(1e-3 * X), large.decision_function(1e3 * X), atol=1e-4)


def test_unscaled_data_are_refused_after_one_short_run(monkeypatch):
    limits, solve = [], smo.HingeDual.solve
    monkeypatch.setattr(smo.HingeDual, "solve", lambda *a: limits.append(a[-1]) or solve(*a))
    monkeypatch.setattr("netsvm.learning.solvers.libsvm.SVC", None)
    values = np.random.default_rng(0).normal(80_000, 20_000, (60, 3))
    with pytest.raises(NetsvmError, match="Standardise the expression"):
        NetworkSVC().fit(values, np.arange(60) % 2)
    assert limits == [200_000]


@pytest.mark.parametrize(
    ("steps", "y"),
    [
        ([StandardScaler(), GeneSelector(size=6), NetworkSVC(NETWORK, kernel="rbf")], Y),
        ([GeneSelector(size=9), RobustScaler(), netsvm.NetworkLogisticRegression(NETWORK)], Y),
        (
            [MinMaxScaler(), NetworkSVC(NETWORK, kernel="rbf", random_features=20)],
            np.arange(60) % 3,
        ),
        ([StandardScaler(), netsvm.NetworkCox(NETWORK, C=0.1, l1_ratio=0.9)], FOLLOW_UP),
    ],
    ids=range(4),
)
def test_a_saved_pipeline_takes_raw_values(steps, y, tmp_path):
    pipeline = make_pipeline(*steps).set_output(transform="pandas").fit(X, y)
    save_model(pipeline, tmp_path / "model.netsvm", patient_data=True)
    new = 5 + 3 * random_expression(NETWORK, 1, unmeasured=0)[X.columns]
    expected = getattr(pipeline, "decision_function", pipeline.predict)(new)
    assert_allclose(
        load_model(tmp_path / "model.netsvm").decision_function(new), expected, atol=1e-8
    )


@pytest.mark.filterwarnings("ignore::netsvm.NetsvmWarning")
@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([PCA(3), NetworkSVC()], "cannot hold the step PCA"),
        ([MinMaxScaler(), NetworkSVC(kernel="rbf")], "must be StandardScaler"),
        ([StandardScaler(), NetworkSVC(NETWORK)], "did not reach the estimator"),
    ],
)
def test_a_pipeline_that_a_file_cannot_hold_is_refused(steps, message, tmp_path):
    with pytest.raises(NetsvmError, match=message):
        save_model(make_pipeline(*steps).fit(X, Y), tmp_path / "model.netsvm")
