"""How often the verdict is "helps" on small simulated cohorts, when it should be and when not."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed

from benchmarks.inputs import five_year_labels
from benchmarks.measure import CORES
from netsvm import Diffusion, GeneNetwork
from netsvm.arrays import Floats, stream
from netsvm.data.dataset import Dataset
from netsvm.evaluation import inference, stability
from netsvm.evaluation.grid import ModelGrid
from netsvm.evaluation.nested import control_grid, cross_validate
from netsvm.evaluation.splits import Scheme
from netsvm.graph.smoother import Smoother
from netsvm.learning.losses.hinge import Hinge
from netsvm.outcomes.classes import TwoClasses
from netsvm.simulate import simulate_world

SCENARIOS = ("true network", "unrelated network", "pure noise", "scattered genes")
PATIENTS, MODULES, SHUFFLES, STRONG_GENES = 200, 20, 19, 5
REPEATS, PAIRS, SIZE, COSTS = (1, 2), range(1, 11), 50, (0.1, 1)


def scenario(name: str, seed: int) -> tuple[Dataset, GeneNetwork]:
    world = simulate_world(seed, MODULES)
    planted = name in ("true network", "unrelated network")
    expression, sheet = world.cohort("cohort", PATIENTS, signal=0.16 if planted else 0)
    label = five_year_labels(sheet)
    if name == "scattered genes":
        genes = stream(seed, name).choice(expression.columns, STRONG_GENES, replace=False)
        expression[genes] = expression[genes].add(label.fillna(0), axis=0)
    network = simulate_world(seed + 10**6, MODULES).network if name == SCENARIOS[1] else None
    data = Dataset.build(
        {"expression": expression}, TwoClasses(("event-free", "event")), label=label
    )
    return data.labelled(), network or world.network


def against_shuffles(real: float, shuffled: Callable[[int], float]) -> float:
    """Give the p-value, or 1 at the first shuffle that is as good: of 19, that settles it."""
    values = []
    for draw in range(1, SHUFFLES + 1):
        values.append(shuffled(draw))
        if values[-1] >= real:
            return 1.0
    return inference.empirical_p(real, np.array(values))


def accuracy_helps(data: Dataset, smoother: Smoother, seed: int) -> bool:
    scheme, losses = Scheme(seed), [Hinge(C) for C in COSTS]

    def aucs(grid: ModelGrid) -> Floats:
        scores = cross_validate(grid, data, scheme, REPEATS)["scores"]
        return np.asarray(scores.query("metric == 'auc'")["value"])

    model = ModelGrid(losses, {"expression": [smoother]})
    real, twin = aucs(model), aucs(ModelGrid(losses, {"expression": [Smoother(smoother.nodes)]}))
    test = inference.resampled_t(real - twin, scheme.folds)
    if test.estimate < 0 or test.p_value > inference.LEVEL:
        return False
    p_value = against_shuffles(
        real.mean(), lambda draw: aucs(control_grid(model, "shuffled", draw, seed)).mean()
    )
    verdict, _ = inference.accuracy_verdict(test.estimate, test.p_value, p_value, SHUFFLES)
    return verdict == inference.HELPS


def stability_helps(data: Dataset, smoother: Smoother, seed: int) -> bool:
    both = stability.Protocol(["network_ttest", "ttest"], ["single"], [SIZE], seed=seed)
    pairs = pd.concat(
        stability.measure_pair(
            stability.draw_pair([data], "hard", pair, seed), smoother, both, "hard", pair
        )
        for pair in PAIRS
    )
    real, twin = pairs.groupby("selector", sort=False)["overlap"].mean()
    arguments = ([data], smoother, replace(both, selectors=["network_ttest"]), "hard", PAIRS)
    p_value = against_shuffles(
        real, lambda draw: stability.control_draw(*arguments, "shuffled", draw)["overlap"]
    )
    return inference.stability_verdict(real - twin, p_value, SHUFFLES)[0] == inference.HELPS


def trial(name: str, seed: int) -> dict[str, object]:
    data, network = scenario(name, seed)
    nodes = network.positions(data.expression.columns)
    smoother = Smoother(nodes, network, Diffusion(3, normalized=True)).densified()
    return {
        "scenario": name,
        "accuracy": accuracy_helps(data, smoother, seed),
        "stability": stability_helps(data, smoother, seed),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = parser.parse_args().seeds
    trials = Parallel(CORES)(delayed(trial)(*case) for case in product(SCENARIOS, range(seeds)))
    print(f'"helps" in {seeds} seeds')
    print(pd.DataFrame(trials).groupby("scenario", sort=False).sum())


if __name__ == "__main__":
    main()
