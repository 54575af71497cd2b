"""Measures of predictions against censored follow-up.

At a horizon, a patient's label is 1 after an event and 0 if followed that long without one.
Those censored earlier have no label, and the others are weighted to stand in for them.
"""

from typing import Any

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Mask, levels, ratio, share

_EVENTS_AT_ONCE = 256


def c_index(risk: Floats, time: Floats, event: Floats, counts: Floats | None = None) -> Any:
    """Give Harrell's C: the share of comparable pairs whose higher risk has the earlier event.

    Equal risks count half. Without a comparable pair it is NaN. `counts` says how often each
    patient counts; with a column for each of many bootstraps, the result has a value for each.

    >>> float(c_index(np.array([3.0, 1, 2]), np.array([1.0, 2, 3]), np.array([1, 1, 0])))
    0.6666666666666666
    """
    counts = np.ones(len(risk)) if counts is None else counts
    # Single precision is twice as fast, and exact for sums of counts.
    level, single = levels(risk).astype(np.float32), counts.astype(np.float32)
    pairs = lead = np.zeros(counts.shape[1:])
    events = np.flatnonzero(event)
    for start in range(0, len(events), _EVENTS_AT_ONCE):
        first = events[start : start + _EVENTS_AT_ONCE]
        comparable = outlives(time, event, time[first]).astype(np.float32)
        ahead = comparable * np.sign(level[first, None] - level)
        pairs = pairs + (counts[first] * (comparable @ single)).sum(axis=0)
        lead = lead + (counts[first] * (ahead @ single)).sum(axis=0)
    return share(pairs + lead, 2 * pairs)


def outlives(time: Floats, event: Floats, moments: Floats) -> Mask:
    """Say, for an event at each of `moments` (rows), which patients were event-free after it."""
    return np.asarray((moments[:, None] < time) | ((moments[:, None] == time) & (event == 0)))


def status_of(samples: pd.DataFrame) -> Floats:
    """Give 1 for the event, 2 for a competing one, and 0 for a censored patient."""
    return np.asarray(samples["event"] + 2 * samples.get("competing", 0), dtype=float)


def followed_until(time: Floats, status: Floats, moments: Floats) -> Floats:
    """Give Kaplan and Meier's chance not to have been censored before each moment."""
    times, censored = np.unique(time[status == 0], return_counts=True)
    # An event and a censoring at the same time count as the event first.
    at_risk = len(time) - np.searchsorted(np.sort(time), times, side="right") + censored
    followed = np.append(1.0, np.cumprod(1 - censored / at_risk))
    return followed[np.searchsorted(times, moments, side="left")]


def horizon_weights(time: Floats, status: Floats, horizon: float) -> tuple[Floats, Floats]:
    """Give the labels at a horizon, and the weights 1 / P(followed long enough to get a label).

    A patient who was censored earlier has the label NaN and the weight 0. One with a competing
    event has the label 0.

    >>> labels, weights = horizon_weights(np.array([1.0, 2, 3, 6]), np.array([1, 0, 1, 0]), 5)
    >>> labels.tolist(), weights.round(2).tolist()
    ([1.0, nan, 1.0, 0.0], [1.0, 0.0, 1.5, 1.5])
    """
    labels = np.where((time >= horizon) | (status == 2), 0.0, np.nan)
    labels[(status == 1) & (time <= horizon)] = 1.0
    chance = followed_until(time, status, np.minimum(time, horizon))
    return labels, ratio(~np.isnan(labels), chance)


def net_benefit(risk: Floats, labels: Floats, weights: Floats, thresholds: Floats) -> Floats:
    """Give the net benefit of treating those whose risk reaches each threshold p.

    It is (true positives - false positives × p / (1 - p)) / patients.
    """
    treated = risk >= thresholds[:, None]
    true_positives = treated @ (weights * (labels == 1))
    false_positives = treated @ (weights * (labels == 0))
    odds = thresholds / (1 - thresholds)
    return np.asarray((true_positives - false_positives * odds) / weights.sum())
