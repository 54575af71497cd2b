"""Estimators and graph kernels of the user's own, objects in Python, and sweeps."""

import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import netsvm
from netsvm import Diffusion, NetsvmError, NetworkCox, NetworkSVC, NetworkTransformer
from netsvm.config.run import parse_config
from netsvm.learning.losses.outside import OfClasses
from netsvm.study.inputs import fetch_inputs
from netsvm.study.wiring import Wiring
from tests.graph.test_spectral import Heat, Walk
from tests.project import FOLLOW_UP, WORLD, one, small_config
from tests.workflow.commands import NETSVM, call, save

X, SHEET = WORLD.cohort("a", 120, signal=0.5)
CLASSES = {"column": "relapse", "positive": 1}
LOGISTIC = "sklearn.linear_model.LogisticRegression"
MODULE = """
    import netsvm
    from sklearn.naive_bayes import GaussianNB

    from helper import STEPS

    class Walk(netsvm.SpectralKernel):
        def __init__(self, steps=STEPS, normalized=True):
            self.steps, self.normalized = steps, normalized

        def spectrum(self, eigenvalues):
            return (1 - eigenvalues / 2) ** self.steps

    class Bayes(GaussianNB):
        def fit(self, X, y):
            return super().fit(X, y)
"""


class Survival(BaseEstimator):
    """A risk score in scikit-survival's convention: y has the event first, and then the time."""

    def fit(self, X, y):
        event, time = (y[name] for name in y.dtype.names)
        assert event.dtype == bool
        self.line_ = Ridge(300).fit(X, event / np.sqrt(time + 1))
        return self

    def predict(self, X):
        return self.line_.predict(X)


def run(models, outcome=CLASSES, X=X, sheet=SHEET, network=None, **settings):
    quick = {"validation": {"folds": 3, "repeats": 1}, "controls": {"shuffles": 0}} | settings
    return netsvm.evaluate(
        X, sheet, network, outcome=outcome, models=models, progress=False, **quick
    )


def folds_of(analysis, model):
    for _, rows in analysis.tables["predictions"].query("model == @model").groupby("fold"):
        yield X.index.difference(rows["sample"], sort=False), rows.set_index("sample")["decision"]


def test_out_of_fold_decisions_are_a_plain_loops_on_netsvms_scale():
    found = run({"m": {"estimator": LOGISTIC, "parameters": {"C": 0.05, "tol": 1e-10}}})
    for train, decisions in folds_of(found, "m"):
        plain = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, tol=1e-10))
        plain.fit(X.loc[train], SHEET["relapse"][train])
        expected = plain.decision_function(X.loc[decisions.index])
        gaps = decisions - expected / plain.decision_function(X.loc[train]).std()
        assert np.ptp(gaps) < 1e-5


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_that_saturate_keep_their_order(classes):
    many = pd.concat([X.add_suffix(f"-{copy}") for copy in range(10)], axis=1)
    y = pd.qcut(SHEET["years"], classes, labels=False)
    bayes = GaussianNB().fit(many, y)
    joint = bayes.predict_joint_log_proba(many)
    odds = joint[:, -1] - np.logaddexp.reduce(joint[:, :-1], axis=1)
    assert len(np.unique(bayes.predict_proba(many)[:, -1] - 0.5)) < len(X) / 2
    decisions = OfClasses().decide(bayes, many).reshape(len(X), -1)[:, -1]
    assert list(np.argsort((decisions - 0.5).round(10))) == list(np.argsort(odds))
    forest = RandomForestClassifier(20, random_state=0).fit(X, y)
    decisions = OfClasses().decide(forest, X).reshape(len(X), -1)[:, -1]
    assert list(decisions) == list(forest.predict_proba(X)[:, -1])


def test_a_regressor_on_a_graph_kernel_learns_from_the_smoothed_expression():
    kernel, outcome = Diffusion(1, normalized=True), {"column": "age", "continuous": True}
    models = {"m": {"estimator": Ridge(50), "graph_kernel": kernel}}
    found = run(models, outcome, network=WORLD.network, controls={"shuffles": 2})
    genes = list(found.model("m").genes)
    for train, decisions in folds_of(found, "m"):
        smooth = make_pipeline(StandardScaler(), NetworkTransformer(WORLD.network, kernel))
        values = smooth.set_output(transform="pandas").fit(X.loc[train, genes]).transform(X[genes])
        plain = Ridge(50).fit(values.loc[train, genes], SHEET["age"][train])
        assert list(decisions) == pytest.approx(plain.predict(values.loc[decisions.index, genes]))
    assert set(found.tables["comparisons"]["baseline"]) == {"m_no_network"}
    assert found.tables["control_draws"]["draw"].nunique() == 2


def test_a_tuned_pipeline_stays_at_chance_on_permuted_outcomes():
    pipeline = make_pipeline(SelectKBest(), LogisticRegression())
    models = {"m": {"estimator": pipeline, "parameters": {"selectkbest__k": [3, 20]}}}
    aucs = []
    for seed in range(4):
        sheet = SHEET.sample(frac=1, random_state=seed).set_axis(SHEET.index)
        aucs.append(one(run(models, sheet=sheet).tables["performance"], "estimate", metric="auc"))
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.07)


def test_a_survival_estimator_gets_every_table_that_needs_only_decisions(tmp_path):
    other, sheet = WORLD.cohort("b", 150, signal=0.5)
    models = {"m": {"estimator": Survival(), "covariates": "age"}, "cox": NetworkCox(C=0.3)}
    found = run(
        models,
        FOLLOW_UP,
        {"a": X, "b": other.iloc[:, 20:]},
        {"a": SHEET, "b": sheet},
        WORLD.network,
        cohorts={"b": {"role": "test"}},
        compare_with="cox",
    )
    for name in ("contrasts", "survival", "calibration", "recurrence", "regions", "gene_profiles"):
        assert "m" in set(found.tables[name]["model"]), name
    row = found.tables["transfer"].query("model == 'm' and metric == 'c_index'").iloc[0]
    assert row["estimate"] > 0.65
    assert 0.8 < row["fidelity"] < 1
    genes = found.tables["gene_weights"].query("model == 'm'")
    assert genes["weight"].isna().all()
    assert (WORLD.genes["effect"][genes["gene"].head(10)] != 0).mean() > 0.7
    assert isinstance(found.model("m").estimator, Survival)
    with pytest.raises(NetsvmError, match="holds no code"):
        netsvm.save_model(found.model("m"), tmp_path / "m.netsvm", patient_data=True)
    found.save(tmp_path / "out")
    assert "no weights, no formula and no model file" in (tmp_path / "out/report.html").read_text()
    assert not (tmp_path / "out/models/a/network/m.netsvm").exists()


def test_a_forest_of_several_classes_is_fixed_by_the_seed():
    forest = {"estimator": RandomForestClassifier(3), "parameters": {"max_depth": [2, None]}}
    first, again, other = (
        run({"m": forest}, {"column": "grade"}, seed=seed).tables for seed in (1, 1, 2)
    )
    assert first["predictions"].equals(again["predictions"])
    assert not first["predictions"].equals(other["predictions"])
    assert set(map(str, first["tuning"]["max_depth"])) == {"2", "None"}


def test_objects_give_what_their_names_give():
    keys = {"C": 0.1, "graph_kernel": {"name": "diffusion", "t": 2, "normalized": True}}
    models = {
        "keys": keys,
        "ours": NetworkSVC(WORLD.network, Diffusion(2, True), C=0.1),
        "heat": {"C": 0.1, "graph_kernel": Heat(2, True)},
    }
    predictions = run(models, network=WORLD.network).tables["predictions"]
    by_model = predictions.pivot(index="sample", columns="model", values="decision")
    for name in ("ours", "heat"):
        assert list(by_model[name]) == pytest.approx(list(by_model["keys"]), abs=1e-4)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"estimator": "os.system", "parameters": {"command": "true"}}, "must be the class of"),
        ({"estimator": "pathlib.Path"}, "must be the class of"),
        ({"estimator": "no_such_module.Model"}, "importing no_such_module failed"),
        ({"estimator": "sklearn.decomposition.PCA"}, "needs the methods fit and predict"),
        ({"estimator": "sklearn.linear_model.Ridge"}, "does not suit this outcome"),
        ({"estimator": LOGISTIC, "parameters": {"typo": 1}}, "typo"),
        ({"estimator": LOGISTIC, "C": 1}, "under `parameters`"),
        ({"estimator": LOGISTIC, "parameters": {"C": -1}}, "model m: LogisticRegression failed"),
        ({"graph_kernel": "collections.Counter"}, "must be the class of a netsvm.SpectralKernel"),
        ({"graph_kernel": Walk(1, normalized=False)}, "model m: .* is negative"),
        ({"sweep": {"t": [1]}}, "unknown sweep 't'"),
        ({"sweep": {"C": [-1]}}, "sweep: C"),
        ({"sweep": {"patients": [500]}}, "only 80 to train on"),
    ],
)
def test_a_faulty_method_is_refused_with_its_reason(model, message):
    with pytest.raises(NetsvmError, match=message):
        run({"m": model}, network=WORLD.network)


def test_a_sweeps_point_is_a_model_of_that_value(tmp_path):
    kernel = {"name": "diffusion", "t": 1, "normalized": True}
    sweep = {"t": [0.1, 3], "patients": [20, 80]}
    models = {
        "m": {"graph_kernel": kernel, "sweep": sweep},
        "t3": {"graph_kernel": kernel | {"t": 3}},
    }
    found = run(models, network=WORLD.network)
    rows, tables = found.tables["sweeps"].query("metric == 'auc'"), found.tables
    for value, model in {3: "t3", 80: "m"}.items():
        own = {"model": model, "metric": "auc"}
        for name in ("estimate", "low", "high"):
            assert one(rows, name, value=value) == pytest.approx(
                one(tables["performance"], name, **own)
            )
        gain = one(tables["comparisons"], "difference", **own)
        assert one(rows, "difference", value=value) == pytest.approx(gain)
    smoothness = one(tables["models"], "smoothness", model="t3")
    assert one(rows, "smoothness", value=0.1) > one(rows, "smoothness", value=3)
    assert one(rows, "smoothness", value=3) == pytest.approx(smoothness)
    assert one(rows, "estimate", value=20) < one(rows, "estimate", value=80)
    found.save(tmp_path)
    line = netsvm.load_results(tmp_path).plot("m/sweep.t").axes[0].lines[0]
    assert list(line.get_ydata()) == pytest.approx(list(rows["estimate"][:2]))
    assert "The best point is flattered" in (tmp_path / "report.html").read_text()


def test_a_panels_size_is_swept():
    lasso = {"estimator": "logistic", "l1_ratio": 1, "sweep": {"max_genes": [1, 15]}}
    short, long = run({"m": lasso}).tables["sweeps"].query("metric == 'auc'")["estimate"]
    assert short < long


@pytest.fixture
def own_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(textwrap.dedent(MODULE))
    (tmp_path / "helper.py").write_text("STEPS = 2\n")
    walk = {"graph_kernel": "mine.Walk", "kernel": "rbf", "patient_data": True, "C": 1}
    yield small_config(tmp_path, models={"bayes": {"estimator": "mine.Bayes"}, "walk": walk})
    for name in ("mine", "helper"):
        sys.modules.pop(name, None)


def test_an_edit_to_the_users_code_renames_only_the_results_that_use_it(own_code, tmp_path):
    def fits():
        config = parse_config(own_code)
        return {key[2]: step.tag for key, step in Wiring(config, fetch_inputs(config)).fits.items()}

    before = fits()
    (tmp_path / "helper.py").write_text("STEPS = 4\n")
    assert {name for name, tag in fits().items() if tag != before[name]} == {"bayes", "walk"}


def test_a_run_names_the_model_that_fails_and_its_results_need_no_code(own_code, tmp_path):
    file = tmp_path / "mine.py"
    sound = file.read_text()
    file.write_text(sound.replace("super().fit(X, y)", "1 / 0"))
    text = call(tmp_path, *NETSVM, "run", save(tmp_path, own_code), code=2)
    assert "a / net / bayes: Bayes failed with ZeroDivisionError" in text
    assert "Traceback" not in text
    logs = (tmp_path / "results/logs").rglob("bayes/*.log")
    assert any("mine.py" in log.read_text() for log in logs)
    file.write_text(sound)
    call(tmp_path, *NETSVM, "run", "config.yaml")

    file.write_text("raise SystemExit('this must never run')")
    found = netsvm.load_results(tmp_path / "results")
    assert {"bayes", "walk"} <= set(found.verdicts["model"])
    new = netsvm.read_expression(own_code["cohorts"]["a"]["expression"])
    assert pd.notna(found.model("walk").decision_function(new)).all()
    assert "mine" not in sys.modules
