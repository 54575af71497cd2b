"""Gene sets among a model's weights, judged against refits on permuted labels.

Smoothing makes neighbours alike and pathways are neighbourhoods, so a test that treats genes as
independent finds pathways in pure noise. The refits have the same smoothing and co-expression.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np
import pandas as pd
from scipy import sparse

from netsvm.arrays import Floats, ratio, stream
from netsvm.evaluation.training import Trained
from netsvm.learning.fit import Fit
from netsvm.learning.gene_table import among_top

BATCH = 50
"""Refits whose weights come from one product. One by one, each would read all of X K."""


def refitted_scores(trained: Trained, permutations: int) -> Iterator[Floats]:
    """Yield the scores (outputs × all genes) of the real fit, and then of each refit."""
    data = trained.samples.data
    rng = stream(trained.samples.seed, "gene sets")
    genes = data.expression.shape[1]
    yield _scores(trained.fit, genes)
    refits = map(trained.refit, islice(data.permutations(rng), permutations))
    for batch in _batches(refits):
        yield from np.split(_scores(Fit.stack(batch), genes), len(batch))


def _batches(fits: Iterator[Fit]) -> Iterator[list[Fit]]:
    for _, alike in groupby(fits, key=lambda fit: fit.basis):
        while batch := list(islice(alike, BATCH)):
            yield batch


def _scores(fit: Fit, genes: int) -> Floats:
    return fit.on_all_genes(ratio(*fit.gene_weights()), genes)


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
    sizes = members.sum(axis=1)
    rng = stream(seed, "gene set ties")
    means = []
    hits = []
    for score in scores:
        standard = ratio(
            score - score.mean(axis=1, keepdims=True), score.std(axis=1, keepdims=True)
        )
        top = np.array([among_top(np.abs(row), rng) & (row != 0) for row in score])
        means.append(ratio((members @ standard.T).T, sizes))
        hits.append((members @ top.T).T.astype(np.int16))
    mean = np.array(means)
    hit = np.array(hits)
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
    values = p_values.to_numpy()
    order = np.argsort(-values)
    stepped = np.minimum.accumulate(values[order] * len(values) / np.arange(len(values), 0, -1))
    return stepped[np.argsort(order)]
