"""Describing forecasts so that a model earns nothing by recognising the batch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, Mask, ratio
from netsvm.outcomes.estimates import UnavailableError, effective_count, wilson
from netsvm.outcomes.forecast import Forecast, UnseenFold
from netsvm.outcomes.judging.absolute_risk import FEWEST_IN_CLASS, Occurrence


class Evened(Occurrence):
    """An event whose patients are weighted so that it is equally common in every batch.

    A batch counts by the harmonic mean of its patients with and without the event. By its size,
    the only survivor in a batch would stand for half of it.
    """

    def __init__(self, event: Occurrence, batch: Ints) -> None:
        self._event = event
        self.horizon = event.horizon
        sides = np.column_stack([event.labels == 0, event.labels == 1]) * event.weights[:, None]
        in_batch = pd.DataFrame(sides).groupby(batch).transform("sum").to_numpy()
        size = ratio(4 * in_batch.prod(axis=1), in_batch.sum(axis=1))
        even = np.outer(size, ratio(sides.sum(axis=0), sides.sum()))
        self.weights = (sides * ratio(even, in_batch)).sum(axis=1)
        self.labels = np.where(self.weights > 0, event.labels, np.nan)

    def require_both(self) -> None:
        self._event.require_both()
        if self.cases < FEWEST_IN_CLASS:
            raise UnavailableError("too few patients are in batches that have both outcomes")

    def expected(self, risk: Floats, rows: Mask) -> float:
        weights = self.weights[rows]
        return float(np.average(risk[rows], weights=weights if weights.any() else None))

    def observed(self, rows: Mask) -> tuple[float, float, float, float]:
        weights = self.weights[rows]
        if not weights.any():
            return np.nan, np.nan, np.nan, np.nan
        share = float(np.average(self.labels[rows] == 1, weights=weights))
        count = effective_count(weights)
        return share, *wilson(share, count), np.sqrt(share * (1 - share) / count)


def centred(
    forecast: Forecast, folds: Sequence[UnseenFold], batch: Ints
) -> tuple[Forecast, list[UnseenFold]]:
    """Take each batch's median from the scores, so that both risk groups get half of each batch."""
    medians = pd.DataFrame(forecast.decision).groupby(batch).transform("median").to_numpy()

    def less(own: Forecast, offset: Floats) -> Forecast:
        return replace(own, decision=own.decision - offset, centre=0.0)

    moved = [fold._replace(forecast=less(fold.forecast, medians[fold.rows])) for fold in folds]
    return less(forecast, medians), moved
