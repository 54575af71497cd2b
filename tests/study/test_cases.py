"""Small studies of invented values, from tests/cases, that are easy to misread."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml

from netsvm.cli import main
from netsvm.questions import answered
from tests.project import one, prepared, questions_of, results_of

CASES = Path(__file__).parents[1] / "cases"
TWO_FILES = "--expression expression.csv --samples samples.csv"
ONE_FILE = "--expression table.csv"
TYPE = "--column type --positive a"
INIT = {
    "call-columns": f"{TWO_FILES} {TYPE}",
    "clinical-number-kept-as-gene": f"{ONE_FILE} --column _class --positive case",
    "init-writes-no-config": f"--expression reports --samples samples.csv {TYPE}",
    "log2-intensities-logged-again": f"{TWO_FILES} --column response --positive resistant",
    "many-replicates-missed": f"{ONE_FILE} --column genotype --positive mut",
    "no-sample-names": f"{ONE_FILE} --column dx --positive tumour",
    "outcomes-after-200-columns": ONE_FILE,
    "rare-proteins-called-outcome-copies": f"{TWO_FILES} --column response --positive resistant",
    "rare-site-merges-patients": f"{TWO_FILES} --time months --event event",
    "running-number-first": f"{ONE_FILE} --column Class --positive tumour",
    "start-stop-numbers": f"{TWO_FILES} --time entry_age,exit_age --event event",
    "text-columns-with-samples-file": f"{TWO_FILES} --column response --positive R",
}


@pytest.fixture
def case(tmp_path, monkeypatch):
    """Give a case's config: its own, or the one that `netsvm init` writes for it."""

    def load(name, options=""):
        monkeypatch.chdir(shutil.copytree(CASES / name, tmp_path / name))
        if name in INIT:
            arguments = (options or INIT[name]).split()
            monkeypatch.setattr(sys, "argv", ["netsvm", "init", "--network", "none", *arguments])
            with pytest.raises(SystemExit):
                main()
        return yaml.safe_load(Path("config.yaml").read_text())

    return load


def first_cohort(config):
    return next(iter(prepared(config).datasets.values())).data.with_outcome()


def with_first_answers(config):
    for question in questions_of(config):
        name = question.section[1]
        config["cohorts"][name] = answered(config["cohorts"][name], question.answers[0])
    return config


@pytest.mark.parametrize(
    ("name", "patients", "genes"),
    [
        ("beadchip-taken-for-patient", 192, 150),
        ("ct-values-refused", 80, 30),
        ("gleason-9-refused", 80, 150),
        ("log2-intensities-logged-again", 40, 60),
        ("no-sample-names", 40, 20),
        ("normals-merged", 68, 150),
        ("protein-names-dropped", 80, 150),
        ("pt-merges-patients", 200, 150),
        ("rare-proteins-called-outcome-copies", 26, 80),
        ("rare-site-merges-patients", 60, 200),
        ("running-number-first", 40, 20),
        ("text-columns-with-samples-file", 40, 20),
    ],
)
def test_an_honest_study_is_read_whole_without_a_question(case, name, patients, genes):
    config = case(name)
    data = first_cohort(config)
    assert (data.samples["patient"].nunique(), data.expression.shape[1]) == (patients, genes)
    assert "transform" not in str(config)


def test_a_table_under_pandas_own_index_is_read(case):
    config = case(
        "no-sample-names", "--expression table_with_index.csv --column dx --positive tumour"
    )
    assert first_cohort(config).expression.shape == (40, 20)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("call-columns", "transform: log2"),
        ("clinical-number-kept-as-gene", "_age, _marker A/marker B ratio]"),
        ("defining-mutation-dropped", "not_genes: [IDH1]"),
        ("init-writes-no-config", "value_column: Raw Counts"),
        ("other-endpoint-is-gene-ttp", "not_genes: [TTP]"),
        ("plate-no-batch", "batch: plate"),
    ],
)
def test_a_doubt_is_asked_about_and_the_answer_settles_it(case, name, line):
    config = case(name)
    assert line in "\n".join(map(str, questions_of(config)))
    assert not questions_of(with_first_answers(with_first_answers(config)))


@pytest.mark.parametrize(
    ("name", "metric", "low", "high"),
    [
        ("many-replicates-missed", "auc", 0.2, 0.75),
        ("not-evaluable-pooled", "auc", 0.77, 0.9),
        ("outcome-minus-9", "r2", 0.5, 0.7),
        ("replicates-in-panel-by-name", "auc", 0.3, 0.62),
        ("zeros-in-log-matrix", "auc", 0.8, 0.9),
    ],
)
def test_the_answer_gives_the_right_figure(case, name, metric, low, high):
    config = case(name)
    assert len(questions_of(config)) == 1
    model = next(iter(config["models"].values()))
    quick = {"models": {"m": model}, "compare_with": [], "validation": {"repeats": 2, "C": [0.1]}}
    performance = results_of(with_first_answers(config) | quick).tables["performance"]
    assert low < one(performance, "estimate", metric=metric) < high


def test_a_defining_mutation_stays_once_it_is_called_a_gene(case):
    config = case("defining-mutation-dropped")
    config["cohorts"]["a"]["not_genes"] = []
    assert "IDH1" in first_cohort(config).expression


def test_two_ages_give_their_difference_as_the_follow_up(case):
    config = case("start-stop-numbers")
    assert "time" not in config["cohorts"]["discovery"]["outcome"]
    assert "# time: {from: entry_age, to: exit_age}" in Path("config.yaml").read_text()
    config["cohorts"]["discovery"]["outcome"]["time"] = {"from": "entry_age", "to": "exit_age"}
    data = first_cohort(config)
    sheet = data.tables["clinical"]
    assert data.samples["time"].tolist() == (sheet["exit_age"] - sheet["entry_age"]).tolist()


def test_the_outcomes_are_offered_from_behind_the_genes(case):
    case("outcomes-after-200-columns")
    offered = [
        line for line in Path("config.yaml").read_text().splitlines() if "outcome: {" in line
    ]
    assert "{time: months, event: event}" in offered[0]
    assert all(any(name in line for name in ("months", "event", "response")) for line in offered)


@pytest.mark.parametrize("name", ["subtype-names-shared", "tcga-site-taken-for-patient"])
def test_cohorts_with_like_names_share_no_patient(case, name):
    assert prepared(case(name)).shared.tables["shared_patients"].empty


def test_patients_with_an_amplified_gene_are_scored_and_counted(case):
    tables = results_of(case("amplified-gene-is-gross-fault")).tables
    assert tables["external_predictions"]["decision"].count() == 80
    assert set(tables["transfer"]["patients"].dropna()) == {80}


def test_genes_that_r_has_respelt_match_between_cohorts_without_a_network(case):
    config = case("dotted-genes-between-cohorts")
    dotted = results_of(config).tables["external_predictions"]
    header, rest = Path("b.csv").read_text().split("\n", 1)
    assert "HLA.A" in header
    Path("b.csv").write_text(header.replace(".", "-").replace("OS-time", "OS.time") + "\n" + rest)
    assert dotted.equals(results_of(config).tables["external_predictions"])
