"""Whether a model would follow the same genes in other patients.

It is tuned and fitted on each of two disjoint halves. Each half's top genes are looked up in the
other half, and the two lists and the two scores are compared. The same is done for the genes' own
statistics, and for permuted outcomes. A difference between batches counts for none of these.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, centred_within, stream
from netsvm.data.dataset import Dataset
from netsvm.errors import NetsvmError
from netsvm.evaluation.grid import ModelGrid
from netsvm.evaluation.splits import Scheme, assign_folds
from netsvm.evaluation.training import tuned
from netsvm.evaluation.training_set import TrainingSet
from netsvm.evaluation.weights import own_statistic
from netsvm.learning.fit import Fit
from netsvm.learning.gene_table import loadings, ranks, top_count
from netsvm.names import EXPRESSION
from netsvm.outcomes.estimates import Row
from netsvm.outcomes.responses import Response
from netsvm.signatures.agreement import overlap, replication

PAIRS = 5
SIZES = (20, 100)


class Recurrence(NamedTuple):
    """What the pairs of halves have in common.

    Attributes
    ----------
    means : DataFrame
        A row for each class and size, with the means over the pairs.
    frequency : DataFrame
        For each gene and class, the share of the pairs in which both halves have the gene among
        their top ones, with the same sign.
    """

    means: pd.DataFrame
    frequency: pd.DataFrame


def recurrence(grid: ModelGrid, data: Dataset, scheme: Scheme) -> Recurrence:
    data = data.labelled()
    genes, outputs = data.expression.columns, data.outcome.outputs
    sizes = sorted({top_count(len(genes), size) for size in SIZES})
    scheme = Scheme(scheme.seed, scheme.folds, scheme.inner_folds)
    rows: list[Row] = []
    counts = np.zeros((len(genes), len(outputs)))
    try:
        for pair in range(1, PAIRS + 1):
            side = assign_folds(data, 2, stream(scheme.seed, "halves", pair))
            halves = (np.flatnonzero(side == number) for number in (0, 1))
            first, second = (_Half(grid, data, half, scheme, max(sizes), pair) for half in halves)
            rows += _compare(first, second, outputs, sizes)
            for output, (one, other) in enumerate(
                zip(first.tops[""], second.tops[""], strict=True)
            ):
                agreement = one * other
                counts[agreement.index[agreement > 0], output] += 1
    except NetsvmError:
        note = "half of the patients are too few to tune and fit the model"
        means = pd.DataFrame({"class": outputs, "size": sizes[0], "note": note})
        return Recurrence(means, pd.DataFrame(np.nan, genes, outputs))
    means = pd.DataFrame(rows).groupby(["class", "size"], sort=False, as_index=False).mean()
    return Recurrence(means.assign(pairs=PAIRS), pd.DataFrame(counts / PAIRS, genes, outputs))


class _Half:
    """Half of a cohort's patients.

    For each way to rank genes, `tops` has the signed top genes by output. `scores` has what the
    genes of the half's models say of the whole cohort.
    """

    def __init__(
        self, grid: ModelGrid, cohort: Dataset, rows: Ints, scheme: Scheme, depth: int, pair: int
    ) -> None:
        data = cohort.take(rows)
        samples = TrainingSet(grid, data, scheme, "half", pair, data.samples.index[0])
        model = tuned(grid, samples)
        rng = stream(samples.seed, "recurrence")
        fits = {"": model.fit, "_permuted": model.refit(_permuted_rows(samples.data, rng))}
        self.statistic: Floats = own_statistic(samples.data, samples.values[EXPRESSION])
        self.scores = {way: _scores(fit, samples, cohort) for way, fit in fits.items()}
        self.tops = {
            way: _top_genes(fit.loadings(samples.batch), fit.genes, depth, rng)
            for way, fit in fits.items()
        }
        self.tops["_univariate"] = _top_genes(self.statistic, None, depth, rng)


def _permuted_rows(data: Dataset, rng: np.random.Generator) -> Ints:
    """Exchange patients within each batch, so that the control has the batches' signal too."""
    rows = np.arange(len(data))
    for batch in data.samples.groupby("batch").indices.values():
        rows[batch] = batch[next(data.without_tables().take(batch).permutations(rng))]
    return rows


def _scores(fit: Fit, samples: TrainingSet, cohort: Dataset) -> Floats:
    model = fit.model(samples.encoders, Response(), None)
    without_genes = cohort.tables | {EXPRESSION: cohort.expression * np.nan}
    scores = model.evaluate(cohort.tables) - model.evaluate(without_genes)
    return centred_within(scores, cohort.samples["batch"])


def _top_genes(
    measures: Floats, columns: Ints | None, count: int, ties: np.random.Generator
) -> list[pd.Series]:
    """Give each output's largest measures, indexed by the genes' columns in the expression."""
    found = []
    for measure in measures:
        top = pd.Series(measure, columns).iloc[np.argsort(ranks(np.abs(measure), ties))[:count]]
        found.append(top[top != 0])
    return found


def _compare(first: _Half, second: _Half, outputs: list[str], sizes: list[int]) -> Iterator[Row]:
    correlations = {way: loadings(own, second.scores[way]) for way, own in first.scores.items()}
    for output, name in enumerate(outputs):
        for size in sizes:
            row: Row = {"class": name, "size": size}
            for way in first.tops:
                one, other = (half.tops[way][output].iloc[:size] for half in (first, second))
                row[f"overlap{way}"] = overlap(one.index.to_numpy(), other.index.to_numpy())
                there = replication(one.to_numpy(), second.statistic[output, one.index])
                back = replication(other.to_numpy(), first.statistic[output, other.index])
                row[f"replication{way}"] = (there + back) / 2
            for way, matrix in correlations.items():
                row[f"score_correlation{way}"] = matrix[output, output]
            yield row
