"""What a clinical reviewer asks, and what must not flatter a model: batches and old patients."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import netsvm
from benchmarks.validation import batch_alone, competing_by_age
from netsvm import NetsvmError
from netsvm.data.patient_marks import mark_of, shares_patients
from netsvm.io.samples.selection import recode_samples
from tests.project import FOLLOW_UP, WORLD, one, questions_of, run_study, small_config, write_cohort

QUICK = {"outcome": FOLLOW_UP, "validation": {"repeats": 1}, "progress": False}


def test_a_batch_alone_wins_no_verdict():
    rows = pd.concat(map(batch_alone, range(4)))
    assert (rows["p_adjusted"] <= 0.05).mean() < 0.2
    assert rows["difference"].mean() == pytest.approx(0, abs=0.04)
    assert rows["note"].str.contains("within batches").all()


@pytest.mark.parametrize(("signal", "area"), [(0, 0.5), (3, 1.0)])
def test_the_roc_curve_is_drawn_within_batches(signal, area):
    rng = np.random.default_rng(0)
    plate = np.arange(400) % 2
    y = (rng.random(400) < 0.2 + 0.6 * plate).astype(int)
    X = pd.DataFrame(rng.normal(size=(400, 12))).add_prefix("gene").add_prefix("s", axis=0)
    X += 3 * np.outer(plate, np.arange(12) < 6) + signal * np.outer(y, np.arange(12) >= 9)
    sheet = pd.DataFrame({"y": y, "plate": plate}, X.index)
    settings = QUICK | {"outcome": {"column": "y", "positive": 1}, "batch": "plate"}
    found = netsvm.evaluate(X, sheet, models={"m": {}}, **settings)
    curve = found.plot("roc", Figure().subplots()).axes[0].lines[-1]
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(area, abs=0.1)


def test_the_oldest_patients_risks_allow_for_their_other_deaths():
    errors = [competing_by_age(seed)[0] for seed in range(3)]
    assert np.mean(errors) == pytest.approx(0, abs=0.02)


def test_a_competing_events_model_is_saved_and_written_out(tmp_path):
    _, found, X, sheet = competing_by_age(0)
    found.save(tmp_path)
    model = netsvm.load_results(tmp_path).model("cox")
    table = model.score_table(X[:5], samples=sheet)
    terms = found.tables["coefficients"].query("model == 'cox'").set_index("term")
    value = terms["weight"]
    times = [term.partition(":")[2] for term in terms.index if term.startswith("baseline_risk")]
    times = [time for time in times if float(time) <= 5]
    for sample, row in table.iterrows():
        age = (sheet["age"][sample] - terms["mean"]["age"]) / terms["sd"]["age"]
        rival = np.exp(
            value["competing_slope"] * row["decision"] + value["competing_weight:age"] * age
        )
        free = (1 - value[[f"baseline_risk:{t}" for t in times]].to_numpy()) ** np.exp(
            value["calibration_slope"] * row["decision"]
        )
        spared = np.exp(-rival * value[[f"competing_hazard:{t}" for t in times]].to_numpy())
        assert row["risk:5"] == pytest.approx(-np.diff(free, prepend=1) @ spared)


def test_cumulative_incidences_are_not_judged_against_kaplan_meier():
    X, sheets = zip(*(WORLD.cohort(name, 150, signal=0.4) for name in "ab"), strict=True)
    sheets[0]["relapse"] = sheets[0]["relapse"].mask(np.arange(150) % 4 == 0, 2)
    keys = {"a": {"outcome": FOLLOW_UP | {"competing": [2]}}, "b": {"role": "test"}}
    given = (dict(zip("ab", tables, strict=True)) for tables in (X, sheets))
    rows = netsvm.evaluate(*given, cohorts=keys, models={"m": {}}, **QUICK).tables["transfer"]
    assert one(rows, "estimate", metric="c_index") > 0.6
    assert "competing" in one(rows, "note", metric="observed_expected")
    assert np.isnan(one(rows, "estimate", metric="observed_expected"))


def test_stage_has_a_reference_and_ranges_make_subgroups_with_hazard_ratios():
    X, sheet = WORLD.cohort("a", 200, signal=0.4)
    keys = {"categorical": "grade", "adjust_for": ["grade", "size_cm"], "subgroups": "age"}
    keys["recode"] = {"age": {"< 55": "young", ">= 55": "old"}}
    models = {"m": {"estimator": "cox"}, "mixed": {"estimator": "cox", "covariates": "grade"}}
    tables = netsvm.evaluate(X, sheet, models=models, **keys, **QUICK).tables
    grades = tables["multivariable"].query("model == 'm' and term == 'grade'")
    assert grades[["level", "reference"]].to_numpy().tolist() == [["2", "1"], ["3", "1"]]
    assert "grade=3" in set(tables["coefficients"]["term"])
    assert {"1", "2", "3"} <= set(tables["characteristics"].query("variable == 'grade'")["level"])
    ratios = tables["subgroups"].query("model == 'm' and metric == 'hazard_ratio_per_sd'")
    assert one(ratios, "patients", level="young") == (sheet["age"] < 55).sum()
    assert (ratios["low"] > 1).all()


def test_ranges_that_overlap_are_refused_and_a_single_value_goes_first():
    sheet = pd.DataFrame({"age": [40.0, 65, 999, np.nan]})
    recoded = recode_samples(sheet, {"age": {999: None, "< 65": "young", ">= 65": "old"}})
    assert recoded["age"].fillna("").tolist() == ["young", "old", "", ""]
    with pytest.raises(NetsvmError, match="65 is in several ranges"):
        recode_samples(sheet, {"age": {"<= 65": "young", ">= 65": "old"}})


def test_a_mark_finds_shared_patients_under_new_names_or_values_and_no_others():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        ours, theirs = (
            pd.DataFrame(rng.normal(size=(200, 30))).add_prefix(name, axis=0) for name in "ab"
        )
        mark = mark_of(ours)
        assert not shares_patients(mark, theirs)
        mixed = pd.concat([ours[:70], theirs[:130]])
        assert shares_patients(mark, mixed.reset_index(drop=True))
        assert shares_patients(mark, 2 * mixed)


def test_a_runs_coefficients_know_their_patients_after_a_filter_and_from_a_pool(tmp_path):
    cohorts = {name: write_cohort(tmp_path, name, signal=0) for name in "abc"}
    trained = {"a": cohorts["a"] | {"filter": {"er": "positive"}}, "b": cohorts["b"]}
    run_study(small_config(tmp_path, cohorts=trained, networks={}, models={"m": {"C": 1}}))
    file = tmp_path / "results/tables/coefficients.tsv"
    assert "a-0" not in file.read_text()

    def asked(cohort, source, **keys):
        signature = {"path": str(file), "cohort": source, **keys}
        config = {"cohorts": {"x": cohorts[cohort]}, "models": {"s": {"signature": signature}}}
        return [question.text for question in questions_of(config)]

    assert "those in x" in asked("a", "a")[0]
    assert asked("b", "pooled")
    assert not asked("b", "a")
    assert not asked("c", "pooled")
    pd.read_csv(file, sep="\t").drop(columns="trained_on").to_csv(file, sep="\t", index=False)
    assert "does not say where" in asked("c", "a")[0]
    assert not asked("c", "a", independent=True)
