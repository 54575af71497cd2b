"""Small datasets and recipes."""

import numpy as np
import pandas as pd

from netsvm import Diffusion
from netsvm.data.dataset import Dataset
from netsvm.evaluation.recipe import Recipe
from netsvm.graph.smoother import Smoother
from netsvm.io.samples.outcome import horizon_labels
from netsvm.learning.solution import Loss
from tests.project import WORLD

GENES = WORLD.genes.index[WORLD.genes["measured"]]
PLAIN = Smoother(WORLD.network.positions(GENES), WORLD.network)
SMOOTH = [
    Smoother(PLAIN.nodes, WORLD.network, Diffusion(t, normalized=True)).densified()
    for t in (0.3, 3)
]


def dataset(name="a", size=60, signal=0.6, world=WORLD):
    expression, sheet = world.cohort(name, size, signal=signal)
    follow_up = pd.DataFrame({"time": sheet["years"], "event": sheet["relapse"]})
    label = horizon_labels(follow_up, 5)
    tables = {"expression": expression, "clinical": sheet[["age", "er"]]}
    return Dataset.build(tables, ["good", "poor"], label=label, horizon=5.0, **follow_up)


def outcomes_only(**columns):
    index = pd.Index([f"s{row:04d}" for row in range(len(columns["label"]))])
    values = {name: np.asarray(column) for name, column in columns.items()}
    return Dataset.build({"expression": pd.DataFrame(index=index)}, ["good", "poor"], **values)


def recipe(smoothers=SMOOTH, costs=(0.1, 1), **options):
    losses = [Loss(C=C, class_weight="balanced") for C in costs]
    return Recipe(losses, {"expression": smoothers}, **options)
