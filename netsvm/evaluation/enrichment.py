"""Gene sets among a model's weights, judged against refits on permuted labels.

Smoothing makes neighbours alike and pathways are neighbourhoods, so a test that treats genes as
independent finds pathways in pure noise. The refits have the same smoothing and co-expression.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse, stats

from netsvm.arrays import Floats, ratio, stream
from netsvm.evaluation.design import Problem
from netsvm.evaluation.nested import TOP_GENES
from netsvm.evaluation.training import Fit, Training
from netsvm.learning.gene_table import ranks


def refitted_scores(
    training: Training, fit: Fit, permutations: int, after_refit: Callable[[], None] = lambda: None
) -> Iterator[Floats]:
    """Yield the scores (outputs × all genes) of the real fit, and then of each refit."""
    rng, genes = stream(training.seed, "gene sets"), training.data.expression.shape[1]
    yield _scores(fit.problem, fit, genes)
    for _ in range(permutations):
        y = training.y[training.data.permutation(rng)]
        yield _scores(fit.design.problem(fit.problem.rows, y), fit, genes)
        after_refit()


def _scores(problem: Problem, fit: Fit, genes: int) -> Floats:
    chosen = ratio(*problem.gene_weights(problem.solve(fit.loss)))
    scores = np.zeros((len(chosen), genes))
    scores[:, slice(None) if problem.genes is None else problem.genes] = chosen
    return scores


def membership(sets: Sequence[Sequence[str]], genes: pd.Index) -> sparse.csr_array:
    """Give a 0/1 matrix of sets by analysed genes."""
    rows = [sparse.csr_array(genes.isin(members)[None].astype(float)) for members in sets]
    return sparse.csr_array(sparse.vstack(rows))


def judge_sets(
    scores: Iterator[Floats], members: sparse.csr_array, classes: Sequence[str], seed: int
) -> pd.DataFrame:
    """Test each set's mean score, and count its genes among the top ones, for each class.

    Scores are standardised over the genes in each fit, so a set must stand out from the rest.
    The first of `scores` is the real fit. Gives a row for each class and set, numbered in ``set``.
    """
    sizes, rng, means, hits = members.sum(axis=1), stream(seed, "gene set ties"), [], []
    for score in scores:
        standard = ratio(
            score - score.mean(axis=1, keepdims=True), score.std(axis=1, keepdims=True)
        )
        top = np.array([(ranks(np.abs(row), rng) <= TOP_GENES) & (row != 0) for row in score])
        means.append(ratio(standard @ members.T, sizes))
        hits.append((top @ members.T).astype(np.int16))
    mean, hit = np.array(means), np.array(hits)
    # The real fit counts as one of the draws, which makes the p-values exact.
    z = ratio(mean - mean.mean(axis=0), mean.std(axis=0))
    columns = {
        "class": np.repeat(classes, len(sizes)),
        "set": np.tile(np.arange(len(sizes)), len(classes)),
        "genes": np.tile(sizes.astype(int), len(classes)),
        "mean_score": mean[0].ravel(),
        "z": ratio(mean[0] - mean[1:].mean(axis=0), mean[1:].std(axis=0)).ravel(),
        "p_value": (np.abs(z) >= np.abs(z[0]) - 1e-12).mean(axis=0).ravel(),
        "top_genes": hit[0].ravel(),
        "top_genes_permuted": hit[1:].mean(axis=0).ravel(),
        "top_p_value": (hit >= hit[0]).mean(axis=0).ravel(),
    }
    return pd.DataFrame(columns)


def false_discovery_rate(p_values: pd.Series) -> Floats:
    """Give Benjamini and Hochberg's q-values."""
    return np.asarray(stats.false_discovery_control(p_values))
