"""Leaks and nonsense values, planted at random strengths, give a refusal or the clean result."""

import numpy as np
import pandas as pd
import pytest

import netsvm
from netsvm import NetsvmError
from netsvm.config.run import parse_config
from netsvm.io.samples.follow_up import survival_outcome
from netsvm.questions import answered
from netsvm.report.scorecard import verdict_table
from tests.project import (
    WORLD,
    one,
    prepared,
    questions_of,
    results_of,
    run_study,
    small_config,
    write_cohort,
)

SEEDS = range(4)
WHOLE = {"time": "years", "event": "relapse"}
COX = {"models": {"cox": {"estimator": "cox"}}, "networks": {}}


def saved(folder, name, expression, sheet, **keys):
    files = {kind: str(folder / f"{name}_{kind}.tsv") for kind in ("expression", "samples")}
    expression.rename_axis("sample").T.to_csv(files["expression"], sep="\t")
    sheet.rename_axis("sample").to_csv(files["samples"], sep="\t")
    return {**files, "outcome": WHOLE, **keys}


def dataset(cohort, **sections):
    return prepared({"cohorts": {"a": cohort}, **COX, **sections}).datasets["a", "none"].data


@pytest.mark.parametrize("seed", SEEDS)
def test_one_table_gives_its_genes_and_no_clinical_column(seed, tmp_path):
    rng = np.random.default_rng(seed)
    expression, sheet = WORLD.cohort(f"a{seed}", 60)
    names = [["years", "relapse"], ["T", "E"], ["OS_MONTHS", "OS"], ["x1", "x2"]][seed]
    sheet = sheet.rename(columns=dict(zip(WHOLE.values(), names, strict=True)))
    both = expression.join(sheet)
    both[rng.permutation(both.columns)].to_csv(tmp_path / "both.csv")
    files = dict.fromkeys(["expression", "samples"], str(tmp_path / "both.csv"))
    cohort = files | {"outcome": dict(zip(WHOLE, names, strict=True))}
    (question,) = questions_of({"cohorts": {"a": cohort}, **COX})
    data = dataset(answered(cohort, question.answers[0]))
    pd.testing.assert_frame_equal(
        data.expression,
        expression,
        check_names=False,
        check_index_type=False,
        check_like=True,
        check_column_type=False,
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("column", ["participant_id", "bcr_patient_barcode", "code"])
def test_repeated_patients_are_asked_about_under_any_title(column, seed, tmp_path):
    rng = np.random.default_rng(seed)
    expression, sheet = WORLD.cohort(f"a{seed}", 40)
    patient = rng.permutation(np.repeat(range(40), rng.integers(2, 4)))
    names = [f"s{number}" for number in range(len(patient))]
    expression = expression.iloc[patient].set_axis(names)
    expression += rng.normal(0, rng.uniform(0.3, 2), expression.shape)
    sheet = sheet.iloc[patient].set_axis(names).assign(**{column: [f"q{p}" for p in patient]})
    cohort = saved(tmp_path, "a", expression, sheet)
    (question,) = questions_of({"cohorts": {"a": cohort}, **COX})
    found = dataset(answered(cohort, question.answers[0])).samples["patient"]
    assert (found.groupby(sheet[column]).nunique() == 1).all()
    assert found.nunique() == 40
    assert dataset(cohort | {"group": False}).samples["patient"].is_unique


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("place", ["expression", "age", "years"])
def test_a_code_is_refused_until_it_is_named_and_is_then_missing(place, seed, tmp_path):
    rng = np.random.default_rng(seed)
    code = [-999, 9999, -99, 99999][seed]

    def cohort(name, value):
        expression, sheet = WORLD.cohort(f"a{seed}", 80)
        table = expression if place == "expression" else sheet[[place]].astype(float)
        cells = np.random.default_rng(seed).random(table.shape) < share
        cells[0, 0] = True
        table = table.mask(cells, value)
        if place == "expression":
            return saved(tmp_path, name, table, sheet)
        return saved(tmp_path, name, expression, sheet.assign(**table))

    share = rng.uniform(0.002, 0.06)
    models = {"models": {"cox": {"covariates": "age"}}}
    with pytest.raises(NetsvmError, match=r"missing_values|negative"):
        dataset(cohort("coded", code), **models)
    named = dataset(cohort("coded", code) | {"missing_values": code}, **models)
    clean = dataset(cohort("clean", np.nan), **models)
    pd.testing.assert_frame_equal(named.samples, clean.samples)
    for name, table in clean.tables.items():
        pd.testing.assert_frame_equal(named.tables[name], table)


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_need_a_transform(seed, tmp_path):
    expression, sheet = WORLD.cohort("a", 40)
    counts = (2 ** (expression + np.random.default_rng(seed).uniform(-3, 3))).round()
    cohort = saved(tmp_path, "a", counts, sheet)
    with pytest.raises(NetsvmError, match="transform: log_cpm"):
        dataset(cohort)
    with pytest.raises(NetsvmError, match="transform"):
        netsvm.evaluate(counts, sheet, outcome=WHOLE, models=COX["models"])
    stated = cohort | {"expression": {"path": cohort["expression"], "transform": "none"}}
    assert dataset(stated).expression.max(axis=None) == counts.max(axis=None)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("are_the_same", [True, False])
def test_equal_names_are_shared_patients_only_if_more_agrees(are_the_same, seed, tmp_path):
    rng = np.random.default_rng(seed)
    first = [table.set_axis(range(1, 61)) for table in WORLD.cohort(f"a{seed}", 60)]
    second = [table.set_axis(range(1, 61)) for table in WORLD.cohort(f"b{seed}", 60)]
    if are_the_same:
        second = [first[0] + rng.normal(0, rng.uniform(1, 4), first[0].shape), first[1]]
    cohorts = {"a": saved(tmp_path, "a", *first), "b": saved(tmp_path, "b", *second, role="test")}
    shared = prepared({"cohorts": cohorts, **COX}).shared.tables["shared_patients"]
    assert len(shared) == 60 * are_the_same


@pytest.mark.parametrize("by", ["group", "column", "stem"])
@pytest.mark.parametrize("are_the_same", [True, False])
def test_patients_are_known_in_another_cohort_under_other_samples_names(are_the_same, by, tmp_path):
    first, second = (list(WORLD.cohort(name, 60)) for name in "ab")
    if are_the_same:
        second = [first[0] + np.random.default_rng(0).normal(0, 3, first[0].shape), first[1]]
    cohorts = {}
    for start, (name, (expression, sheet)) in enumerate({"a": first, "b": second}.items()):
        names = [f"p{n}_{name}" if by == "stem" else f"GSM{100 * start + n}" for n in range(60)]
        sheet = sheet.set_axis(names)
        if by != "stem":
            sheet["who" if by == "group" else "patient_id"] = range(60)
        keys = {"group": "who"} if by == "group" else {}
        cohorts[name] = saved(tmp_path, name, expression.set_axis(names), sheet, **keys)
    shared = prepared({"cohorts": cohorts, **COX}).shared.tables["shared_patients"]
    assert len(shared) == 60 * are_the_same


@pytest.mark.parametrize("form", ["P{patient}_{visit}", "{visit}_P{patient}"])
def test_a_patients_name_may_start_or_end_the_samples(form, tmp_path):
    expression, sheet = WORLD.cohort("a", 40)
    rows = np.repeat(range(40), 3)
    names = [form.format(patient=n, visit=v) for n in range(40) for v in ("pre", "on", "post")]
    expression = expression.iloc[rows].set_axis(names)
    expression += np.random.default_rng(0).normal(0, 2, expression.shape)
    cohort = saved(tmp_path, "a", expression, sheet.iloc[rows].set_axis(names))
    (question,) = questions_of({"cohorts": {"a": cohort}, **COX})
    assert dataset(answered(cohort, question.answers[0])).samples["patient"].nunique() == 40


def test_a_copy_of_the_outcome_is_asked_about_whatever_its_name(tmp_path):
    expression, sheet = WORLD.cohort("a", 60)
    copies = {"SURV1": (sheet["years"] * 365).round(), "K2": 2 - sheet["relapse"]}
    cohort = saved(tmp_path, "a", expression.iloc[:, :50].assign(**copies), sheet)
    with pytest.raises(NetsvmError, match=r"not_genes: \[SURV1, K2\]"):
        dataset(cohort)
    assert set(dataset(cohort | {"not_genes": list(copies)}).expression) == set(
        expression.columns[:50]
    )
    assert dataset(cohort | {"not_genes": []}).expression.shape[1] == 52
    with pytest.raises(NetsvmError, match="'SURV2', which no matrix has"):
        dataset(cohort | {"not_genes": ["SURV2"]})


def test_a_code_is_no_class(tmp_path):
    expression, sheet = WORLD.cohort("a", 60)
    sheet.loc[sheet.index[:5], "relapse"] = -999
    cohort = saved(tmp_path, "a", expression, sheet, outcome={"column": "relapse", "positive": 1})
    with pytest.raises(NetsvmError, match=r"missing_values: \[-999\]"):
        dataset(cohort, models={"m": {}})
    assert len(dataset(cohort | {"missing_values": -999}, models={"m": {}}).labelled()) == 55


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        (None, [39_000, 39_500, 41_000], "spreadsheet's dates"),
        (None, [2009, 2011, 2017], "calendar years"),
        ("2001-01-01", ["2003-05-01", "2004-01-01", "9999-12-31"], "'9999-12-31' is no real date"),
        ("1900-01-01", ["2003-05-01", "2004-01-01", "2005-01-01"], "'1900-01-01' is no real date"),
    ],
)
def test_what_only_looks_like_a_time_is_refused(start, end, message):
    sheet = pd.DataFrame({"start": start, "end": end, "event": [1, 0, 1]})
    with pytest.raises(NetsvmError, match=message):
        survival_outcome(sheet, {"from": "start", "to": ["end"]} if start else "end", "event")


def test_a_batch_that_makes_the_outcome_does_not_reach_the_first_screen(tmp_path):
    def confounded(expression, sheet):
        rng = np.random.default_rng(0)
        sheet["Batch"] = np.arange(len(sheet)) % 2
        sheet["response"] = rng.random(len(sheet)) < 0.15 + 0.7 * sheet["Batch"]
        expression += np.outer(sheet["Batch"], rng.normal(size=expression.shape[1]))

    cohort = write_cohort(tmp_path, "a", 300, confounded, signal=0)
    cohort["outcome"] = {"column": "response", "positive": True}
    config = {"cohorts": {"a": cohort}, "models": {"svm": {}}, "validation": {"repeats": 2}}
    (question,) = questions_of(config)
    results = results_of(config | {"cohorts": {"a": answered(cohort, question.answers[0])}})
    assert one(results.tables["performance"], "estimate", metric="auc") > 0.78
    first = verdict_table(results).iloc[0]
    assert "within batches" in first["question"]
    assert first["verdict"] == "may be chance"


def test_listed_genes_are_kept_off_the_network_and_matched_without_one(tmp_path):
    genes = list(WORLD.genes.query("measured and effect > 0").index[:6])
    old = {gene: f"OLD{number}" for number, gene in enumerate(genes[:4])}
    table = pd.DataFrame({"symbol": [*old, "APART"], "prev_symbol": [*old.values(), ""]})
    table.to_csv(tmp_path / "ids.csv", index=False)

    def with_extra(expression, sheet):
        expression["APART"] = expression[genes[0]] + sheet["grade"]

    def renamed(expression, sheet):
        with_extra(expression, sheet)
        expression.rename(columns=old, inplace=True)

    cohorts = {"a": write_cohort(tmp_path, "a", edit=with_extra)}
    cohorts["b"] = write_cohort(tmp_path, "b", edit=renamed) | {"role": "test"}
    keys = {"models": {"m": {"genes": [*genes, "APART"]}}, "identifiers": str(tmp_path / "ids.csv")}
    config = small_config(tmp_path, cohorts=cohorts, **keys)
    for tables in (results_of(config).tables, results_of(config | {"networks": {}}).tables):
        assert set(tables["gene_weights"]["gene"]) == {*genes, "APART"}
        assert set(tables["transfer"]["weight_covered"]) == {1}


def test_what_is_meant_to_be_sent_names_no_sample_and_no_path(tmp_path):
    def private(expression, sheet):
        sheet["hiv"] = np.arange(len(sheet)) % 9 == 0
        sheet["dose"] = expression.iloc[:, :5].sum(axis=1)
        expression.iloc[3] = expression.iloc[2] + 0.01
        expression.iloc[4, 10:] = np.nan

    keys = {"filter": {"hiv": False}, "outcome": {"column": "dose", "continuous": True}}
    cohorts = {name: write_cohort(tmp_path, name, 50, private) | keys for name in ("xq", "zq")}
    cohorts["zq"]["role"] = "test"
    models = {"linear": {"estimator": "ridge"}, "curved": {"estimator": "svr", "kernel": "rbf"}}
    config = small_config(tmp_path, cohorts=cohorts, models=models)
    tables = run_study(config, with_report=True)
    output = tmp_path / "results"
    for file in [output / "report.html", output / "methods.txt", *output.glob("figures/**/*.*")]:
        assert "q-0" not in file.read_text("utf-8"), file
    assert "xq-001" in set(tables["inputs"]["name"])

    assert [file.name for file in output.glob("models/*/*/*")] == ["linear.netsvm"]
    assert "curved" in set(tables["transfer"].dropna(subset="estimate")["model"])
    assert any("patient_data: true" in text for text in parse_config(config).cautions())
    provenance = netsvm.load_model(output / "models/xq/net/linear.netsvm").provenance
    assert "xq_expression.tsv" in provenance["inputs"]
    assert tmp_path.name not in str(provenance)
