"""The genes, regions and sets that a study names: planted ones, known ones, and none in noise."""

import numpy as np
import pandas as pd
import pytest

import netsvm
from benchmarks import gene_sets, known_answers
from netsvm.config.run import parse_config
from netsvm.evaluation.enrichment import ModelScores, judge_means, membership
from netsvm.report.overview import recurrence_in_words
from netsvm.study.plan import Plan
from tests.project import FOLLOW_UP, WORLD, one, results_of, small_config, write_cohort

pytestmark = pytest.mark.all_pairs_of_halves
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
    frequency = genes.groupby(genes["gene"].isin(PLANTED))["frequency"].mean()
    assert frequency[True] > 0.3 > 0.05 > frequency[False]


@pytest.mark.parametrize("model", ["cox", "panel", "listed"])
def test_the_list_of_genes_opens_with_the_strongest_of_each_view(tables, model):
    genes = tables["gene_weights"].query("model == @model").set_index("gene")
    assert list(genes["position"]) == list(range(1, len(genes) + 1))
    assert list(genes["rank"].head(20)) == list(range(1, min(len(genes), 20) + 1))
    for view, rank in {"weight": "rank_by_weight", "t": "rank_alone"}.items():
        assert genes.sort_values(rank)[view].abs().round(6).is_monotonic_decreasing
        assert (genes.loc[genes[rank] <= 5, "position"] <= 30).all()
    assert genes["rank"].iloc[30:].is_monotonic_increasing


def test_a_models_own_genes_recur_more_than_on_permuted_outcomes(tables):
    row = tables["recurrence"].query("model == 'cox' and size == 20").iloc[0]
    assert row["overlap"] > 2 * row["overlap_permuted"]
    assert row["replication"] > 1.3 > 0.8 > abs(row["replication_permuted"])
    assert row["score_correlation"] > 0.5 > abs(row["score_correlation_permuted"])


def test_a_panel_of_interchangeable_genes_is_said_to_give_one_score():
    """Thirty genes measure one programme equally well, so each half takes other ones."""
    rng = np.random.default_rng(0)
    programme = rng.normal(size=200)
    X = pd.DataFrame(rng.normal(size=(200, 150))).add_prefix("G").add_prefix("S", axis=0)
    X.iloc[:, :30] += 3 * programme[:, None]
    sheet = pd.DataFrame({"y": (programme + rng.normal(size=200) > 0).astype(int)}, X.index)
    results = netsvm.evaluate(
        X,
        sheet,
        outcome={"column": "y", "positive": 1},
        models={"lasso": {"estimator": "logistic", "l1_ratio": 1, "max_genes": 4}},
        validation={"folds": 2, "repeats": 1},
        progress=False,
    )
    row = results.tables["recurrence"].iloc[0]
    assert row["overlap"] < 0.5
    assert row["replication"] > 3
    text = recurrence_in_words(row)
    assert f"mean z of {row['replication']:.1f}" in text
    assert "Different genes give much the same score" in text


@pytest.mark.parametrize("model", ["cox", "panel"])
def test_planted_sets_lead_and_name_their_genes_and_their_regions(tables, model):
    sets = tables["gene_sets"].query("model == @model").head(3).sort_values("gene_set")
    assert list(sets["gene_set"]) == ["m0", "m1", "m2"]
    assert list(np.sign(sets["z"])) == [1, -1, 1]
    assert (sets["q_value"] < 0.05).all()
    assert set(", ".join(sets["leading_genes"]).split(", ")) <= set(PLANTED)
    regions = tables["regions"].query("model == @model and q_value <= 0.05")
    leading = regions.loc[regions["mean_loading"].abs().nlargest(3).index]
    assert set(leading["name"].str.split().str[0]) == {"m0", "m1", "m2"}
    assert all(f" of {row.size} genes)" in row.name for row in regions.itertuples())
    genes = tables["gene_weights"].query("model == @model and weight != 0")["gene"]
    assert list(sets["model_genes"]) == [
        (WORLD.genes["module"][genes] == n).sum() for n in range(3)
    ]


def test_the_map_has_every_analysed_gene_in_a_place_of_its_own(tables):
    places = tables["map"]
    assert set(places["gene"]) == set(tables["gene_weights"].query("model == 'cox'")["gene"])
    points = places["x"].to_numpy() + 1j * places["y"].to_numpy()
    assert np.sort(np.abs(points[:, None] - points), axis=1)[:, 1].min() > 1.2


def rates_of_passing(seed, batch_effect=0.0, covariate_effect=0.0, signal=0.0):
    """Of 20 sets, the first four have the signal, and the next eight echo batch and covariate."""
    rng = np.random.default_rng(seed)
    batch, covariate, own = np.arange(80) % 2, rng.normal(size=80), rng.normal(size=80)
    outcome = own + batch_effect * batch + covariate_effect * covariate
    programmes = rng.normal(size=(80, 20))
    programmes[:, :12] += np.repeat(np.c_[signal * own, 2 * batch, covariate], 4, axis=1)
    values = np.repeat(programmes, 5, axis=1) + rng.normal(size=(80, 100))
    scores = ModelScores(pd.RangeIndex(80), None, outcome[:, None], batch, covariate[:, None])
    outcomes = scores.outcomes(0, 199, seed)
    members = membership(np.arange(100).reshape(20, 5), pd.RangeIndex(100))
    return judge_means(outcomes, values, members, outcomes[0] @ values)["p_value"] <= 0.05


@pytest.mark.parametrize(
    "effects", [{}, {"batch_effect": 3}, {"covariate_effect": 2}, {"signal": 1, "batch_effect": 3}]
)
def test_only_related_sets_pass_more_often_than_the_stated_rate(effects):
    rates = np.mean([rates_of_passing(seed, **effects) for seed in range(100)], axis=0)
    assert rates[4:].reshape(4, 4).mean(axis=1) == pytest.approx(0.05, abs=0.035)
    assert rates[:4].mean() == pytest.approx(1 if "signal" in effects else 0.05, abs=0.035)


def test_a_batch_alone_gives_no_sets_no_regions_and_no_replication():
    rates = pd.DataFrame([gene_sets.rates("a batch alone", seed) for seed in range(4)]).mean()
    assert rates[["unrelated sets at p", "unrelated regions at p"]].max() < 0.13
    assert abs(rates["replication"]) < 0.5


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


@pytest.mark.parametrize("task", ["scanb_gse96058/er", "scanb_gse96058/her2"])
def test_the_first_config_gives_the_known_answers_under_every_seed(real_data, task):
    config = known_answers.config_of(real_data, task)
    for tables in known_answers.final_tables(config, range(3)):
        for answer in known_answers.TASKS[task][1]:
            assert answer.place(tables) <= answer.lowest, answer.text
