"""The genes, regions and sets that a study names: planted ones, known ones, and none in noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import netsvm
from benchmarks.validation import permuted_outcome
from netsvm.config.run import parse_config
from netsvm.report.chapters.recurrence import passed_over
from netsvm.study.plan import Plan
from netsvm.study.steps.model_setup import model_data, train_on_all
from tests.project import FOLLOW_UP, WORLD, one, prepared, results_of, small_config, write_cohort

SMOOTHING = {"name": "diffusion", "t": [0.3, 1, 3], "normalized": True}
PANEL = {"graph_kernel": "regularized", "l1_ratio": 0.5, "max_genes": 10}
PLANTED = WORLD.genes.query("effect != 0").index


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    lines = ["\t".join([f"m{n}", "", *own.index]) for n, own in WORLD.genes.groupby("module")]
    (folder / "sets.gmt").write_text("\n".join(lines))

    def with_constant(expression, sheet):
        expression[WORLD.genes.query("measured and effect == 0").index[0]] = 7.0

    models = {
        "cox": {"estimator": "cox", "graph_kernel": SMOOTHING, "covariates": "age"},
        "panel": {"estimator": "cox", **PANEL},
        "listed": {"estimator": "cox", "genes": list(WORLD.genes.query("measured").index[:31])},
    }
    cohorts = {"a": write_cohort(folder, "a", 200, with_constant, signal=0.3)}
    sets = {"collections": {"modules": str(folder / "sets.gmt")}}
    return results_of(small_config(folder, cohorts=cohorts, models=models, gene_sets=sets)).tables


def test_the_top_genes_are_planted_and_a_constant_one_comes_last(tables):
    genes = tables["gene_weights"].query("model == 'cox'")
    assert genes["gene"].head(20).isin(PLANTED).all()
    assert list(genes.iloc[-1][["loading", "frequency"]]) == [0, 0]
    assert tables["gene_weights"].query("model == 'listed'")["frequency"].sum() == pytest.approx(7)


def test_a_models_own_genes_recur_more_than_on_permuted_outcomes(tables):
    row = tables["recurrence"].query("model == 'cox' and size == 20").iloc[0]
    assert row["overlap"] > 2 * row["overlap_permuted"]
    assert row["replication"] > 1.3 > 0.8 > abs(row["replication_permuted"])


@pytest.mark.parametrize("model", ["cox", "panel"])
def test_planted_sets_lead_and_name_their_genes_and_their_regions(tables, model):
    sets = tables["gene_sets"].query("model == @model").head(3).sort_values("gene_set")
    assert list(sets["gene_set"]) == ["m0", "m1", "m2"]
    assert list(np.sign(sets["z"])) == [1, -1, 1]
    assert (sets["q_value"] < 0.05).all()
    assert set(", ".join(sets["leading_genes"]).split(", ")) <= set(PLANTED)
    regions = tables["regions"].query("model == @model and q_value <= 0.05")
    assert set(regions["name"]) == {"m0", "m1", "m2"}


def test_the_map_has_every_analysed_gene_in_a_place_of_its_own(tables):
    places = tables["map"]
    assert set(places["gene"]) == set(tables["gene_weights"].query("model == 'cox'")["gene"])
    points = places["x"].to_numpy() + 1j * places["y"].to_numpy()
    assert np.sort(np.abs(points[:, None] - points), axis=1)[:, 1].min() > 1.2


def test_permuted_outcomes_pass_at_no_more_than_the_stated_rate():
    rates = pd.DataFrame(map(permuted_outcome, range(8))).mean()
    assert 0 < rates["regions at p <= 0.05"] < 0.1
    assert 0 < rates["gene_sets at p <= 0.05"] < 0.1


@pytest.mark.parametrize(
    ("cohort", "signal", "is_run"),
    [("a", 0.1, True), ("a", 0, True), ("b", 0, False)],
    ids=["a real gain", "a gain by chance", "no gain"],
)
def test_unset_shuffles_run_only_where_they_can_change_a_verdict(cohort, signal, is_run):
    X, sheet = WORLD.cohort(cohort, 400, signal=signal)
    models = {"m": {"estimator": "cox", "graph_kernel": SMOOTHING | {"t": 3}, "C": 0.3}}
    settings = {"outcome": FOLLOW_UP, "models": models, "validation": {"repeats": 2}}
    tables = netsvm.evaluate(X, sheet, WORLD.network, progress=False, **settings).tables
    assert set(tables["control_draws"]["draw"]) == set(range(1, 20) if is_run else [])
    assert (one(tables["comparisons"], "low", metric="c_index") > 0) == is_run
    assert (one(tables["comparisons"], "verdict", metric="c_index") == "helps") == (signal > 0)


def test_a_number_of_shuffles_is_always_run(tmp_path):
    plan = Plan(parse_config(small_config(tmp_path, controls={"shuffles": 19})))
    assert plan.controls("smooth", is_contender=False) == {"shuffled": 19}


def genes_for_status(real_data, folder, column, grids, seed):
    """Give the gene table of a tuned SVM on STRING, for each grid of t."""
    folder = real_data / "cohorts" / folder
    (matrix,) = folder.glob("[em]*.tsv.gz")
    cohort = {"expression": str(matrix), "samples": str(folder / "samples.tsv")}
    models = {f"m{n}": {"graph_kernel": SMOOTHING | {"t": t}} for n, t in enumerate(grids)}
    study = prepared(
        {
            "seed": seed,
            "cohorts": {"a": cohort | {"outcome": {"column": column, "positive": 1}}},
            "networks": {"net": str(real_data / "networks/string_v12_700_notextmining.tsv.gz")},
            "models": models,
        }
    )
    data = study.datasets["a", "net"]
    known = data.data.labelled()
    X, is_positive = known.expression, known.y == 1
    own = pd.Series(
        ttest_ind(X[is_positive], X[~is_positive], equal_var=False).statistic, X.columns
    )
    for name in models:
        # One fit does not repay the kernel's dense block.
        kernel = study.kernel(replace(study.plan.kernel(name), dense=False), data)
        model = study.plan.model("a", name)
        genes = train_on_all(model, model_data(model, data, kernel), kernel).model.weights
        yield genes.assign(t=own)


@pytest.mark.parametrize(
    ("folder", "column", "gene", "grids"),
    [
        ("scanb_gse96058", "er", "ESR1", [0.3, 1, 3]),
        ("scanb_gse96058", "her2", "ERBB2", [0.3, 1, 3]),
        ("tcga_ucec_mutations", "serous", "TP53", [[0.3, 1, 3]]),
    ],
)
def test_a_marker_is_among_the_top_five_for_its_own_status(real_data, folder, column, gene, grids):
    for genes in genes_for_status(real_data, folder, column, grids, seed=1):
        assert genes.loc[gene, "rank"] <= 5


def test_a_marker_that_hard_shrinkage_misses_is_named(real_data):
    """With these inner folds, tuning takes C = 0.1, and the model follows broader patterns."""
    (genes,) = genes_for_status(real_data, "scanb_gse96058", "her2", [0.3], seed=0)
    (sentence,) = passed_over(genes.reset_index())
    assert f"ERBB2 (rank {genes.loc['ERBB2', 'rank']:,.0f})" in sentence
