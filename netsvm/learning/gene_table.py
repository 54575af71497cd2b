"""Ranking genes by how closely a model's decision follows them.

Weights share one signal among correlated genes and cancel noise, so the largest are not those of
the genes that carry the signal. A gene's loading is its correlation with the decision.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, centred_within, ratio, spread

TOP_GENES = 100


def top_count(candidates: int, most: int = TOP_GENES) -> int:
    """Give how many genes count as the top ones. Of a short list, all would always be among them.

    >>> top_count(10_000), top_count(31)
    (100, 7)
    """
    return min(most, math.ceil(candidates / 5))


def loadings(values: Floats, decisions: Floats, batch: Ints | None = None) -> Floats:
    """Correlate each column of `decisions` with each gene; 0 where either has one value.

    With several batches, only the differences within them count.
    """
    if batch is not None and np.ptp(batch):
        # Rounding keeps what is constant in every batch from leaving errors to be correlated.
        values, decisions = (centred_within(own, batch).round(10) for own in (values, decisions))
    centred = decisions - decisions.mean(axis=0)
    covariance = centred.T @ values / len(values)
    return ratio(covariance, np.outer(spread(decisions), spread(values)))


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


def _rounded(merit: Floats) -> Floats:
    """Go to single precision, so that values equal but for rounding count as tied."""
    with np.errstate(over="ignore"):
        return merit.astype(np.float32)


def gene_table(
    genes: Sequence[str],
    classes: Sequence[object],
    measures: Mapping[str, Floats],
    degree: Ints,
    weight_type: str,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Give a row for each class and gene. `measures` are weight, score and loading, by class."""
    tables = []
    for output, name in enumerate(classes):
        loading = measures["loading"][output]
        columns = {
            "weight": measures["weight"][output],
            "score": measures["score"][output],
            "rank": ranks(np.abs(loading), rng).astype(int),
            "degree": degree,
            "class": name,
            "weight_type": weight_type,
            "loading": loading,
        }
        tables.append(pd.DataFrame(columns, index=pd.Index(genes, dtype=object, name="gene")))
    return pd.concat(tables)
