"""With 19 shuffles, a network that carries the signal helps, and an unrelated one does not."""

import numpy as np
import pandas as pd
import pytest

import netsvm
from benchmarks.simulate import simulate_world
from netsvm.graph import nulls

WORLD = simulate_world(1, modules=12, module_size=25, links=6)
SETTINGS = {
    "outcome": {"column": "label", "positive": 1},
    "models": {"smooth": {"graph_kernel": {"name": "diffusion", "t": 3, "normalized": True}}},
    "validation": {"folds": 4, "repeats": 1, "inner_folds": 2, "C": 0.1},
    "controls": {"shuffles": 19},
    "progress": False,
}


def auc_rows(network):
    """Each gene of one module shifts a little with the class: too little to show on its own."""
    rng = np.random.default_rng(0)
    label = np.resize([0, 1], 120)
    noise = rng.standard_normal((len(label), len(WORLD.genes)))
    values = noise + 0.4 * np.outer(label, WORLD.genes["module"] == 0)
    X = pd.DataFrame(values, columns=WORLD.genes.index).rename(index="s{:03d}".format)
    samples = pd.DataFrame({"label": label}, X.index)
    tables = netsvm.evaluate(X, samples, network, **SETTINGS).tables
    return [tables[name].query("metric == 'auc'").iloc[0] for name in ("comparisons", "controls")]


def test_the_true_network_helps():
    comparison, control = auc_rows(WORLD.network)
    assert comparison["verdict"] == "helps"
    assert control["p_value"] == 0.05
    assert control["real"] > control["control_mean"] + 0.1


def test_an_unrelated_network_does_not():
    genes = np.random.default_rng(1).permutation(WORLD.network.genes)
    comparison, control = auc_rows(netsvm.GeneNetwork(genes, WORLD.network.adjacency))
    assert comparison["verdict"] != "helps"
    assert control["p_value"] > 0.05


def test_the_verdict_rests_on_the_shuffling(monkeypatch):
    monkeypatch.setitem(nulls.NULLS, "shuffled", lambda grid, rng: grid)
    comparison, control = auc_rows(WORLD.network)
    assert control["control_mean"] == pytest.approx(control["real"])
    assert comparison["p_adjusted"] <= 0.05
    assert comparison["verdict"] != "helps"
