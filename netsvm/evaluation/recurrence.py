"""Whether a model would follow the same genes in other patients.

It is tuned and fitted on each of two disjoint halves. The halves' top genes are compared, and each
half's are looked up in the other. The same is done for the genes' own statistics.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, stream
from netsvm.data.dataset import Dataset
from netsvm.errors import NetsvmError
from netsvm.evaluation.grid import ModelGrid
from netsvm.evaluation.splits import Scheme, assign_folds
from netsvm.evaluation.training import tuned
from netsvm.evaluation.training_set import TrainingSet
from netsvm.evaluation.weights import own_statistic
from netsvm.learning.gene_table import ranks, top_count
from netsvm.names import EXPRESSION
from netsvm.outcomes.estimates import Row
from netsvm.signatures.agreement import overlap, replication

PAIRS = 5
SIZES = (20, 100)


def recurrence(grid: ModelGrid, data: Dataset, scheme: Scheme) -> pd.DataFrame:
    """Give a row for each class and size, with the means over the pairs of halves."""
    data = data.labelled()
    sizes = sorted({top_count(data.expression.shape[1], size) for size in SIZES})
    scheme = Scheme(scheme.seed, scheme.folds, scheme.inner_folds)
    rows: list[Row] = []
    try:
        for pair in range(1, PAIRS + 1):
            side = assign_folds(data, 2, stream(scheme.seed, "halves", pair))
            halves = (data.take(np.flatnonzero(side == number)) for number in (0, 1))
            first, second = (_Half(grid, half, scheme, max(sizes), pair) for half in halves)
            rows += _compare(first, second, data.outcome.outputs, sizes)
    except NetsvmError:
        note = "half of the patients are too few to tune and fit the model"
        return pd.DataFrame({"class": data.outcome.outputs, "size": sizes[0], "note": note})
    means = pd.DataFrame(rows).groupby(["class", "size"], sort=False, as_index=False).mean()
    return means.assign(pairs=PAIRS)


class _Half:
    """Half of the patients. `tops` has the signed top genes of each way to rank, by output."""

    def __init__(
        self, grid: ModelGrid, data: Dataset, scheme: Scheme, depth: int, pair: int
    ) -> None:
        samples = TrainingSet(grid, data, scheme, "half", pair, data.samples.index[0])
        model = tuned(grid, samples)
        rng = stream(samples.seed, "recurrence")
        permuted = model.refit(next(samples.data.permutations(rng)))
        self.statistic: Floats = own_statistic(samples.data, samples.values[EXPRESSION])
        orders = (np.argsort(ranks(np.abs(own), rng))[:depth] for own in self.statistic)
        self.tops = {
            "": model.top_genes(depth),
            "_permuted": model.top_genes(depth, permuted),
            "_univariate": [
                pd.Series(own[top], top) for own, top in zip(self.statistic, orders, strict=True)
            ],
        }


def _compare(first: _Half, second: _Half, outputs: list[str], sizes: list[int]) -> Iterator[Row]:
    for output, name in enumerate(outputs):
        for size in sizes:
            row: Row = {"class": name, "size": size}
            for way in first.tops:
                one, other = (half.tops[way][output].iloc[:size] for half in (first, second))
                row[f"overlap{way}"] = overlap(one.index.to_numpy(), other.index.to_numpy())
                there = replication(one.to_numpy(), second.statistic[output, one.index])
                back = replication(other.to_numpy(), first.statistic[output, other.index])
                row[f"replication{way}"] = (there + back) / 2
            yield row
