"""How the shuffles of a Cox model grow with patients, genes and their own number.

Times are CPU seconds on one core for one outer fold, by both routes: with the dense blocks of
K_G, and with the sparse solver. The expression is simulated, since its values hardly matter.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.inputs import random_network
from benchmarks.measure import require
from netsvm import Diffusion, GeneNetwork, read_network
from netsvm.config.models import ModelSpec
from netsvm.data.dataset import Dataset
from netsvm.evaluation.nested import control_means
from netsvm.evaluation.splits import Scheme
from netsvm.graph.smoother import Smoother, wants_dense_blocks
from netsvm.names import EXPRESSION
from netsvm.outcomes.follow_up import FollowUp
from netsvm.study.steps.model_setup import make_grid

SIZES = [
    (250, 5000, 1),
    (500, 5000, 1),
    (1000, 5000, 1),
    (2000, 5000, 1),
    (1000, 5000, 4),
    (1000, 1250, 1),
    (1000, 2500, 1),
    (1000, 12_000, 1),
]
"""Patients, genes and shuffles."""
KERNELS = [Diffusion(t, normalized=True) for t in (0.3, 1, 3)]
SCHEME = Scheme(seed=1)


def cohort(patients: int, genes: int) -> Dataset:
    rng = np.random.default_rng(0)
    expression = pd.DataFrame(rng.standard_normal((patients, genes))).rename(columns=str)
    expression = expression.rename(index=str)
    hazard = np.exp(expression.iloc[:, :100].sum(axis=1) / 10)
    until_event = rng.exponential(size=patients) / hazard
    return Dataset.build(
        {EXPRESSION: expression},
        FollowUp(),
        time=until_event.clip(upper=0.2),
        event=until_event < 0.2,
    )


def shuffles(data: Dataset, smoothers: list[Smoother], count: int) -> tuple[float, float]:
    """Give the CPU seconds of one fold, and the shuffles' mean C-index."""
    spec = ModelSpec.model_validate({"estimator": "cox"}).resolved()
    grid = make_grid(spec, {EXPRESSION: smoothers})
    started = time.process_time()
    means = control_means(grid, data, SCHEME, [1], "shuffled", range(1, count + 1))
    seconds = (time.process_time() - started) / SCHEME.folds
    return seconds, means.query("metric == 'c_index'")["value"].mean()


def show_growth(network: GeneNetwork) -> None:
    order = np.random.default_rng(0).permutation(len(network))
    blocks: dict[int, list[Smoother]] = {}
    shuffles(cohort(100, 100), [Smoother(order[:100], network, KERNELS[0])], 1)  # Compiles.
    print("patients   genes  shuffles  sparse   dense")
    for patients, genes, count in SIZES:
        data = cohort(patients, genes)
        smoothers = [Smoother(order[:genes], network, kernel) for kernel in KERNELS]
        seconds, c_index = shuffles(data, smoothers, count)
        line = f"{patients:8,}{genes:8,}{count:10}{seconds:8.2f}"
        if wants_dense_blocks(patients, genes, len(KERNELS)):
            if genes not in blocks:
                blocks = {genes: [smoother.densified() for smoother in smoothers]}
            seconds, dense_c_index = shuffles(data, blocks[genes], count)
            require(abs(dense_c_index - c_index) < 0.001, "the C-index of the two routes.")
            line += f"{seconds:8.2f}"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", nargs="?", type=Path, help="by default, a random one")
    path = parser.parse_args().network
    network = read_network(path) if path else random_network(12_400, 131_000)
    with threadpool_limits(1):
        show_growth(network)


if __name__ == "__main__":
    main()
