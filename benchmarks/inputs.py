"""Simulated stand-ins for the benchmarks' cohorts and networks."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.simulate import simulate_world
from netsvm import GeneNetwork
from netsvm.data.dataset import Dataset
from netsvm.outcomes.follow_up import FollowUp, horizon_labels

GRAPH_KERNELS = {
    "pseudoinverse": {"name": "pseudoinverse"},
    "regularized": {"name": "regularized", "c": [0.1, 1, 10]},
    "diffusion": {"name": "diffusion", "t": [0.3, 1, 3], "normalized": True},
}


def simulated(
    nodes: int, edges: int, samples: int, genes: int
) -> tuple[GeneNetwork, pd.DataFrame, pd.Series]:
    """Give a network of about this size, expression, and a five-year outcome with gaps."""
    module = 400
    world = simulate_world(0, nodes // module, module, links=round(edges / nodes))
    expression, sheet = world.cohort("benchmark", samples)
    return world.network, expression.iloc[:, :genes], five_year_labels(sheet)


def simulated_follow_up(samples: int, genes: int) -> Dataset:
    """Give a cohort with times and events, and no network."""
    module = 100
    expression, sheet = simulate_world(0, genes // module, module).cohort("benchmark", samples)
    follow_up = {"time": sheet["years"], "event": sheet["relapse"]}
    return Dataset.build({"expression": expression}, FollowUp(), **follow_up)


def five_year_labels(sheet: pd.DataFrame) -> pd.Series:
    return horizon_labels(sheet.rename(columns={"years": "time", "relapse": "event"}), 5)


def simulated_config(folder: Path, *size: int) -> dict[str, Any]:
    """Write `simulated` inputs, and give a config with all three graph kernels."""
    network, expression, labels = simulated(*size)
    files = {"network": network.edges().set_index("source"), "expression": expression.T.round(3)}
    for name, table in (files | {"samples": labels}).items():
        table.to_csv(folder / f"{name}.tsv", sep="\t")
    cohort = {name: str(folder / f"{name}.tsv") for name in ("expression", "samples")}
    return {
        "seed": 1,
        "cohorts": {"cohort": {**cohort, "outcome": {"column": "label", "positive": "1"}}},
        "networks": {"network": str(folder / "network.tsv")},
        "models": {name: {"graph_kernel": kernel} for name, kernel in GRAPH_KERNELS.items()},
        "controls": {"shuffles": 0},
    }


def random_network(nodes: int, edges: int) -> GeneNetwork:
    """Give a network with hubs and no locality, which is the hard case for the cache."""
    rng, chance = np.random.default_rng(0), np.arange(10, nodes + 10) ** -0.5
    sources, targets = rng.choice(nodes, (2, edges), p=chance / chance.sum())
    names = [f"SIM-{node}" for node in range(nodes)]
    return GeneNetwork.from_positions(names, sources, targets, rng.uniform(0.4, 1, edges))
