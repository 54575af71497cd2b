"""Whole configs, from files to tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.metrics import r2_score, roc_auc_score

from netsvm import NetsvmError, load_model, read_expression
from netsvm.report.contents import input_warnings, pictures
from netsvm.report.methods import methods
from netsvm.report.store import read_results
from netsvm.report.tables import COLUMNS
from tests.project import WORLD, one, results_of, run_study, small_config, write_cohort

SMOOTH = {"graph_kernel": {"name": "diffusion", "normalized": True}}


def prose(folder):
    return methods(read_results(folder / "results"))


def test_every_kind_of_classifier_runs_saves_and_transfers(tmp_path):
    models = {
        "logistic": {**SMOOTH, "estimator": "logistic"},
        "hard": {**SMOOTH, "C": float("inf")},
        "cubic": {**SMOOTH, "kernel": "poly", "coef0": 1},
        "laplace": {"graph_kernel": "pseudoinverse", "kernel": "laplace", "gamma": [0.5, 1]},
        "fourier": {**SMOOTH, "kernel": "rbf", "random_features": 300},
        "min": {"kernel": "min"},
        "short": {**SMOOTH, "select": {"selector": "network_ttest", "size": 20}},
    }

    def positive(expression, sheet):
        expression += 5

    cohorts = {name: write_cohort(tmp_path, name, 120, positive) for name in "ab"}
    cohorts["b"]["role"] = "test"
    controls = {"shuffles": 0, "random_signatures": 2}
    tables = run_study(small_config(tmp_path, cohorts=cohorts, models=models, controls=controls))
    for table in ("performance", "transfer"):
        aucs = tables[table].query("metric == 'auc'").set_index("model")["estimate"]
        assert set(models) < set(aucs.index)
        assert aucs[~aucs.index.str.startswith("hard")].min() > 0.7
        assert aucs["hard"] > 0.6
    kinds = tables["gene_weights"].groupby("model")["weight_type"].agg(["first", "size"])
    assert kinds.loc["cubic", "first"] == "mean gradient"
    assert kinds.loc["short"].tolist() == ["coefficient", 20]
    assert set(tables["controls"]["control"]) == {"random_signature"}


def test_svdd_finds_the_samples_that_are_unlike_the_negative_class(tmp_path):
    def scattered(expression, sheet):
        """The positive class has the same mean, so only a sphere can tell it from the other."""
        sheet["odd"] = np.resize([0, 0, 1], len(sheet))
        odd = sheet["odd"] == 1
        expression[odd] += rng.standard_normal(expression[odd].shape)

    rng = np.random.default_rng(0)
    outcome = {"outcome": {"column": "odd", "positive": 1}}
    cohorts = {name: write_cohort(tmp_path, name, 60, scattered) | outcome for name in "ab"}
    cohorts["b"]["role"] = "test"
    models = {"sphere": {**SMOOTH, "estimator": "svdd", "kernel": "rbf", "nu": 0.5}}
    tables = run_study(small_config(tmp_path, cohorts=cohorts, models=models))
    for table in ("performance", "transfer"):
        aucs = tables[table].query("metric == 'auc'").set_index("model")["estimate"]
        assert aucs[["sphere", "sphere_no_network"]].min() > 0.7


def test_several_classes(tmp_path):
    def subtypes(expression, sheet):
        sheet["subtype"] = np.resize(["basal", "luminal/A", "=other"], len(sheet))
        for module, name in enumerate(sheet["subtype"][:3], start=4):
            genes = expression.columns.intersection(WORLD.genes.query(f"module == {module}").index)
            expression.loc[sheet["subtype"] == name, genes] += 1.5

    outcome = {"outcome": {"column": "subtype"}}
    cohorts = {name: write_cohort(tmp_path, name, edit=subtypes) | outcome for name in "ab"}
    cohorts["b"]["role"] = "test"
    tables = run_study(small_config(tmp_path, cohorts=cohorts), with_report=True)
    assert (tables["predictions"]["label"] == tables["predictions"]["predicted"]).mean() > 0.9
    assert one(tables["transfer"], "estimate", model="smooth") > 0.95
    top = tables["gene_weights"].query("model == 'smooth' and rank == 1").set_index("class")["gene"]
    assert dict(top.map(WORLD.genes["module"])) == {"basal": 4, "luminal/A": 5, "'=other": 6}


def test_a_regression_is_in_the_outcomes_own_unit(tmp_path):
    def response(expression, sheet):
        genes = expression.columns.intersection(WORLD.genes.query("module == 0").index)
        sheet["dose"] = 1000 + 50 * expression[genes].mean(axis=1)

    outcome = {"outcome": {"column": "dose", "continuous": True}}
    cohorts = {name: write_cohort(tmp_path, name, edit=response) | outcome for name in "ab"}
    cohorts["b"]["role"] = "test"
    models = {name: {**SMOOTH, "estimator": name} for name in ("svr", "ridge")}
    models["ridge"] |= {"kernel": "poly", "degree": 1}
    tables = run_study(small_config(tmp_path, cohorts=cohorts, models=models), with_report=True)
    for name in models:
        folds = tables["predictions"].query(f"model == '{name}'").groupby("fold")
        r2 = np.mean([r2_score(fold["label"], fold["decision"]) for _, fold in folds])
        assert one(tables["performance"], "estimate", model=name, metric="r2") == pytest.approx(r2)
        assert min(r2, one(tables["transfer"], "estimate", model=name, metric="r2")) > 0.75


def test_sources_are_mixed_by_their_worth(tmp_path):
    def gaps(expression, sheet):
        sheet.loc[sheet.index[::7], ["age", "er"]] = np.nan

    cohort = write_cohort(tmp_path, "a", 120, gaps)
    samples = pd.read_csv(cohort["samples"], sep="\t", index_col=0).index
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 500)), samples).add_prefix("f")
    noise.T.to_csv(tmp_path / "noise.csv")
    (noise @ noise.T).iloc[::-1, ::-1].to_csv(tmp_path / "kernel.csv")
    cohort |= {"matrices": {"noise": str(tmp_path / "noise.csv")}}
    cohort |= {"kernels": {"made": str(tmp_path / "kernel.csv")}}
    sources = {"covariates": ["age", "er", "grade"], "categorical": "grade", "matrices": "noise"}
    models = {
        "all": {**SMOOTH, **sources, "kernels": "made", "networks": "two", "weights": "alignment"},
        "given": {**sources, "weights": {"expression": 6, "clinical": 3, "noise": 1}},
    }
    config = small_config(tmp_path, cohorts={"a": cohort}, models=models)
    config["networks"]["two"] = config["networks"]["net"]
    models["all"]["patient_data"] = True
    tables = run_study(config, with_report=True)
    weights = tables["kernel_weights"].query("network == 'net'").set_index(["model", "source"])
    assert weights.loc["given", "weight"].tolist() == [0.6, 0.3, 0.1]
    learned = weights.loc["all", "weight"]
    assert learned[["noise", "made"]].max() < 0.1 < learned["expression"] == learned["two"]
    gain = one(
        tables["comparisons"].query("network == 'net' and metric == 'auc'"),
        "difference",
        model="all",
        baseline="clinical_only",
    )
    assert gain > 0.1
    model = load_model(tmp_path / "results/models/a/net/all.netsvm")
    sheet = pd.read_csv(cohort["samples"], sep="\t", index_col=0)
    with pytest.raises(NetsvmError, match="supplied kernel 'made'"):
        model.predict(
            read_expression(cohort["expression"]), samples=sheet, matrices={"noise": noise}
        )


def test_training_cohorts_are_pooled_left_out_and_compared(tmp_path):
    cohorts = {name: write_cohort(tmp_path, name, shift=1.0) for name in "abc"}
    stability = {"size": [30, 10], "pairs": 2, "perturbations": ["hard", "soft", "between"]}
    controls = {"shuffles": 2, "rewirings": 1}
    config = small_config(tmp_path, cohorts=cohorts, stability=stability, controls=controls)
    tables = run_study(config)
    assert "pooled without b/net/smooth/survival" in pictures(results_of(config))
    transfer = tables["transfer"].query("model == 'smooth' and metric == 'c_index'")
    assert list(transfer[transfer["train"] == "pooled without b"]["cohort"]) == ["b"]
    assert len(transfer) == 6 + 3
    assert transfer["estimate"].min() > 0.7
    sizes = tables["models"].query("model == 'smooth'").set_index("cohort")["samples"]
    assert sizes["pooled"] == sizes[["a", "b", "c"]].sum()
    assert f"trained on {sizes['pooled']} samples of a, b, c pooled" in prose(tmp_path)
    between = tables["stability"].query("perturbation == 'between' and size == 30")
    assert set(between["cohort"]) == {"a vs b", "a vs c", "b vs c"}
    assert between.query("selector == 'network_ttest'")["overlap"].min() > 0.5
    assert set(tables["controls"]["control"]) == {
        "shuffled",
        "rewired",
        "permuted",
        "random_signature",
    }


def test_a_test_cohorts_labels_change_no_prediction(tmp_path):
    def scramble(expression, sheet):
        sheet[["years", "relapse"]] = sheet[["years", "relapse"]].to_numpy()[::-1]
        sheet.loc[sheet.index[:9], "years"] = np.nan

    results = []
    for folder, options in {tmp_path / "x": {}, tmp_path / "y": {"edit": scramble}}.items():
        folder.mkdir()
        test = write_cohort(folder, "b", shift=1.0, **options) | {"role": "test"}
        cohorts = {"a": write_cohort(folder, "a"), "b": test}
        results.append(run_study(small_config(folder, cohorts=cohorts)))
    columns = ["sample", "decision", "probability", "predicted"]
    pd.testing.assert_frame_equal(*(tables["external_predictions"][columns] for tables in results))
    aucs = [one(tables["transfer"], "estimate", model="smooth", metric="auc") for tables in results]
    assert aucs[0] > aucs[1] + 0.2
    patients = results[0]["transfer"].query("model == 'smooth'").set_index("metric")["patients"]
    assert patients["auc"] < patients["c_index"] == 80


@pytest.mark.parametrize("keep", [False, True])
def test_shared_patients_are_left_out_of_external_figures(tmp_path, keep):
    outcome = {"outcome": {"column": "relapse", "positive": 1}}
    cohorts = {"a": write_cohort(tmp_path, "a", signal=0.3) | outcome}

    def share(expression, sheet):
        expression.iloc[:12] = read_expression(cohorts["a"]["expression"]).to_numpy()[:12]

    cohorts["b"] = write_cohort(tmp_path, "b", 60, share, signal=0.3) | outcome | {"role": "test"}
    tables = run_study(small_config(tmp_path, cohorts=cohorts, keep_shared_patients=keep))
    assert len(tables["shared_patients"]) == 12
    fate = "none of them" if keep else "12 samples of b for the models of a"
    assert f"12 pairs between cohorts. The external figures left out {fate}." in prose(tmp_path)
    rows = slice(0 if keep else 12, None)
    decision = tables["external_predictions"].query("model == 'smooth'")["decision"]
    truth = pd.read_csv(cohorts["b"]["samples"], sep="\t")["relapse"]
    expected = roc_auc_score(truth[rows], decision[rows])
    assert one(tables["transfer"], "estimate", model="smooth", metric="auc") == pytest.approx(
        expected
    )


@pytest.mark.parametrize("group", [None, "patient"])
def test_the_methods_claim_only_what_was_done(tmp_path, group):
    def repeat(expression, sheet):
        expression.iloc[1] = expression.iloc[0] + np.linspace(-0.05, 0.05, expression.shape[1])
        sheet.loc[sheet.index[:2], ["years", "relapse"]] = 1
        sheet["patient"] = np.arange(len(sheet)).clip(1)
        sheet["site"] = np.resize(["one", "One"], len(sheet))

    cohorts = {
        "a": write_cohort(tmp_path, "a", edit=repeat, signal=0.3)
        | {"group": group or {"by": "expression"}, "adjust_for": ["age", "site"]},
        "b": write_cohort(tmp_path, "b", edit=lambda _, sheet: sheet.insert(0, "site", 1))
        | {"role": "test", "adjust_for": ["site"]},
    }
    tables, text = run_study(small_config(tmp_path, cohorts=cohorts)), prose(tmp_path)
    assert "found 1 pair within a cohort." in text
    assert "left out none of them" in text
    assert "shared a fold" in text
    assert "a patient's mean score" in text
    assert "for age, in 79 patients with complete data; site is constant." in text
    assert "In b, hazard ratios" not in text
    assert set(tables["transfer"]) == set(COLUMNS["transfer"].split())


@pytest.mark.parametrize("sizes", [[8], [40], [8, 40]])
def test_the_methods_claim_no_search_that_was_skipped(tmp_path, sizes):
    cohorts = {"a": write_cohort(tmp_path, "a", signal=0.3)}
    for name, size in zip("bc", sizes, strict=False):
        cohorts[name] = write_cohort(tmp_path, name, size, signal=0.3) | {"role": "test"}
    run_study(small_config(tmp_path, cohorts=cohorts))
    assert ("found none" in prose(tmp_path)) == (40 in sizes)
    assert ("a and b were too small to be searched" in prose(tmp_path)) == (8 in sizes)


def test_a_patients_samples_count_once(tmp_path):
    def triple(expression, sheet):
        sheet["patient"] = np.arange(len(sheet)) // 3
        sheet[["years", "relapse"]] = sheet.groupby("patient")[["years", "relapse"]].transform(
            "first"
        )

    cohort = write_cohort(tmp_path, "a", 150, triple) | {"group": "patient"}
    tables = run_study(small_config(tmp_path, cohorts={"a": cohort}))
    folds = tables["predictions"].query("model == 'smooth'").sort_values("sample")
    assert np.ptp(folds["fold"].to_numpy().reshape(50, 3), axis=1).max() == 0
    assert set(tables["survival"]["patients"]) == {50}
    means = read_expression(cohort["expression"]).groupby(np.arange(150) // 3).mean()
    groups = (means[folds["label"].to_numpy()[::3] == name] for name in ("event", "event-free"))
    t = tables["gene_weights"].query("model == 'smooth'").set_index("gene")["t"]
    assert t[means.columns].to_numpy() == pytest.approx(ttest_ind(*groups, equal_var=False)[0])


def test_batches_can_be_the_folds(tmp_path):
    def centres(expression, sheet):
        sheet["centre"] = np.resize(list("xyzw"), len(sheet))

    cohort = write_cohort(tmp_path, "a", 120, centres) | {"batch": "centre"}
    config = small_config(tmp_path, cohorts={"a": cohort}, validation={"leave_one_batch_out": True})
    predictions = run_study(config)["predictions"].query("model == 'smooth'").sort_values("sample")
    assert predictions["fold"].tolist() == [2, 3, 4, 1] * 30


def test_the_order_of_rows_and_columns_decides_nothing(tmp_path):
    config = small_config(tmp_path)
    first = run_study(config)
    for path in [*(config["cohorts"]["a"][k] for k in ("expression", "samples")), "network.tsv"]:
        table = pd.read_csv(tmp_path / Path(path), sep="\t", index_col=0, dtype=str)[::-1]
        table = table.iloc[:, ::-1] if "expression" in Path(path).name else table
        table.to_csv(tmp_path / Path(path), sep="\t")
    second = run_study(config | {"output": str(tmp_path / "again")})
    for name in ("predictions", "gene_weights"):
        pd.testing.assert_frame_equal(first[name], second[name])


def test_nki_on_string(real_data, tmp_path):
    folder = real_data / "cohorts" / "nki295"
    cohort = {
        "expression": str(folder / "expression.tsv.gz"),
        "probes": {"path": str(folder / "features.tsv"), "gene_column": "symbol"},
        "samples": str(folder / "samples.tsv"),
        "outcome": {"column": "dmfs_5y", "positive": 1},
    }
    networks = {"string": str(real_data / "networks" / "string_v12_700_notextmining.tsv.gz")}
    tables = run_study(
        small_config(
            tmp_path, cohorts={"nki": cohort}, networks=networks, validation={"repeats": 1}
        )
    )
    assert tables["models"][["samples", "genes"]].drop_duplicates().values.tolist() == [[285, 1985]]
    assert tables["performance"].query("metric == 'auc'")["estimate"].between(0.68, 0.75).all()
    assert set(tables["comparisons"]["verdict"]) == {"no difference shown"}


def test_what_cannot_be_pooled_or_separated_still_runs(tmp_path):
    def positive(expression, sheet):
        expression += 5

    cohorts = {name: write_cohort(tmp_path, name, 60, positive) for name in "ab"}
    models = {
        "min": {"kernel": "min"},
        "hard": {"C": float("inf"), "covariates": "age"},
        "short": {"select": {"selector": "network_ttest", "size": 20}},
    }
    tables = run_study(small_config(tmp_path, cohorts=cohorts, models=models))
    pooled = tables["models"].query("cohort == 'pooled'").set_index("model")["C"]
    assert set(pooled.index) == {"hard", "short", "clinical_only"}
    assert pooled["clinical_only"] < pooled["hard"] == np.inf
    results = results_of(small_config(tmp_path, cohorts=cohorts, models=models))
    warnings = " ".join(input_warnings(results))
    assert "min is not trained on pooled cohorts" in warnings
    assert "network_ttest smooths nothing, and runs as ttest" in warnings
    assert "network_ttest" not in methods(results)


def test_a_model_keeps_to_its_listed_genes(tmp_path):
    listed = list(WORLD.genes.query("module == 0").index)
    (tmp_path / "sets.gmt").write_text("\t".join(["FIRST", "simulated", *listed, "ABSENT"]) + "\n")
    models = {
        "typed": {**SMOOTH, "genes": [gene.lower() for gene in listed]},
        "filed": {**SMOOTH, "genes": {"path": str(tmp_path / "sets.gmt"), "set": "FIRST"}},
    }
    tables = run_study(small_config(tmp_path, models=models, controls={"shuffles": 1}))
    genes = tables["gene_weights"].groupby("model")["gene"].agg(set)
    assert genes.tolist() == [set(WORLD.genes.query("module == 0 and measured").index)] * 4
    assert "ABSENT" in set(tables["inputs"]["name"])
    models["filed"]["genes"]["set"] = "FRIST"
    with pytest.raises(NetsvmError, match="Did you mean 'FIRST'"):
        run_study(small_config(tmp_path, models=models))
