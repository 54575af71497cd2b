"""Finding one tumour under two names, from expression alone.

Correlation by itself does not tell: unrelated tumours of one subtype can reach 0.8, more than
many true pairs do. But a true pair is far ahead of each side's next best match. So are two
tumours of a kind that nobody else has, which is why a few matches prove nothing by themselves.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from netsvm.arrays import Floats, Ints, Mask, ratio
from netsvm.data.preprocessing import standardized

LEAD = 0.6
"""How far a pair's correlation must exceed the runner-up's, on Fisher's z scale."""
MOST_GENES, FEWEST_GENES, FEWEST_SAMPLES = 2000, 40, 10
LARGEST_GROUP, FEWEST_GROUPS = 30, 6
"""Larger or fewer groups than this are subtypes or batches, rather than patients."""
_LARGEST_LONE_GROUP = 8
_FEWEST_IN_OVERLAP, _LEAST_OVERLAP = 6, 0.05
_FEWEST_VALUES = 10
_ROUNDING = 0.02
"""Two copies are closer than this share of either one's usual distance from the other cohort."""
COLUMNS = ["sample", "other_sample", "correlation", "runner_up"]


def can_compare(
    first: pd.DataFrame, second: pd.DataFrame, fewest_genes: int = FEWEST_GENES
) -> bool:
    genes = first.columns.intersection(second.columns)
    is_large = len(genes) >= fewest_genes and min(len(first), len(second)) >= FEWEST_SAMPLES
    return is_large and not is_sparse(first) and not is_sparse(second)


def p_of_closer(own: Floats, partners: Floats, others: Floats) -> float:
    """Test, by a paired t, whether profiles are closer to their `partners` than to the `others`."""
    lead = np.einsum("ij,ij->i", own, partners - others)
    error = lead.std(ddof=1) / np.sqrt(len(lead))
    return float(stdtr(len(lead) - 1, -lead.mean() / error)) if error > 0 else 1.0


def is_sparse(table: pd.DataFrame) -> bool:
    """Among mutations, two patients who share one rare gene would stand out as one patient."""
    return bool(np.count_nonzero(table.to_numpy()) < 0.1 * table.size)


def matching_samples(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """List the mutual best matches between two cohorts that stand out."""
    genes = _variable_genes(first, second)
    left, right = profiles(first[genes]), profiles(second[genes])
    (partner, near), (back, other_near) = _nearest(left, right, 2), _nearest(right, left, 2)
    partner, best = partner[:, 0], near[:, 0]
    runner_up = np.maximum(near[:, 1], other_near[partner, 1])
    found = (back[partner, 0] == np.arange(len(first))) & _leads(best, runner_up)
    return _table(first.index, second.index[partner], best, runner_up)[found]


def matching_mutations(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """List the samples of two sparse cohorts that have nearly the same, and several, features."""
    genes = first.columns.intersection(second.columns)
    left, right = ((table[genes].fillna(0) != 0).to_numpy(np.float32) for table in (first, second))
    both = left @ right.T
    jaccard = ratio(both, left.sum(axis=1)[:, None] + right.sum(axis=1) - both)
    partner, rows = jaccard.argmax(axis=1), np.arange(len(first))
    best = jaccard[rows, partner]
    jaccard[rows, partner] = 0
    runner_up = jaccard.max(axis=1)
    found = (best >= 0.8) & (runner_up < 0.5) & (both[rows, partner] >= 5)
    return _table(first.index, second.index[partner], best, runner_up)[found]


def copies(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """List the pairs that are one measurement, whose values differ by no more than rounding."""
    from sklearn.metrics.pairwise import euclidean_distances

    genes = _variable_genes(first, second)
    # Two patients may agree by chance in a few genes, or in genes that take only a few values.
    first, second = (
        table.loc[table[genes].nunique(axis=1) >= _FEWEST_VALUES, genes]
        for table in (first, second)
    )
    if first.empty or second.empty:
        return pd.DataFrame(columns=COLUMNS[:2])
    both = standardized(pd.concat([first, second])).to_numpy()
    distance = euclidean_distances(both[: len(first)], both[len(first) :])
    usual = np.minimum.outer(np.median(distance, axis=1), np.median(distance, axis=0))
    own, other = np.nonzero(distance < _ROUNDING * usual)
    return pd.DataFrame({"sample": first.index[own], "other_sample": second.index[other]})


def are_too_many_for_chance(matches: int, smaller_size: int) -> bool:
    """Tell an overlap of two cohorts from the few pairs that rare kinds of tumour give."""
    return matches >= max(_FEWEST_IN_OVERLAP, _LEAST_OVERLAP * smaller_size)


def replicates(expression: pd.DataFrame) -> pd.DataFrame:
    """Find closed groups of samples that stand out from all others, within one cohort.

    Each later sample of a group is listed with the group's first.
    """
    own = profiles_of(expression)
    nearest, near = _nearest(own, own, min(LARGEST_GROUP, len(own) // 3) + 1)
    # A sample is its own best match, so its group ends at the last wide gap after that.
    gaps = -np.diff(np.arctanh(near), axis=1)
    places = (gaps >= LEAD) * np.arange(1, gaps.shape[1] + 1)
    sizes = _closed(nearest, places.max(axis=1, initial=1))
    if np.sum(1 / sizes[sizes > _LARGEST_LONE_GROUP]).round() < FEWEST_GROUPS:
        sizes = _closed(nearest, places[:, :_LARGEST_LONE_GROUP].max(axis=1, initial=1))
    if np.mean(sizes > 1) > 0.2:
        # Among so many replicates, half the gap is evidence enough. A small panel needs that.
        widest = np.where(gaps[:, 1:].max(axis=1) >= LEAD / 2, gaps[:, 1:].argmax(axis=1) + 2, 1)
        sizes = _closed(nearest, np.where(sizes > 1, sizes, widest))
    first = np.array([row[:size].min() for row, size in zip(nearest, sizes, strict=True)])
    rows = np.arange(len(own))
    correlation = np.einsum("ij,ij->i", own, own[first])
    table = _table(expression.index[first], expression.index, correlation, near[rows, sizes])
    return table[(sizes > 1) & (first < rows)]


def _closed(nearest: Ints, sizes: Ints) -> Ints:
    """Keep the size of a sample's group where all its members name the same group; else give 1."""
    groups = [sorted(row[:size]) for row, size in zip(nearest, sizes, strict=True)]
    closed = [all(groups[member] == group for member in group) for group in groups]
    return np.where(closed, sizes, 1)


def profiles_of(expression: pd.DataFrame) -> Floats:
    """Give rows whose products are the samples' correlations, over the most variable genes."""
    return profiles(expression[_variable_genes(expression, expression)])


def _table(*columns: object) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def _leads(best: Floats, runner_up: Floats) -> Mask:
    return np.arctanh(best) - np.arctanh(runner_up) >= LEAD


def _variable_genes(first: pd.DataFrame, second: pd.DataFrame) -> pd.Index:
    genes = first.columns.intersection(second.columns).sort_values()
    return (first[genes].var().rank() + second[genes].var().rank()).nlargest(MOST_GENES).index


def profiles(expression: pd.DataFrame) -> Floats:
    values = standardized(expression).to_numpy()
    values = values - values.mean(axis=1, keepdims=True)
    return ratio(values, np.linalg.norm(values, axis=1, keepdims=True))


def _nearest(left: Floats, right: Floats, count: int) -> tuple[Ints, Floats]:
    """Give each left profile's best matches on the right, and their correlations, best first."""
    nearest, near = np.empty((len(left), count), dtype=int), np.empty((len(left), count))
    for rows in np.array_split(np.arange(len(left)), len(left) // 500 + 1):
        correlation, line = left[rows] @ right.T, np.arange(len(rows))
        for place in range(count):
            best = correlation.argmax(axis=1)
            nearest[rows, place], near[rows, place] = best, correlation[line, best]
            correlation[line, best] = -np.inf
    return nearest, near.clip(-0.9999, 0.9999)
