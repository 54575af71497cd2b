"""One answer from several cohorts: a random-effects summary of a model's gain over a baseline."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netsvm.arrays import Floats
from netsvm.evaluation import inference
from netsvm.evaluation.comparisons import CLINICAL, adjusted, verdict
from netsvm.outcomes.estimates import student
from netsvm.outcomes.metrics import METRICS

FEWEST_COHORTS = 3
MOST_SHARED = 0.05
"""Two cohorts that share more than this part of the smaller one are not independent evidence."""
_NAMES = ["network", "model", "baseline", "question", "metric"]


class RandomEffects(NamedTuple):
    """The mean effect, its standard error, I², and each cohort's share of the weight."""

    mean: float
    error: float
    i2: float
    weights: Floats


def random_effects(effects: Floats, errors: Floats) -> RandomEffects:
    """Combine effects by Paule and Mandel's variance between cohorts, and Hartung-Knapp's error.

    The error goes with a t distribution on one degree of freedom fewer than there are cohorts.
    """
    from statsmodels.stats.meta_analysis import combine_effects

    if np.ptp(effects) == 0:
        return RandomEffects(effects[0], 0.0, 0.0, np.full(len(effects), 1 / len(effects)))
    # Where two models happened to agree in every fold, an error of 0 would take all the weight.
    known = errors[errors > 1e-12]
    errors = np.where(errors > 1e-12, errors, np.median(known) if len(known) else 1.0)
    result = combine_effects(effects, errors**2, method_re="pm")
    i2 = max(float(result.i2), 0.0)
    return RandomEffects(result.mean_effect_re, result.sd_eff_w_re_hksj, i2, result.weights_rel_re)


class Overlap(NamedTuple):
    """The patients whom two cohorts share, and their share of the smaller cohort."""

    first: str
    second: str
    patients: int
    share: float


def overlaps(shared: pd.DataFrame, samples: Mapping[str, Collection[str]]) -> list[Overlap]:
    """Count the shared patients among the `samples` that each training cohort has analysed."""
    found = []
    for (first, second), pairs in shared.groupby(["cohort", "other_cohort"], sort=False):
        if first != second and first in samples and second in samples:
            twice = pairs["sample"].isin(samples[first]) & pairs["other_sample"].isin(
                samples[second]
            )
            smaller = min(len(samples[first]), len(samples[second]))
            if twice.any():
                found.append(Overlap(first, second, twice.sum(), twice.sum() / smaller))
    return found


def across_cohorts(
    comparisons: pd.DataFrame,
    performance: pd.DataFrame,
    draws: pd.DataFrame,
    shared: Sequence[Overlap],
    margin: float,
) -> pd.DataFrame:
    """Summarise each comparison that enough cohorts have made.

    Horizons are matched by their position, and the table shows the first cohort's. `draws` are
    the controls'. Holm's family is all models and networks of one question, metric and horizon.
    """
    position = comparisons.groupby(["cohort", *_NAMES], sort=False).cumcount()
    known = comparisons.assign(position=position).dropna(subset="standard_error")
    rows = []
    for key, part in known.groupby([*_NAMES, "position"], sort=False):
        if len(part) >= FEWEST_COHORTS:
            names = dict(zip([*_NAMES, "position"], key, strict=True))
            rows.append(names | _summary(part, performance, draws, shared, margin))
    if not rows:
        return pd.DataFrame()
    table = pd.DataFrame(rows)
    table["p_adjusted"] = adjusted(table, ["question", "metric", "position"])
    table[["verdict", "reason"]] = [_verdict(row) for row in table.to_dict("records")]
    return table.drop(columns=["position", "shuffles"])


def _summary(
    part: pd.DataFrame,
    performance: pd.DataFrame,
    draws: pd.DataFrame,
    shared: Sequence[Overlap],
    margin: float,
) -> dict[str, Any]:
    effects = part["difference"].to_numpy(dtype=float)
    summary = random_effects(effects, part["standard_error"].to_numpy(dtype=float))
    freedom = len(part) - 1
    test = student(summary.mean, summary.error, freedom)
    direction = METRICS[part["metric"].iloc[0]].direction
    largest = inference.upper_bound(direction * summary.mean, summary.error, freedom)
    cohorts = set(part["cohort"])
    within = [pair for pair in shared if {pair.first, pair.second} <= cohorts]
    independent = all(pair.share <= MOST_SHARED for pair in within)
    notes = [f"{pair.first} and {pair.second} share {pair.patients} patient(s)" for pair in within]
    row = {
        "horizon": part["horizon"].iloc[0],
        "cohorts": len(part),
        "difference": test.estimate,
        "low": test.low,
        "high": test.high,
        "p_value": test.p_value,
        "i2": summary.i2,
        "largest_gain": largest,
        "gain_ruled_out": independent and largest < margin,
        "independent": independent,
        "note": "; ".join(notes) or None,
    }
    return row | _against_shuffles(part, performance, draws, direction * summary.weights)


def _against_shuffles(
    part: pd.DataFrame, performance: pd.DataFrame, draws: pd.DataFrame, weights: Floats
) -> dict[str, Any]:
    """Set the cohorts' weighted mean against the same mean of each shuffled network."""
    keys = ["cohort", "network", "model", "metric"]
    shuffled = part[keys].merge(draws[draws["control"] == "shuffled"].astype(object))
    values = shuffled.pivot(index="draw", columns="cohort", values="value")
    values = values.reindex(columns=part["cohort"]).dropna().to_numpy(dtype=float)
    if part["question"].iloc[0] == CLINICAL or part["position"].any() or not len(values):
        return {"p_shuffled": np.nan, "shuffles": 0}
    real = part[[*keys, "horizon"]].merge(performance)["estimate"].to_numpy() @ weights
    return {"p_shuffled": inference.empirical_p(real, values @ weights), "shuffles": len(values)}


def _verdict(row: dict[str, Any]) -> tuple[str, str]:
    if not row["independent"]:
        return inference.NOT_SHOWN, (
            f"The summary cannot be trusted, as it counts patients twice: {row['note']}. Filter "
            "them out of one cohort, or give that cohort the role test."
        )
    shuffles = {"p_value": row["p_shuffled"], "draws": row["shuffles"]} if row["shuffles"] else {}
    return verdict(row, shuffles, at_later_horizon=row["position"] > 0)
