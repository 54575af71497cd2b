"""Finding one tumour under two names, from expression alone.

Correlation by itself does not tell: unrelated tumours of one subtype can reach 0.8, more than
many true pairs do. But only a true pair is far ahead of each side's next best match.
"""

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, ratio
from netsvm.models.preprocessing import standardized

LEAD = 0.6
"""How far a pair's correlation must exceed the runner-up's, on Fisher's z scale."""
MOST_GENES, FEWEST_GENES, FEWEST_SAMPLES = 2000, 100, 10
COLUMNS = ["sample", "other_sample", "correlation", "runner_up"]


def can_compare(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    genes = first.columns.intersection(second.columns)
    return len(genes) >= FEWEST_GENES and min(len(first), len(second)) >= FEWEST_SAMPLES


def matching_samples(first: pd.DataFrame, second: pd.DataFrame | None = None) -> pd.DataFrame:
    """List the mutual best matches that stand out, between two cohorts or within one."""
    within, second = second is None, first if second is None else second
    genes = first.columns.intersection(second.columns).sort_values()
    variability = first[genes].var().rank() + second[genes].var().rank()
    genes = variability.nlargest(MOST_GENES).index
    left = _profiles(first[genes])
    right = left if within else _profiles(second[genes])
    partner, best, runner_up = forth = _best_matches(left, right, within)
    back, _, other_runner_up = forth if within else _best_matches(right, left, within)
    rows, runner_up = np.arange(len(first)), np.maximum(runner_up, other_runner_up[partner])
    found = (back[partner] == rows) & (np.arctanh(best) - np.arctanh(runner_up) >= LEAD)
    if within:
        found &= rows < partner
    columns = (first.index, second.index[partner], best, runner_up)
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))[found]


def _profiles(expression: pd.DataFrame) -> Floats:
    values = standardized(expression).to_numpy()
    values = values - values.mean(axis=1, keepdims=True)
    return ratio(values, np.linalg.norm(values, axis=1, keepdims=True))


def _best_matches(left: Floats, right: Floats, within: bool) -> tuple[Ints, Floats, Floats]:
    partner, best, runner_up = np.empty(len(left), dtype=int), *np.empty((2, len(left)))
    for rows in np.array_split(np.arange(len(left)), len(left) // 500 + 1):
        correlation, line = left[rows] @ right.T, np.arange(len(rows))
        if within:
            correlation[line, rows] = -1
        partner[rows], best[rows] = correlation.argmax(axis=1), correlation.max(axis=1)
        correlation[line, partner[rows]] = -1
        runner_up[rows] = correlation.max(axis=1)
    return partner, best.clip(-0.9999, 0.9999), runner_up.clip(-0.9999, 0.9999)
