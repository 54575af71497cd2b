"""A few matches between two cohorts are asked about. Many, copies and namesakes are not."""

import numpy as np
import pandas as pd
import pytest
import yaml

import netsvm
from benchmarks.splits import searched
from netsvm import NetsvmError
from netsvm.questions import UnansweredError, answered
from tests.project import FOLLOW_UP, prepared, questions_of, run_study, small_config
from tests.study.test_questions import CLASSES, keys_asked, saved, study


def tumours(rng, name, count=40):
    names = [f"{name}{number}x" for number in range(count)]
    values = rng.normal(8, 1, (count, 150))
    sheet = pd.DataFrame({"response": rng.permutation(np.resize(["poor", "good"], count))}, names)
    return pd.DataFrame(values, names).add_prefix("G"), sheet


def two_cohorts(matches, noise=0.4, seed=0):
    """The first samples of the cohort `b` resemble those of `a`."""
    rng = np.random.default_rng(seed)
    first, second = tumours(rng, "kq"), tumours(rng, "zq")
    second[0].iloc[:matches] = first[0].iloc[:matches] + rng.normal(0, noise, (matches, 150))
    return first, second


def on_disk(folder, first, second, **keys):
    return study(a=saved(folder, "a", *first), b=saved(folder, "b", *second, role="test", **keys))


def shared(config):
    pairs = prepared(config).shared.tables["shared_patients"]
    return dict(zip(pairs["other_sample"], pairs["sample"], strict=True))


@pytest.mark.parametrize("matches", [0, 1, 5, 6, 20])
def test_few_matches_are_asked_about_and_many_are_shared(tmp_path, matches):
    for seed in range(2):
        config = on_disk(tmp_path, *two_cohorts(matches, seed=seed))
        questions = questions_of(config)
        assert len(questions) == (matches in (1, 5))
        for question in questions:
            yes, no = (answered(config["cohorts"]["b"], answer) for answer in question.answers)
            config["cohorts"]["b"] = no
            assert shared(config) == {}
            config["cohorts"]["b"] = yes
        assert shared(config) == {f"zq{n}x": f"kq{n}x" for n in range(matches)}


def test_a_copy_or_a_namesake_needs_no_question(tmp_path):
    first, (expression, sheet) = two_cohorts(2)
    expression.iloc[0] = first[0].iloc[0].round(2)
    second = [table.rename({"zq1x": "kq1x"}) for table in (expression, sheet)]
    assert shared(on_disk(tmp_path, first, second)) == {"zq0x": "kq0x", "kq1x": "kq1x"}


@pytest.mark.parametrize("genes", [12, 150])
def test_a_copy_is_found_beside_its_look_alike_and_on_a_small_panel(tmp_path, genes):
    first, second = two_cohorts(0)
    first[0].iloc[1] = first[0].iloc[0] + np.random.default_rng(0).normal(0, 0.2, 150)
    second[0].iloc[5] = first[0].iloc[1].round(2)
    first, second = ((expression.iloc[:, :genes], sheet) for expression, sheet in (first, second))
    pairs = prepared(on_disk(tmp_path, first, second)).shared.tables["shared_patients"]
    assert list(pairs.query("sample == 'kq1x'")["other_sample"]) == ["zq5x"]
    assert set(pairs.query("cohort != other_cohort")["other_sample"]) == {"zq5x"}


def test_copies_do_not_vouch_for_a_lone_match(tmp_path):
    first, second = two_cohorts(1)
    second[0].iloc[10:20] = first[0].iloc[10:20]
    (question,) = questions_of(on_disk(tmp_path, first, second))
    assert question.answers[0].value == {"zq0x": True}


@pytest.mark.parametrize(
    ("form", "size", "outcome"),
    [("TCGA-{:02}-{:04}", 2, CLASSES), ("H{}_{}", 8, CLASSES), ("H{}_{}", 2, FOLLOW_UP)],
)
def test_a_hospitals_code_is_no_patients_name(tmp_path, form, size, outcome):
    """Each hospital leaves its mark on the profiles, and has a usual first follow-up."""
    rng = np.random.default_rng(0)
    marks = rng.normal(0, 0.7, (20, 150)).repeat(size, axis=0)
    cohorts = {}
    for start, name in enumerate("ab"):
        expression, sheet = tumours(rng, name, 20 * size)
        sheet["years"] = rng.uniform(1, 9, len(sheet))
        sheet.iloc[::size, 1] = np.linspace(1, 9, 20)
        sheet["relapse"] = 1 * (sheet["response"] == "poor")
        names = [form.format(n // size, 1000 * start + n) for n in range(len(sheet))]
        tables = [table.set_axis(names) for table in (expression + marks, sheet)]
        cohorts[name] = saved(tmp_path, name, *tables, outcome)
    assert searched(cohorts)[1].empty


def test_an_answer_is_final_and_covers_only_its_samples(tmp_path):
    config = on_disk(tmp_path, *two_cohorts(10), shared_patients={"zq0x": False})
    config["cohorts"]["a"]["shared_patients"] = {"kq1x": False}
    assert set(shared(config)) == {f"zq{n}x" for n in range(2, 10)}
    (question,) = questions_of(on_disk(tmp_path, *two_cohorts(2), shared_patients={"zq0x": False}))
    assert question.answers[0].value == {"zq0x": False, "zq1x": True}


@pytest.mark.parametrize(("name", "cause"), [("zq99x", "has no sample"), ("zq9x", "no match")])
def test_an_answer_that_cannot_be_followed_is_refused(tmp_path, name, cause):
    with pytest.raises(NetsvmError, match=cause):
        prepared(on_disk(tmp_path, *two_cohorts(0), shared_patients={name: True}))


def test_answers_that_contradict_each_other_or_name_no_side_are_refused(tmp_path):
    config = on_disk(tmp_path, *two_cohorts(1), shared_patients={"zq0x": True})
    for answer, cause in [({"kq0x": False}, "true for one and false"), (["kq0x"], "S1: true")]:
        config["cohorts"]["a"]["shared_patients"] = answer
        with pytest.raises(NetsvmError, match=cause):
            prepared(config)


def test_remeasured_samples_are_found_on_a_panel_of_fifty_genes(tmp_path):
    cohorts = ((expression.iloc[:, :50], sheet) for expression, sheet in two_cohorts(10, 0.2))
    assert shared(on_disk(tmp_path, *cohorts)) == {f"zq{n}x": f"kq{n}x" for n in range(10)}


def test_the_question_comes_with_the_others_and_its_line_is_yaml(tmp_path):
    first, second = two_cohorts(1)
    first[0].iloc[5, 5] = -999
    second = [table.set_axis([f"{n:03}" for n in range(40)]) for table in second]
    config = on_disk(tmp_path, first, second)
    assert keys_asked(config) == ["expression.missing_values", "shared_patients"]
    line = str(questions_of(config)[1]).splitlines()[-1]
    assert yaml.safe_load(line) == {"shared_patients": {"000": False}}


def test_evaluate_asks_in_its_own_words():
    X, samples = ({"a": a, "b": b} for a, b in zip(*two_cohorts(1), strict=True))
    with pytest.raises(UnansweredError) as error:
        netsvm.evaluate(
            X, samples, outcome=CLASSES, models={"m": {}}, cohorts={"b": {"role": "test"}}
        )
    assert "cohorts={'b': {'role': 'test', 'shared_patients': {'zq0x': True}}}" in str(error.value)


def test_the_answers_decide_who_counts_and_are_not_sent_on(tmp_path):
    cohorts = on_disk(tmp_path, *two_cohorts(2), shared_patients={"zq0x": False})["cohorts"]
    cohorts["a"]["shared_patients"] = {"kq1x": True}
    config = small_config(tmp_path, cohorts=cohorts, networks={}, models={"m": {}})
    predictions = run_study(config, with_report=True)["external_predictions"]
    assert list(predictions["sample"][~predictions["counted"]]) == ["zq1x"]
    model = netsvm.load_model(tmp_path / "results/models/a/none/m.netsvm")
    texts = [(tmp_path / "results" / name).read_text() for name in ("report.html", "methods.txt")]
    assert "overruled for 1 sample" in texts[1]
    assert not any(name in "".join([*texts, str(model.provenance)]) for name in ("kq1x", "zq0x"))
