"""Whole runs on follow-up: other cohorts, head to head, and across cohorts."""

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from netsvm.config.run import parse_config
from netsvm.errors import NetsvmError
from netsvm.report import contents
from netsvm.report.chapters.head_to_head import network_exhibits
from netsvm.report.methods import methods
from netsvm.report.scorecard import verdict_table
from tests.project import one, results_of, run_study, small_config, svg_text, write_cohort

SMOOTH = {"graph_kernel": {"name": "diffusion", "t": 3, "normalized": True}}


def in_months(expression, sheet):
    sheet["months"] = 12 * sheet["years"]
    sheet["death"] = sheet["relapse"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A test cohort twice, in years and in months. The last horizon is beyond all follow-up."""
    folder = tmp_path_factory.mktemp("study")
    years = {"time": "years", "event": "relapse", "horizon": [5, 8, 30]}
    months = {"time": "months", "event": "death", "horizon": [60, 96, 360]}
    test = write_cohort(folder, "b", 400, in_months, signal=0.3)
    test |= {"role": "test", "adjust_for": ["age", "er"]}
    config = small_config(
        folder,
        cohorts={
            "a": write_cohort(folder, "a", 300, signal=0.3) | {"outcome": years},
            "years": test | {"outcome": years},
            "months": test | {"outcome": months},
        },
        models={
            "cox": {"estimator": "cox"},
            "svm": {},
            "combined": {"estimator": "cox", "covariates": ["age", "size_cm"]},
        },
        compare_with="svm",
        validation={"folds": 3, "repeats": 2, "inner_folds": 2},
    )
    return run_study(config), results_of(config)


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    """Three cohorts without a horizon, on a network and on half of its edges."""
    folder = tmp_path_factory.mktemp("several")
    outcome = {"time": "years", "event": "relapse"}
    cohorts = {name: write_cohort(folder, name, 70) | {"outcome": outcome} for name in "abc"}
    config = small_config(folder, cohorts=cohorts, models={"cox": SMOOTH}, pool=False)
    edges = (folder / "network.tsv").read_text().splitlines()
    (folder / "half.tsv").write_text("\n".join(edges[::2]))
    config["networks"]["half"] = str(folder / "half.tsv")
    config["controls"] = {"shuffles": 1}
    config["validation"]["margin"] = 0.5
    return run_study(config), results_of(config)


def cells(results, words):
    rows = verdict_table(results)
    return rows[rows["question"].str.contains(words)]


def test_the_unit_of_time_changes_no_figure(study):
    tables, _ = study
    for name, column in {"transfer": "estimate", "calibration": "observed"}.items():
        years, months = (tables[name].query("cohort == @unit") for unit in ("years", "months"))
        np.testing.assert_allclose(months["horizon"], 12 * years["horizon"])
        np.testing.assert_allclose(months[column], years[column])


def test_risks_are_calibrated_in_a_new_cohort(study):
    rows = study[0]["transfer"].query("cohort == 'years' and horizon < 30")
    for metric in ("calibration_slope", "observed_expected"):
        found = rows[rows["metric"] == metric]
        assert found["model"].value_counts()[["cox", "svm"]].tolist() == [2, 1]
        assert found.query("model in ['cox', 'svm']")["estimate"].between(0.75, 1.3).all()


def test_a_horizon_beyond_follow_up_is_empty_with_its_reason(study):
    for name in ("performance", "comparisons", "contrasts", "transfer", "calibration"):
        rows = study[0][name].query("horizon == 30").dropna(axis=1, how="all")
        assert {"low", "high"}.isdisjoint(rows.columns)
        if name != "contrasts" or len(rows):
            assert rows["note"].str.contains("beyond the longest follow-up").all()


def test_contrasts_are_differences_of_the_published_estimates(study):
    tables, _ = study
    contrasts = tables["contrasts"].query("metric == 'c_index'")
    assert set(zip(contrasts["model"], contrasts["reference"], strict=True)) == {
        *((model, "svm") for model in ("cox", "combined", "clinical_only")),
        ("combined", "clinical_only"),
    }
    assert len(contrasts) == 4 * 3
    for row in contrasts.itertuples():
        table = tables["performance" if row.cohort == "a" else "transfer"]
        first, second = (
            one(table, "estimate", cohort=row.cohort, model=model, metric="c_index")
            for model in (row.model, row.reference)
        )
        assert row.difference == pytest.approx(first - second)


def test_added_value_is_tested_only_where_the_test_is_valid(study):
    tables, results = study
    tests = tables["survival"].query("metric == 'likelihood_ratio' and cohort != 'months'")
    valid = tests.dropna(subset="p_value").query("cohort != train")
    assert valid[["cohort", "model"]].to_numpy().tolist() == [["years", "cox"], ["years", "svm"]]
    assert (valid["p_value"] < 1e-6).all()
    assert "own inputs" in one(tests, "note", cohort="years", model="combined")
    assert one(cells(results, "covariates"), "elsewhere", model="cox") == "elsewhere: adds"


def test_the_confusion_matrix_counts_the_published_predictions(study):
    tables, _ = study
    given = tables["external_predictions"].query("cohort == 'years' and model == 'svm'")
    known = given.merge(tables["samples"]).dropna(subset="label")
    counts = confusion_matrix(known["label"], known["predicted"], labels=["event-free", "event"])
    assert tables["confusion"].query("cohort == 'years'")["patients"].tolist() == [*counts.flat]
    assert ((given["most_probable"] == "event") == (given["probability"] > 0.5)).all()
    assert (given["most_probable"] != given["predicted"]).any()


def test_the_report_says_that_the_endpoints_differ(study):
    _, results = study
    sentence = "The endpoints differ: relapse in a, years; death in months."
    assert sentence in " ".join(contents.input_warnings(results))
    assert sentence in methods(results)


def test_three_cohorts_give_one_answer_for_each_network(several):
    tables, results = several
    meta = tables["meta"].query("question == 'network'")
    assert meta[["network", "cohorts"]].to_numpy().tolist() == [["net", 3], ["half", 3]]
    assert meta["p_shuffled"].isin([0.5, 1]).all()
    assert set(cells(results, "network, over 3")["verdict"]) == {"none worth having"}
    picture = contents.pictures(results)["answer.network"]
    assert picture.numbers["is_summary"].tolist() == [False, False, False, True] * 2
    assert "Hartung" in methods(results)


def test_a_gain_that_the_interval_allows_is_not_ruled_out(several):
    config = several[1].config.model_dump(mode="json", exclude_unset=True)
    config["validation"]["margin"] = 1e-6
    meta = run_study(config)["meta"].query("question == 'network'")
    assert (meta["gain_ruled_out"] == (meta["largest_gain"] < 1e-6)).all()
    assert "unclear" in set(cells(results_of(config), "network, over")["verdict"])


def test_the_answer_distrusts_a_summary_of_cohorts_that_share_patients(tmp_path):
    outcome = {"outcome": {"time": "years", "event": "relapse"}}
    cohorts = {name: write_cohort(tmp_path, name, 50, signal=0.3) | outcome for name in "ab"}
    cohorts["again"] = cohorts["a"]
    config = small_config(tmp_path, cohorts=cohorts, models={"cox": SMOOTH}, pool=False)
    assert not one(run_study(config)["meta"], "independent", question="network")
    found = cells(results_of(config), "network, over").iloc[0]
    assert found["verdict"] == "cannot be trusted"
    assert "a and again share 50 patients" in found["reason"]


def test_networks_are_compared_in_every_cohort(several):
    tables, results = several
    rows = tables["contrasts"]
    assert len(rows) == 3 * 3
    assert rows[["network", "reference_network"]].drop_duplicates().size == 2
    assert "different genes" in next(network_exhibits(results)).warnings[0]
    assert len(cells(results, "Against the network net")) == 3


def test_the_new_figures_are_drawn(study):
    pictures = contents.pictures(study[1])
    expected = {
        "a/net/cox/risk_calibration": "by 96 months",
        "a/net/cox/multivariable": "er: negative against positive",
        "a/net/decision_curves": "treat everyone",
        "a/net/auc_over_time": "a (out of fold)",
        "answer.head_to_head": "cox - svm",
    }
    for file, words in expected.items():
        assert words in svg_text(pictures[file])


def test_compare_with_names_a_model(tmp_path):
    with pytest.raises(NetsvmError, match=r"compare_with.*Did you mean 'no_network'"):
        parse_config(small_config(tmp_path, compare_with="no_netwrk"))
