"""How often the verdict is "helps" on small simulated cohorts, when it should be and when not."""

import argparse
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed

from benchmarks import gains, stability_verdict
from benchmarks.measure import CORES
from benchmarks.scenarios import SCENARIOS, SHUFFLES, scenario
from netsvm.arrays import Floats
from netsvm.data.dataset import Dataset
from netsvm.evaluation import inference
from netsvm.evaluation.grid import ModelGrid
from netsvm.evaluation.nested import control_grid, cross_validate
from netsvm.evaluation.splits import Scheme
from netsvm.graph.smoother import Smoother
from netsvm.learning.losses.hinge import Hinge

REPEATS = (1, 2)
COSTS = (0.1, 1)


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


def trial(name: str, seed: int) -> dict[str, object]:
    return {"scenario": name, "accuracy": accuracy_helps(*scenario(name, seed), seed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = parser.parse_args().seeds
    trials = Parallel(CORES)(delayed(trial)(*case) for case in product(SCENARIOS, range(seeds)))
    print(f'"helps" in {seeds} seeds')
    print(pd.DataFrame(trials).groupby("scenario", sort=False).sum())
    stability_verdict.main(seeds)
    gains.main(seeds)


if __name__ == "__main__":
    main()
