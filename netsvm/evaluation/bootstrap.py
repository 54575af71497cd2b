"""Metrics of many weightings of the same patients at once, as a bootstrap needs them.

`weights` has a row for each patient and a column for each weighting. Each function gives a value
for each column, and NaN where that column's patients do not define one.
"""

import numpy as np

from netsvm.arrays import Floats, Ints, stream
from netsvm.outcomes.metrics import Metric
from netsvm.outcomes.time_metrics import outlives

BOOTSTRAPS = 1000
_EVENTS_AT_ONCE = 500


def bootstrap_counts(patient: Ints, seed: int) -> Floats:
    """Say how often each row's patient is drawn. The first column is the cohort itself."""
    size = patient.max() + 1
    draws = stream(seed, "bootstrap").multinomial(size, np.full(size, 1 / size), BOOTSTRAPS)
    return np.column_stack([np.ones(size), draws.T])[patient]


def auc(decision: Floats, labels: Floats, weights: Floats) -> Floats:
    """Give the chance that a patient labelled 1 outranks one labelled 0; a tie counts half."""
    positives = np.flatnonzero(labels == 1)
    negatives = np.flatnonzero(labels == 0)
    negatives = negatives[np.argsort(decision[negatives])]
    below = np.zeros((len(negatives) + 1, weights.shape[1]))
    np.cumsum(weights[negatives], axis=0, out=below[1:])
    lower = np.searchsorted(decision[negatives], decision[positives], side="left")
    not_higher = np.searchsorted(decision[negatives], decision[positives], side="right")
    wins = np.einsum("ij,ij->j", weights[positives], below[lower] + below[not_higher]) / 2
    return _share(wins, weights[positives].sum(axis=0) * below[-1])


def concordance(risk: Floats, time: Floats, event: Floats, weights: Floats) -> Floats:
    """Give Harrell's C. With the comparable pairs as a matrix, it is two matrix products."""
    agreeing = np.zeros(weights.shape[1])
    comparable = np.zeros(weights.shape[1])
    # Single precision is twice as fast, and exact for sums of counts and halves.
    counts = weights.astype(np.float32)
    events = np.flatnonzero(event)
    for start in range(0, len(events), _EVENTS_AT_ONCE):
        first = events[start : start + _EVENTS_AT_ONCE]
        pairs = outlives(time, event, time[first]).astype(np.float32)
        credit = pairs * (np.sign(risk[first, None] - risk).astype(np.float32) + 1) / 2
        agreeing += (weights[first] * (credit @ counts)).sum(axis=0)
        comparable += (weights[first] * (pairs @ counts)).sum(axis=0)
    return _share(agreeing, comparable)


def brier(risk: Floats, labels: Floats, weights: Floats) -> Floats:
    """Give the mean of (label - risk)². A patient without a label must have the weight 0."""
    return _share(np.nan_to_num(labels - risk) ** 2 @ weights, weights.sum(axis=0))


def of_metric(metric: Metric, decision: Floats, y: np.ndarray, counts: Floats) -> Floats:
    """Give any metric, on one resample at a time."""
    values = []
    for drawn in counts.T.astype(int):
        rows = np.repeat(np.arange(len(y)), drawn)
        values.append(metric(y[rows], decision[rows], np.ones(len(rows))))
    return np.array(values)


def _share(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)
