"""Whole studies of mutations, sequences and graphs, from the config to new samples' scores."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize

from netsvm import NetsvmError, Spectrum, Subtrees, evaluate, load_model, read_expression
from netsvm.logbook import Logbook
from netsvm.prediction.new_samples import NewData
from netsvm.prediction.predict import predict
from netsvm.report.methods import inputs as input_methods
from tests.project import WORLD, one, results_of, run_study, small_config

pytestmark = pytest.mark.filterwarnings("ignore:.*none of the model's features")

CLASSES = np.arange(60) % 2
GENES = WORLD.genes.index


def cohort(folder, name, expression, **keys):
    sheet = pd.DataFrame({"sample": [f"{name}{i}" for i in range(60)], "class": CLASSES})
    sheet.to_csv(folder / f"{name}.csv", index=False)
    outcome = {"column": "class", "positive": 1}
    samples = str(folder / f"{name}.csv")
    return {"expression": expression, "samples": samples, "outcome": outcome, **keys}


def without_network(folder, cohorts, model=None):
    config = small_config(folder, cohorts=cohorts, models={"m": model or {}})
    return {key: value for key, value in config.items() if key not in ("networks", "controls")}


def scores(model, path, **options):
    output = model.with_suffix(".tsv")
    predict(model, NewData(path, **options), output, Logbook())
    return pd.read_csv(output, sep="\t", index_col=0, dtype={"flags": str}).fillna({"flags": ""})


def by_hand(file, counts):
    """Give the intercept plus the weights times a sample's counts over their length."""
    model = load_model(file)
    values = pd.DataFrame(normalize(counts), counts.index, counts.columns)
    weights = model.gene_weights()["weight"]
    return values.reindex(columns=weights.index, fill_value=0) @ weights + model.intercept[0]


def write_mutations(folder, name, seed):
    rng = np.random.default_rng(seed)
    rates = np.full((60, len(GENES)), 0.02)
    rates[CLASSES == 1, :3] = 0.8
    table = pd.DataFrame(rng.random(rates.shape) < rates, [f"{name}{i}" for i in range(60)], GENES)
    table["OUTSIDE"] = rng.random(60) < 0.5
    table.iloc[0] = False
    pairs = table.rename_axis(index="sample", columns="gene").stack()
    pairs[pairs].index.to_frame().to_csv(folder / f"{name}.list", index=False)
    return table.astype(float)


@pytest.fixture(scope="module")
def mutations(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mutations")
    matrices = {name: write_mutations(folder, name, seed) for seed, name in enumerate("ab")}
    files = {
        name: {"path": str(folder / f"{name}.list"), "sequenced": str(folder / f"{name}.csv")}
        for name in matrices
    }
    cohorts = {name: cohort(folder, name, file) for name, file in files.items()}
    return folder, matrices, run_study(small_config(folder, cohorts=cohorts))


def test_mutations_in_another_cohort_and_in_new_patients(mutations):
    folder, matrices, tables = mutations
    model = folder / "results/models/a/net/smooth.netsvm"
    expected = by_hand(model, matrices["b"])
    external = tables["external_predictions"].query("train == 'a' and model == 'smooth'")
    assert_allclose(external["decision"], expected[external["sample"]], atol=1e-5)
    new = scores(model, folder / "b.list", sequenced=folder / "b.csv")
    assert_allclose(new["decision"], expected[new.index], atol=1e-5)
    assert (len(new), new["weight_missing"].max()) == (60, 0)
    assert new.at["b0", "flags"] == "no_features"
    assert_allclose(load_model(model).decision_function(matrices["b"][1::2]), expected[1::2])
    assert one(tables["transfer"], "estimate", train="a", model="smooth", metric="auc") > 0.9


def test_a_pool_of_mutations_has_the_genes_of_either_cohort(mutations):
    folder, matrices, _ = mutations
    (file,) = (folder / "results/models").glob("pool*/net/smooth.netsvm")
    model = load_model(file)
    both = pd.concat(matrices.values())
    mutated = both[GENES].columns[both[GENES].any()]
    assert sorted(model.genes) == sorted(mutated)
    assert not model.needs_z_scores
    means = pd.DataFrame(normalize(both), columns=both.columns)[model.genes].mean()
    assert_allclose(model.components["expression"].encoder.mean, means)


def test_evaluate_scales_as_a_run_does(mutations):
    folder, matrices, _ = mutations
    counted = read_expression(folder / "a.list", sequenced=folder / "a.csv", logbook=Logbook())
    settings = {key: small_config(folder)[key] for key in ("models", "validation", "controls")}
    settings |= {"outcome": {"column": "class", "positive": 1}, "progress": False}
    sheet = pd.read_csv(folder / "a.csv", index_col=0)
    expected = load_model(folder / "results/models/a/net/smooth.netsvm").gene_weights()["weight"]
    for X, scale in (counted, None), (matrices["a"][counted.columns], "unit_length"):
        results = evaluate({"a": X}, {"a": sheet}, {"net": WORLD.network}, scale=scale, **settings)
        weights = results.tables["gene_weights"].query("model == 'smooth'").set_index("gene")
        assert_allclose(weights["weight"][expected.index], expected, atol=1e-6)


def write_sequences(path, name, seed):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice(list("ACGT"), 30)) + "GATTC" * kind for kind in CLASSES]
    path.write_text("".join(f">{name}{i}\n{text}\n" for i, text in enumerate(texts)))
    return texts


def test_sequences(tmp_path):
    write_sequences(tmp_path / "a.fa", "a", 0)
    texts = write_sequences(tmp_path / "b.fa", "b", 1)
    cohorts = {
        "a": cohort(tmp_path, "a", {"path": str(tmp_path / "a.fa"), "k": 5}),
        "b": cohort(tmp_path, "b", {"path": str(tmp_path / "b.fa"), "k": 4}, role="test"),
    }
    tables = run_study(without_network(tmp_path, cohorts))
    assert one(tables["gene_weights"], "gene", rank=1) == "GATTC"
    methods = " ".join(input_methods.cohorts(results_of(without_network(tmp_path, cohorts)), None))
    assert "5-mers (the spectrum kernel). Each sample's values were scaled to unit" in methods
    assert "`k: 4`" in tables["transfer"]["note"].iloc[0]
    model = tmp_path / "results/models/a/none/m.netsvm"
    counts = Spectrum(5).set_output(transform="pandas").fit_transform(texts)
    assert_allclose(scores(model, tmp_path / "b.fa")["decision"], by_hand(model, counts), atol=1e-5)
    cohorts["b"]["role"] = "train"
    with pytest.raises(NetsvmError, match="unlike that of a"):
        run_study(without_network(tmp_path, cohorts))


def test_graphs_as_a_further_matrix(tmp_path):
    (tmp_path / "graphs").mkdir()
    graphs = [(nx.cycle_graph if i % 2 else nx.path_graph)(4 + i % 7) for i in range(60)]
    for i, graph in enumerate(graphs):
        nx.write_graphml(graph, tmp_path / f"graphs/a{i}.graphml")
    X = WORLD.cohort("a", 60)[0].set_axis([f"a{i}" for i in range(60)])
    X.to_csv(tmp_path / "X.csv")
    shapes = {"path": str(tmp_path / "graphs"), "rounds": 2, "node_label": "none"}
    expression = {"path": str(tmp_path / "X.csv"), "scale": "unit_length"}
    cohorts = {"a": cohort(tmp_path, "a", expression, matrices={"shapes": shapes})}
    tables = run_study(without_network(tmp_path, cohorts, {"matrices": ["shapes"]}))
    assert one(tables["performance"], "estimate", model="m", metric="auc") > 0.9
    file = tmp_path / "results/models/a/none/m.netsvm"
    new = scores(file, tmp_path / "X.csv", matrices={"shapes": tmp_path / "graphs"})
    counts = Subtrees(2, None).set_output(transform="pandas").fit_transform(graphs)
    # At unit length, a sample's total amount makes no difference.
    larger = X.mul(np.arange(1, 61), axis=0)
    decision = load_model(file).decision_function(
        larger, matrices={"shapes": counts.set_axis(X.index)}
    )
    assert_allclose(new["decision"], decision, atol=1e-5)
