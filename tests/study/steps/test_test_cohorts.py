"""What a test cohort's figures rest on: its scale, its filter, its genes and its covariates."""

import numpy as np
import pandas as pd
import pytest

import netsvm
from benchmarks.validation import missing_covariate
from netsvm.outcomes.time_metrics import c_index
from netsvm.report.methods import methods
from tests.project import FOLLOW_UP, WORLD, one

A, B = (WORLD.cohort(name, 240, signal=0.3) for name in "ab")
PLANTED = WORLD.genes.query("measured and effect != 0")["effect"]
COX = {"cox": {"estimator": "cox"}}


def analysis(tests, models=COX, keys=None, **settings):
    cohorts = {"a": A, **tests}
    return netsvm.evaluate(
        {name: X for name, (X, _) in cohorts.items()},
        {name: sheet for name, (_, sheet) in cohorts.items()},
        cohorts={name: {"role": "test", **(keys or {}).get(name, {})} for name in tests},
        models=models,
        **{"outcome": FOLLOW_UP, "validation": {"repeats": 1}, "progress": False, **settings},
    )


def test_a_cohort_of_high_risks_keeps_them_or_gives_none():
    X, sheet = WORLD.cohort("b", 900, signal=0.3)
    is_high = (X[PLANTED.index] @ PLANTED).rank(pct=True) > 0.6
    high = X[is_high], sheet[is_high]
    moved = high[0] * 1.5 + 3, high[1]
    tests = {"same": high, "moved": moved, "declared": moved}
    found = analysis(tests, keys={"declared": {"standardize": True}})
    transfer = found.tables["transfer"]
    assert list(transfer["scale"].unique()) == ["training", "own", "declared"]
    ratio = transfer.query("metric == 'observed_expected'").set_index("cohort")["estimate"]
    assert 0.8 < ratio["same"] < 1.25 < 1.4 < ratio["declared"]

    own = transfer.query("cohort == 'moved'").dropna(subset="estimate")
    assert set(own["metric"]) == {"auc", "c_index"}
    rows = found.tables["external_predictions"].query("cohort == 'moved'")
    assert rows["risk:5"].isna().all()
    assert rows["predicted"].value_counts().to_dict() == {"above median": 180, "below median": 180}
    assert one(found.tables["survival"], "low", cohort="moved", metric="hazard_ratio") > 1


@pytest.mark.parametrize("shift", [0, 3])
def test_a_filter_changes_no_patients_score(shift):
    test = B[0] + shift, B[1]
    keys = {"some": {"filter": {"grade": 3}}}
    rows = analysis({"all": test, "some": test}, keys=keys).tables["external_predictions"]
    decisions = rows.pivot(index="sample", columns="cohort", values="decision").dropna()
    assert len(decisions) == (B[1]["grade"] == 3).sum()
    assert list(decisions["some"]) == pytest.approx(list(decisions["all"]))


def test_a_model_without_its_genes_is_not_scored_and_with_few_enters_no_verdict():
    genes = list(PLANTED.index[:10])
    tests = {"none": (B[0].drop(columns=genes), B[1]), "few": (B[0].drop(columns=genes[2:]), B[1])}
    models = COX | {"panel": {"estimator": "cox", "genes": genes}}
    found = analysis(tests, models, compare_with="cox")
    rows = found.tables["transfer"].query("model == 'panel' and metric == 'c_index'")
    assert "none of the model's 10 genes" in one(rows, "note", cohort="none")
    assert np.isnan(one(rows, "estimate", cohort="none"))
    assert one(rows, "weight_covered", cohort="few") < 0.5
    assert found.tables["contrasts"].query("cohort != 'a'")["p_value"].isna().all()
    cells = found.verdicts.query("model == 'panel'").set_index("question")
    assert cells["verdict"]["In few"].startswith("too few genes: fidelity 0.")
    assert cells["verdict"]["In none"] == "not scored"
    assert not cells["elsewhere"]["Against cox"]
    assert "In none, panel could not be scored." in methods(found._results)


def test_a_signature_keeps_its_weights_and_a_runs_coefficients_are_one(tmp_path):
    weights = (PLANTED * np.linspace(0.5, 2, len(PLANTED))).rename("weight")
    weights.to_csv(tmp_path / "published.csv")
    earlier = WORLD.cohort("c", 240, signal=0.3)
    first = analysis({"a": earlier}, keys={"a": {"role": "train"}})
    first.tables["coefficients"].to_csv(tmp_path / "own.tsv", sep="\t", index=False)
    files = {"published": "published.csv", "own": "own.tsv"}
    models = {n: {"estimator": "cox", "signature": str(tmp_path / f)} for n, f in files.items()}
    transfer = analysis({"b": B}, models).tables["transfer"].query("metric == 'c_index'")

    by_hand = ((B[0] - A[0].mean()) / A[0].std())[weights.index] @ weights
    expected = c_index(by_hand.to_numpy(), *B[1][["years", "relapse"]].to_numpy().T)
    assert one(transfer, "estimate", model="published") == pytest.approx(expected)
    weights = first.tables["coefficients"].query("source == 'expression'").set_index("term")
    by_hand = ((B[0] - A[0].mean()) / A[0].std())[weights.index] @ weights["weight"]
    expected = c_index(by_hand.to_numpy(), *B[1][["years", "relapse"]].to_numpy().T)
    assert one(transfer, "estimate", model="own") == pytest.approx(expected)
    with pytest.raises(netsvm.NetsvmError, match="the values of those in c"):
        analysis({"c": earlier}, models)


@pytest.mark.parametrize("estimator", ["cox", "svc"])
def test_a_runs_coefficients_are_not_judged_on_its_own_patients(tmp_path, estimator):
    first = analysis({}, {"m": {"estimator": estimator}})
    first.tables["coefficients"].to_csv(tmp_path / "own.tsv", sep="\t", index=False)
    with pytest.raises(netsvm.NetsvmError, match="fitted on other patients"):
        analysis({}, {"own": {"estimator": "cox", "signature": str(tmp_path / "own.tsv")}})


def test_a_subgroup_with_few_events_by_the_horizon_gets_no_auc():
    X, sheet = A
    early = sheet.index[(sheet["relapse"] == 1) & (sheet["years"] < 5)]
    chosen = early[:4].union(sheet.index[sheet["years"] > 5])
    cohort = X, sheet.assign(part=np.where(sheet.index.isin(chosen), "few", "rest"))
    found = analysis({"a": cohort}, keys={"a": {"role": "train"}}, subgroups="part")
    rows = found.tables["subgroups"].query("level == 'few'")
    assert np.isnan(one(rows, "estimate", metric="auc"))
    assert "4 of the 5" in one(rows, "note", metric="auc")
    assert one(rows, "estimate", metric="c_index") > 0


def test_the_methods_and_a_warning_tell_of_a_patient_with_a_gross_fault():
    X = B[0].copy()
    X.iloc[0, :] *= 1000
    with pytest.warns(netsvm.NetsvmWarning, match="keeps 1 sample of b out"):
        found = analysis({"b": (X, B[1])})
    assert "A gross fault kept 1 sample of b out" in methods(found._results)


def test_subgroups_are_scored_once_and_a_real_interaction_shows():
    X, sheet = WORLD.cohort("b", 500, signal=0.3)
    sheet["arm"] = np.resize(["as is", "scrambled"], len(sheet))
    X.iloc[1::2] = X.iloc[1::2].to_numpy()[::-1]
    found = analysis({"b": (X, sheet)}, keys={"b": {"subgroups": "arm"}}).tables
    rows = found["subgroups"].query("metric == 'c_index'")
    scores = found["external_predictions"].set_index("sample").join(sheet)
    for level, part in scores.groupby("arm"):
        expected = c_index(*part[["decision", "years", "relapse"]].to_numpy(dtype=float).T)
        assert one(rows, "estimate", level=level) == pytest.approx(expected)
    assert (found["subgroups"]["p_interaction"] < 0.001).all()


def test_out_of_fold_there_is_one_c_index_and_a_test_of_the_hazard_ratio():
    tables = analysis({}, subgroups="er").tables
    survival = tables["survival"].set_index("metric")
    ends = ["estimate", "low", "high"]
    cross_validated = tables["performance"].set_index("metric").loc["c_index", ends]
    assert list(survival.loc["c_index", ends]) == list(cross_validated)
    tests = ["log_rank", "hazard_ratio", "hazard_ratio_per_sd"]
    assert (survival.loc[tests, "p_value"] < 0.001).all()
    assert tables["subgroups"]["estimate"].gt(0.6).all()
    assert (
        tables["subgroups"].query("metric == 'hazard_ratio_per_sd'")["p_interaction"].min() > 0.01
    )


def test_test_cohorts_get_one_estimate_and_pools_keep_every_gene():
    tests = {name: WORLD.cohort(name, 100, signal=0.3) for name in "bcd"}
    tests["b"] = tests["b"][0].iloc[:, 40:], tests["b"][1]
    keys = {"b": {"role": "train"}}
    tables = analysis(tests, keys=keys).tables
    assert one(tables["models"], "genes", cohort="pooled") == A[0].shape[1]
    single = tables["transfer"].query("train == 'pooled' and metric == 'c_index'")["estimate"]
    overall = tables["meta"].query("train == 'pooled' and question == 'transfer'")
    assert single.min() < one(overall, "estimate", metric="c_index") < single.max()
    assert one(overall, "estimate", metric="hazard_ratio_per_sd") > 1.5
    common = analysis(tests, keys=keys, common_genes="cohorts").tables["models"]
    assert one(common, "genes", cohort="pooled") == A[0].shape[1] - 40


def test_competing_events_lower_the_risks_to_the_cumulative_incidence():
    def with_other_deaths(name):
        X, sheet = WORLD.cohort(name, 900, signal=0.3)
        other = np.random.default_rng(len(name)).exponential(4, len(sheet))
        cause = np.where(other < sheet["years"], 2, sheet["relapse"])
        return X, sheet.assign(relapse=cause, years=np.minimum(other, sheet["years"]))

    cohorts = {name: with_other_deaths(name) for name in ("a", "bb")}

    def risks(**outcome):
        found = analysis(cohorts, keys={"a": {"role": "train"}}, outcome=FOLLOW_UP | outcome)
        return found.tables["calibration"].query("cohort == 'bb' and group == 0").iloc[0]

    with pytest.raises(netsvm.NetsvmError, match="competing"):
        risks(event_values=1)
    sheet = cohorts["bb"][1]
    truth = ((sheet["relapse"] == 1) & (sheet["years"] <= 5)).mean()
    right, censored = risks(competing=[2]), risks(competing=[])
    assert [right["expected"], right["observed"]] == pytest.approx([truth] * 2, abs=0.03)
    assert min(censored["expected"], censored["observed"]) > truth + 0.06


def test_genes_that_echo_a_missing_covariate_do_not_help():
    rows = pd.DataFrame(map(missing_covariate, range(3)))
    assert "helps" not in set(rows["verdict"])
    assert rows["note"].str.contains("in the patients who have").all()
