"""From weights to a ranking of genes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, Mask, ratio

TOP_GENES = 100


def ranks(merit: Floats, rng: np.random.Generator) -> Floats:
    """Rank from 1 for the largest merit, breaking ties at random: file order would fake stability.

    NaN marks a gene that was never ranked; those share the mean of the remaining ranks.

    >>> ranks(np.array([0.2, np.nan, 0.7, np.nan]), np.random.default_rng(0)).tolist()
    [2.0, 3.5, 1.0, 3.5]
    """
    unranked = np.isnan(merit)
    order = np.lexsort((rng.random(len(merit)), -_rounded(merit)))
    result = np.empty(len(merit))
    result[order] = np.arange(1, len(merit) + 1)
    result[unranked] = len(merit) - (unranked.sum() - 1) / 2
    return result


def among_top(merit: Floats, rng: np.random.Generator) -> Mask:
    """Give `ranks(merit, rng) <= TOP_GENES` of finite merits, without sorting the other genes."""
    ties = rng.random(len(merit))
    key = -_rounded(merit)
    last = min(TOP_GENES, len(merit)) - 1
    candidates = np.flatnonzero(key <= np.partition(key, last)[last])
    order = np.lexsort((ties[candidates], key[candidates]))
    result = np.zeros(len(merit), dtype=bool)
    result[candidates[order[:TOP_GENES]]] = True
    return result


def _rounded(merit: Floats) -> Floats:
    """Go to single precision, so that values equal but for rounding count as tied."""
    with np.errstate(over="ignore"):
        return merit.astype(np.float32)


def gene_table(
    genes: Sequence[str],
    classes: Sequence[object],
    weights: Floats,
    smoothed_spread: Floats,
    degree: Ints,
    linear: bool,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Give a row for each class and gene, indexed by gene and in the genes' order.

    The score is weight / sd(column of X K_G). Smoothing shrinks well-connected genes most, so
    the largest raw weights are the network's leaves, whatever the outcome.
    """
    tables = []
    for name, weight in zip(classes, weights, strict=True):
        score = ratio(weight, smoothed_spread)
        columns = {
            "weight": weight,
            "score": score,
            "rank": ranks(np.abs(score), rng).astype(int),
            "degree": degree,
            "class": name,
            "weight_type": "coefficient" if linear else "mean gradient",
        }
        tables.append(pd.DataFrame(columns, index=pd.Index(genes, dtype=object, name="gene")))
    return pd.concat(tables)
