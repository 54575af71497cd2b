"""Judging forecasts in some of the patients. All are scored once, and only then divided."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from netsvm.arrays import Floats, Mask
from netsvm.data.dataset import Dataset
from netsvm.evaluation.batches import fold_scorer
from netsvm.evaluation.per_patient import judge_of
from netsvm.evaluation.summaries import Folds
from netsvm.outcomes.base import Score
from netsvm.outcomes.estimates import Row
from netsvm.outcomes.forecast import Forecast, UnseenFold, averaged
from netsvm.outcomes.judging.absolute_risk import FEWEST_IN_CLASS
from netsvm.outcomes.judging.judge import Effect
from netsvm.outcomes.judging.survival import FEWEST_EVENTS
from netsvm.outcomes.metrics import AUC, C_INDEX, METRICS, PLAIN_NAMES, RANKINGS

FEWEST_TO_SCORE = 3
_TOO_FEW = "too few patients of these are in a fold"


def fold_scores(data: Dataset, folds: Sequence[UnseenFold], members: Mask) -> pd.DataFrame:
    """Score each test fold's `members`. `data` has the model's view of the outcome."""
    usable = data.outcome.usable(data.samples)
    rows = []
    for fold in folds:
        inside = members[fold.rows]
        is_enough = usable[fold.rows[inside]].sum() >= FEWEST_TO_SCORE
        inside = inside if is_enough else np.ones(len(inside), dtype=bool)
        scorer = fold_scorer(data, fold.rows[inside])
        for score in scorer(fold.forecast.take(inside)):
            if not is_enough or np.isnan(score.value):
                score = score._replace(value=np.nan, note=score.note or _TOO_FEW)
            rows.append((*score, fold.repeat, fold.fold))
    return pd.DataFrame(rows, columns=[*Score._fields, "repeat", "fold"])


def in_folds(data: Dataset, folds: Sequence[UnseenFold], levels: pd.Series) -> pd.DataFrame:
    """Give each level's rankings over the folds, and its effects with the test of interaction."""
    forecast = averaged(folds).mean_by(data.units)
    by_patient = [fold.mean_by(data.units) for fold in folds]
    effects = []
    for names, members in _levels(data, levels):
        scores = _rankings(fold_scores(data, folds, members))
        for metric, part in scores.groupby("metric", sort=False):
            values = Folds.of(part)
            if lack := _lack(data.samples[members].drop_duplicates("patient"), metric):
                values = Folds(np.full(len(part), np.nan), values.per_repeat, lack)
            effects.append(Effect(names | {"metric": metric, **values.summary(METRICS[metric])}))
        effects += _effects(data, members, forecast, by_patient, names)
    return _with_interactions(effects)


def _lack(patients: pd.DataFrame, metric: str) -> str | None:
    """Ask of a level, over all its folds, what a figure needs in another cohort."""
    if metric.startswith(C_INDEX.name) and (events := patients["event"].sum()) < FEWEST_EVENTS:
        return f"there are {events:.0f} of the {FEWEST_EVENTS} events needed"
    fewest = patients["label"].value_counts().min()
    if metric.startswith(AUC.name) and fewest < FEWEST_IN_CLASS:
        return f"a class has {fewest} of the {FEWEST_IN_CLASS} patients needed"
    return None


def in_other_cohort(
    data: Dataset, forecast: Forecast, levels: pd.Series, seed: int
) -> pd.DataFrame:
    """Give each level's measures, and for each measure the test that the levels are alike."""
    effects = []
    for names, members in _levels(data, levels):
        part = data.take(np.flatnonzero(members))
        rankings = judge_of(part, seed).rankings(forecast.take(members).mean_by(part.units))
        effects += [effect._replace(row=effect.row | names) for effect in rankings]
        effects += _effects(data, members, forecast.mean_by(data.units), (), names)
    return _with_interactions(effects)


def _effects(
    data: Dataset, members: Mask, forecast: Forecast, folds: Sequence[UnseenFold], names: Row
) -> list[Effect]:
    """`members` marks samples, while the forecast and the folds have a row for each patient."""
    patients = np.bincount(data.units, members) > 0
    found = judge_of(data, seed=0).effects_among(patients, forecast, folds)
    return [effect._replace(row=effect.row | names) for effect in found]


def _with_interactions(effects: list[Effect]) -> pd.DataFrame:
    rows = []
    for metric in dict.fromkeys(effect.row["metric"] for effect in effects):
        own = [effect for effect in effects if effect.row["metric"] == metric]
        p_value = interaction(*np.transpose([effect[1:] for effect in own]))
        rows += [effect.row | {"p_interaction": p_value} for effect in own]
    return pd.DataFrame(rows).drop(columns="horizon", errors="ignore")


def interaction(values: Floats, errors: Floats) -> float:
    """Give Wald's p-value for equal effects in independent groups, of those that have one."""
    known = errors > 0
    if known.sum() < 2:
        return np.nan
    values, weights = values[known], errors[known] ** -2.0
    statistic = weights @ (values - np.average(values, weights=weights)) ** 2
    return float(chdtrc(len(values) - 1, statistic))


def _levels(data: Dataset, levels: pd.Series) -> Iterator[tuple[Row, Mask]]:
    for level in sorted(levels.dropna().unique()):
        members = (levels == level).to_numpy()
        patients = data.samples[members].drop_duplicates("patient")
        sizes = {"patients": len(patients), "events": patients["event"].sum(min_count=1)}
        yield {"variable": levels.name, "level": level, **sizes}, members


def _rankings(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep the metrics that ask only for an order, at the first horizon."""
    names = [*RANKINGS, *PLAIN_NAMES]
    return scores[scores["metric"].isin(names)].drop_duplicates(["repeat", "fold", "metric"])
