"""Scoring a fold within its batches, wherever a model could win by recognising the batch."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from netsvm.arrays import Ints, mean_of_known
from netsvm.data.cautions import has_telling_batches
from netsvm.data.dataset import Dataset
from netsvm.evaluation.summaries import Folds, Measure
from netsvm.outcomes.base import Score, Scorer
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.metrics import PLAIN_NAMES, RANKINGS, WITHIN_BATCHES

_NO_PAIRS = "the outcome cannot be told from the batch: no batch has patients who differ in it"
_ACROSS = "the batch goes with the outcome, so only rankings within batches are compared"


def telling_batches(data: Dataset, are_folds: bool = False) -> Dataset:
    """Give the cohort with its batches if they go with the outcome, and else as one batch.

    Batches that `are_folds` are scored one by one already.
    """
    if not are_folds and has_telling_batches(data):
        return data
    return replace(data, samples=data.samples.assign(batch=""))


def fold_scorer(data: Dataset, rows: Ints) -> Scorer:
    """Give the outcome's scorer of `rows`. With several batches, it adds the rankings within them.

    Each is the mean over the batches, weighted by their numbers of samples.
    """
    across = data.outcome.scorer(data.samples, rows)
    if data.samples["batch"].nunique() < 2:
        return across
    batch = data.samples["batch"].to_numpy()[rows]
    usable = data.outcome.usable(data.samples)[rows]
    parts = [batch == name for name in pd.unique(batch)]
    parts = [inside for inside in parts if usable[inside].sum() > 1]
    scorers = [data.outcome.batch_scorer(data.samples, rows[inside]) for inside in parts]
    sizes = np.array([inside.sum() for inside in parts])

    def scores(forecast: Forecast) -> list[Score]:
        overall = across(forecast)
        by_batch = [own(forecast.take(inside)) for own, inside in zip(scorers, parts, strict=True)]
        within = [
            _mean(score, each, sizes)
            for score, *each in zip(overall, *by_batch, strict=True)
            if score.metric in RANKINGS
        ]
        return overall + within

    return scores


def _mean(overall: Score, by_batch: list[Score], sizes: Ints) -> Score:
    values = np.array([score.value for score in by_batch])
    known = ~np.isnan(values)
    return overall._replace(
        metric=WITHIN_BATCHES[overall.metric].name,
        value=float(mean_of_known(values, sizes)),
        note=overall.note or ("" if known.any() else _NO_PAIRS),
        cases=sum(score.cases for score in by_batch if not np.isnan(score.value)),
    )


def comparable(folds: Mapping[Measure, Folds]) -> dict[Measure, Folds]:
    """Give the folds that verdicts rest on: within batches, in the cohorts that were so scored.

    There the other metrics are empty, since to recognise the batch would improve any of them.
    """
    cohorts = {measure.cohort for measure in folds if measure.metric in PLAIN_NAMES}
    found = {}
    for measure, own in folds.items():
        if measure.cohort not in cohorts:
            found[measure] = own
        elif measure.metric in RANKINGS:
            own = folds[measure._replace(metric=WITHIN_BATCHES[measure.metric].name)]
            found[measure] = replace(own, remark="within batches")
        elif measure.metric not in PLAIN_NAMES:
            found[measure] = replace(own, all_values=own.all_values * np.nan, reason=_ACROSS)
    return found


def comparable_draws(draws: pd.DataFrame) -> pd.DataFrame:
    """Do the same to the draws of the controls."""
    is_within = draws["metric"].isin(PLAIN_NAMES)
    kept = draws[is_within | ~draws["cohort"].isin(draws["cohort"][is_within])]
    return kept.assign(metric=kept["metric"].map(lambda name: PLAIN_NAMES.get(name, name)))
