"""Small datasets and recipes."""

import numpy as np
import pandas as pd

from netsvm import Diffusion
from netsvm.data.dataset import Dataset
from netsvm.evaluation.grid import ModelGrid
from netsvm.graph.smoother import Smoother
from netsvm.learning.losses.hinge import Hinge
from netsvm.outcomes.classes import TwoClasses
from netsvm.outcomes.follow_up import EventByHorizon, FollowUp, horizon_labels
from netsvm.outcomes.responses import Endpoint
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
    return Dataset.build(
        tables,
        EventByHorizon(("good", "poor"), Endpoint(horizons=(5.0,))),
        label=label,
        horizon=5.0,
        **follow_up,
    )


def follow_up(name="a", size=60, signal=0.6, **tables):
    """The same cohort without a horizon."""
    data = dataset(name, size, signal)
    times = data.samples[["time", "event"]]
    return Dataset.build(data.tables | tables, FollowUp(), **times)


def outcomes_only(**columns):
    index = pd.Index([f"s{row:04d}" for row in range(len(columns["label"]))])
    values = {name: np.asarray(column) for name, column in columns.items()}
    return Dataset.build(
        {"expression": pd.DataFrame(index=index)}, TwoClasses(("good", "poor")), **values
    )


def grid(smoothers=SMOOTH, costs=(0.1, 1), **options):
    losses = [Hinge(C) for C in costs]
    return ModelGrid(losses, {"expression": smoothers}, **options)
