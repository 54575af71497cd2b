"""From the folds and the controls' draws to estimates, comparisons and verdicts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from netsvm.evaluation import inference
from netsvm.outcomes.metrics import METRICS

CASE = ["cohort", "network"]
MODEL = [*CASE, "model"]


def performance(scores: pd.DataFrame) -> pd.DataFrame:
    """Give each metric's mean over the folds, with its interval."""
    rows = []
    for key, part in scores.groupby([*MODEL, "metric", "horizon"], sort=False, dropna=False):
        values = part["value"].dropna().to_numpy()
        estimate = [np.nan] * 3
        if len(values) > 1:
            test = inference.resampled_t(values, part["fold"].nunique())
            estimate = np.clip(test[:3], *METRICS[key[3]].bounds).tolist()
        rows.append((*key, *estimate, len(values), part["note"].max()))
    columns = [*MODEL, "metric", "horizon", "estimate", "low", "high", "folds", "note"]
    return pd.DataFrame(rows, columns=columns)


def controls(draws: pd.DataFrame, real: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Set each real ``estimate`` against its controls; `subject` is "model" or "selector"."""
    keys, rows = [*CASE, subject, "metric"], []
    estimates = real.set_index(keys)["estimate"].to_dict()
    for key, part in draws.groupby([*keys, "control"], sort=False):
        estimate, values, sign = (
            estimates[key[:-1]],
            part["value"].to_numpy(),
            METRICS[key[3]].direction,
        )
        p_value = inference.empirical_p(sign * estimate, sign * values)
        rows.append((*key, estimate, values.mean(), p_value, len(values), 1 / (1 + len(values))))
    columns = [*keys, "control", "real", "control_mean", "p_value", "draws", "smallest_p"]
    return pd.DataFrame(rows, columns=columns)


def comparisons(
    scores: pd.DataFrame,
    tested: pd.DataFrame,
    twins: Mapping[str, str | None],
    clinical: Mapping[str, str | None],
) -> pd.DataFrame:
    """Compare each model with its twin and its clinical baseline, fold by fold.

    Holm's family is all models and networks of one cohort, metric and kind of baseline.
    """
    by_fold = scores.set_index([*MODEL, "metric", "repeat", "fold"])["value"].sort_index()
    rows = []
    for cohort, network, model, metric in scores[[*MODEL, "metric"]].drop_duplicates().to_numpy():
        for question, baseline in {"network": twins[model], "clinical": clinical[model]}.items():
            if baseline:
                gaps = (
                    by_fold[cohort, network, model, metric]
                    - by_fold[cohort, network, baseline, metric]
                )
                test = inference.resampled_t(gaps.to_numpy(), gaps.index.unique("fold").size)
                rows.append((cohort, network, model, baseline, metric, *test, question))
    columns = [*MODEL, "baseline", "metric", "difference", "low", "high", "p_value", "question"]
    table = pd.DataFrame(rows, columns=columns)
    families = table.groupby(["cohort", "metric", "question"])["p_value"]
    table["p_adjusted"] = families.transform(lambda p: inference.holm(p.to_numpy()))
    shuffles = _shuffle_tests(tested, "model")
    verdicts = [_verdict(row, shuffles) for row in table.to_dict("records")]
    return table.join(pd.DataFrame(verdicts, columns=["verdict", "reason"]))


def _shuffle_tests(tested: pd.DataFrame, subject: str) -> dict[tuple, dict]:
    shuffled = tested[tested["control"] == "shuffled"].to_dict("records")
    return {(row["cohort"], row["network"], row[subject], row["metric"]): row for row in shuffled}


def _verdict(row: dict, shuffles: dict[tuple, dict]) -> tuple[str, str]:
    gain = METRICS[row["metric"]].direction * row["difference"]
    if row["question"] == "clinical":
        return inference.clinical_verdict(gain, row["p_adjusted"])
    test = shuffles.get((row["cohort"], row["network"], row["model"], row["metric"]), {})
    return inference.accuracy_verdict(
        gain, row["p_adjusted"], test.get("p_value"), test.get("draws", 0)
    )


def stability_gains(
    primary: pd.DataFrame, twin: pd.DataFrame, tested: pd.DataFrame
) -> pd.DataFrame:
    """Give the verdict on stability, from the primary selector's and its twin's rows."""
    shuffles, rows = _shuffle_tests(tested, "selector"), []
    twins = twin.set_index(CASE)
    for row in primary.to_dict("records"):
        other = twins.loc[row["cohort"], row["network"]]
        test = shuffles.get((row["cohort"], row["network"], row["selector"], "overlap"), {})
        gain = row["overlap"] - other["overlap"]
        verdict, reason = inference.stability_verdict(
            gain, test.get("p_value"), test.get("draws", 0)
        )
        kept = [
            *CASE,
            "selector",
            "ensemble",
            "perturbation",
            "size",
            "overlap",
            "overlap_permuted",
        ]
        rows.append(
            {
                **{name: row[name] for name in kept},
                "twin": other["selector"],
                "overlap_twin": other["overlap"],
                "overlap_shuffled": test.get("control_mean", np.nan),
                "p_value": test.get("p_value", np.nan),
                "verdict": verdict,
                "reason": reason,
            }
        )
    return pd.DataFrame(rows)


def with_frequency(genes: pd.DataFrame, top: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Add the share of outer folds that put each gene among their top ones, and sort by rank."""
    keys = [*MODEL, "class", "gene"]
    folds = scores.drop_duplicates([*MODEL, "repeat", "fold"]).groupby(MODEL).size().rename("folds")
    table = genes.join(top.groupby(keys).size().rename("hits"), on=keys).join(folds, on=MODEL)
    table["frequency"] = table.pop("hits").fillna(0) / table.pop("folds")
    block = table.groupby(keys[:-1], sort=False).ngroup()
    return table.iloc[np.lexsort((table["rank"], block))]
