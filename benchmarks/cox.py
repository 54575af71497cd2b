"""Ridge and lasso Cox models in nested cross-validation, against cv.glmnet and Coxnet.

All get the same outer and inner folds, and as many values of the penalty. The config's first
cohort is used, on its first network's genes. Times are CPU seconds on one core. netsvm's include
three more fits in each fold for its absolute risks, which the others do without.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.inputs import simulated_follow_up
from benchmarks.measure import require
from netsvm.config.models import ModelSpec
from netsvm.config.run import load_config
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import Scaler
from netsvm.evaluation.grid import ModelGrid
from netsvm.evaluation.nested import fold_scores, outer_folds
from netsvm.evaluation.splits import Scheme
from netsvm.evaluation.training import train
from netsvm.evaluation.training_set import TrainingSet
from netsvm.graph.smoother import Smoother
from netsvm.learning import sparse
from netsvm.names import EXPRESSION
from netsvm.study.in_memory import read_and_prepare
from netsvm.study.inputs import fetch_inputs
from netsvm.study.steps.model_setup import make_grid

MODELS = {
    "ridge": {},
    "ridge, fine grid": {"C": np.geomspace(0.03, 10, 100).tolist()},  # glmnet's default is 100.
    "lasso": {"l1_ratio": 1},
}
SCHEME = Scheme(seed=1)
LARGEST_LOSS = 0.01


def read_cohort(path: Path) -> Dataset:
    config = load_config(path)
    study = read_and_prepare(config, fetch_inputs(config))
    return study.datasets[study.plan.cases[0]].data.with_outcome()


def with_netsvm(grid: ModelGrid, data: Dataset, repeats: range) -> tuple[float, float]:
    """Give the CPU seconds and the mean C-index."""
    train(grid, TrainingSet(grid, data, SCHEME), SCHEME.inner_folds)  # Loads the compiled code.
    started = time.process_time()
    (scores,) = fold_scores([grid], data, SCHEME, repeats)
    return time.process_time() - started, scores.query("metric == 'c_index'")["value"].mean()


def write_task(grids: dict[str, ModelGrid], data: Dataset, repeats: range, folder: Path) -> None:
    folds = {}
    for fold in outer_folds(grids["ridge"], data, SCHEME, repeats):
        inner = pd.Series(0, data.samples.index)
        for number, ((_, rows), _) in enumerate(fold.training.inner_folds, start=1):
            inner[fold.training.data.samples.index[rows]] = number
        folds[f"fold_{fold.repeat}_{fold.number}"] = inner
    ridges = {name: grid for name, grid in grids.items() if grid.kind.uses_gram}
    costs = [(name, loss.values["C"]) for name, grid in ridges.items() for loss in grid.losses]
    tables = {
        "folds": pd.DataFrame(folds),
        # glmnet refuses a time of 0, and uses only the order of the times.
        "outcome": data.samples[["event"]].assign(time=data.samples["time"] + 1),
        "ridge": pd.DataFrame(costs, columns=["model", "cost"]),
        "lasso": pd.DataFrame([{"steps": sparse.STEPS, "span": sparse.SPAN}]),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    # glmnet takes no gaps, and standardises each training set again by itself.
    Scaler.fit(data.expression)(data.expression).T.tofile(folder / "expression.bin")


def with_peers(folder: Path, coxnet_python: Path | None) -> pd.DataFrame:
    """Give the CPU seconds and the mean C-index of each model and peer."""
    here = Path(__file__).parent
    commands = {"cv.glmnet": ["Rscript", here / "cox.R"]}
    if coxnet_python:
        commands["Coxnet"] = [coxnet_python, here / "coxnet.py"]
    tables = []
    for peer, command in commands.items():
        subprocess.run([*map(str, command), folder], check=True)
        tables.append(pd.read_csv(folder / f"{peer}.tsv", sep="\t").assign(peer=peer))
    return pd.concat(tables).groupby(["model", "peer"]).agg({"seconds": "sum", "c_index": "mean"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", type=Path, help="by default, a simulated cohort")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--coxnet", type=Path, metavar="PYTHON", help="one with scikit-survival")
    arguments = parser.parse_args()
    data = read_cohort(arguments.config) if arguments.config else simulated_follow_up(300, 2_000)
    repeats = range(1, arguments.repeats + 1)
    plain = {EXPRESSION: [Smoother(np.arange(data.expression.shape[1]))]}
    grids = {
        name: make_grid(ModelSpec.model_validate({"estimator": "cox", **keys}).resolved(), plain)
        for name, keys in MODELS.items()
    }
    print(f"{len(data)} patients, {data.expression.shape[1]:,} genes, {len(repeats)} × 5 folds")
    with tempfile.TemporaryDirectory() as folder:
        write_task(grids, data, repeats, Path(folder))
        theirs = with_peers(Path(folder), arguments.coxnet)
    for name, grid in grids.items():
        with threadpool_limits(1):
            seconds, c_index = with_netsvm(grid, data, repeats)
        print(f"{name}: netsvm {seconds:.2f} s, C-index {c_index:.3f}")
        for peer, their_seconds, their_c_index in theirs.loc[name].itertuples():
            times = their_seconds / seconds
            print(
                f"  {peer} {their_seconds:.2f} s ({times:.1f} times), C-index {their_c_index:.3f}"
            )
            require(c_index > their_c_index - LARGEST_LOSS, f"the C-index of the {name}.")


if __name__ == "__main__":
    main()
