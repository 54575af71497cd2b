"""Paired differences between models: with their baselines, and head to head."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netsvm.evaluation import inference
from netsvm.evaluation.summaries import MODEL, Folds, Measure, shuffle_tests
from netsvm.outcomes.metrics import METRICS

NETWORK = "network"
CLINICAL = "clinical"
MODELS = "models"
NETWORKS = "networks"
_TEST = ["difference", "low", "high", "p_value"]


@dataclass(frozen=True)
class Baselines:
    """Each model's twin without a network, and its covariates alone; None if it has none."""

    twins: Mapping[str, str | None]
    clinical: Mapping[str, str | None]


def comparisons(
    folds: Mapping[Measure, Folds], controls: pd.DataFrame, baselines: Baselines, margin: float
) -> pd.DataFrame:
    """Compare each model with its twin and its clinical baseline, fold by fold.

    Holm's family is all models and networks of one cohort, metric, horizon and kind of baseline.
    """
    rows = []
    for measure, own in folds.items():
        questions = {
            NETWORK: baselines.twins[measure.model],
            CLINICAL: baselines.clinical[measure.model],
        }
        for question, baseline in questions.items():
            if baseline:
                gaps = own.less(folds[measure._replace(model=baseline)])
                names = {**measure._asdict(), "baseline": baseline, "question": question}
                rows.append(names | _paired_test(gaps, measure.metric, margin))
    bounds = ["standard_error", "largest_gain", "gain_ruled_out", "note"]
    table = pd.DataFrame(rows, columns=[*Measure._fields, "baseline", "question", *_TEST, *bounds])
    table["p_adjusted"] = adjusted(table, ["cohort", "metric", "horizon", "question"])
    shuffles = shuffle_tests(controls, "model")
    is_later = table.duplicated([*MODEL, "question", "metric"])
    verdicts = [
        verdict(row, shuffles.get((*(row[key] for key in MODEL), row["metric"]), {}), later)
        for row, later in zip(table.to_dict("records"), is_later, strict=True)
    ]
    table = table.join(pd.DataFrame(verdicts, columns=["verdict", "reason"]))
    return table.astype({"horizon": float})


def _paired_test(gaps: Folds, metric: str, margin: float) -> dict[str, Any]:
    if not gaps.is_known:
        return {"gain_ruled_out": False, "note": gaps.note}
    test = gaps.test()
    gain = METRICS[metric].direction * test.estimate
    largest = inference.upper_bound(gain, gaps.error, len(gaps.values) - 1)
    return dict(zip(_TEST, test, strict=True)) | {
        "standard_error": gaps.error,
        "largest_gain": largest,
        "gain_ruled_out": largest < margin,
        "note": gaps.note,
    }


def adjusted(table: pd.DataFrame, family: list[str]) -> pd.Series:
    """Give Holm's p-values within each family of rows. A row without a test does not count."""
    tested = table.dropna(subset="p_value").astype({"p_value": float})
    families = tested.groupby(family, dropna=False)["p_value"]
    return families.transform(lambda p: inference.holm(p.to_numpy())).reindex(table.index)


def verdict(
    row: Mapping[str, Any], shuffles: Mapping[str, Any], at_later_horizon: bool
) -> tuple[str, str]:
    """Give a comparison's verdict and reason. `shuffles` has their ``p_value`` and ``draws``."""
    if pd.isna(row["p_value"]):
        return inference.NOT_SHOWN, f"There is no estimate: {row['note']}."
    gain = METRICS[row["metric"]].direction * row["difference"]
    if row["question"] == CLINICAL:
        return inference.clinical_verdict(gain, row["p_adjusted"])
    if at_later_horizon and gain > 0 and row["p_adjusted"] <= inference.LEVEL:
        return inference.NOT_SHOWN, (
            "The model beats its twin without a network, but shuffled networks are tried at the "
            "first horizon only."
        )
    return inference.accuracy_verdict(
        gain, row["p_adjusted"], shuffles.get("p_value"), shuffles.get("draws", 0)
    )


class Pairing(NamedTuple):
    """A model and what it is compared with."""

    network: str
    model: str
    reference_network: str
    reference: str
    question: str


def pairings(
    networks: Sequence[str], baselines: Baselines, compare_with: Sequence[str]
) -> Iterator[Pairing]:
    """List each model against `compare_with`, its covariates, and itself on earlier networks."""
    for position, network in enumerate(networks):
        for reference in compare_with:
            for model in baselines.twins:
                if model != reference:
                    yield Pairing(network, model, network, reference, MODELS)
        for model, clinical in baselines.clinical.items():
            if clinical and clinical not in compare_with:
                yield Pairing(network, model, network, clinical, CLINICAL)
        for model, twin in baselines.twins.items():
            for earlier in networks[:position] if twin else []:
                yield Pairing(network, model, earlier, model, NETWORKS)


def contrasts(
    folds: Mapping[Measure, Folds], bootstraps: pd.DataFrame, pairs: Sequence[Pairing]
) -> pd.DataFrame:
    """Give each pair's differences: over the folds, and over the bootstraps of other cohorts.

    `bootstraps` has the ``draws`` of each metric of each model that was applied to a cohort.
    Holm's family is one question, metric and horizon of one training and one tested cohort.
    """
    results: dict[tuple[str, Measure], Any] = {(key.cohort, key): v for key, v in folds.items()}
    for row in bootstraps.to_dict("records"):
        results[row["train"], Measure.of(row)] = row["draws"]
    by_model: dict[tuple[str, str], list[Pairing]] = {}
    for pair in pairs:
        by_model.setdefault((pair.network, pair.model), []).append(pair)
    rows = []
    for (train, measure), own in results.items():
        for pair in by_model.get((measure.network, measure.model), []):
            other = measure._replace(network=pair.reference_network, model=pair.reference)
            if (train, other) in results:
                test = _fold_test if train == measure.cohort else _bootstrap_test
                names = {"train": train, **measure._asdict(), **pair._asdict()}
                rows.append(names | test(own, results[train, other]))
    columns = ["train", "cohort", *Pairing._fields, "metric", "horizon", *_TEST, "note"]
    table = pd.DataFrame(rows, columns=columns).astype({"horizon": float})
    return table.assign(p_adjusted=_adjusted_once(table))


def _fold_test(own: Folds, other: Folds) -> dict[str, Any]:
    gaps = own.less(other)
    test = dict(zip(_TEST, gaps.test(), strict=True)) if gaps.is_known else {}
    return test | {"note": gaps.note}


def _bootstrap_test(own: np.ndarray, other: np.ndarray) -> dict[str, Any]:
    """Use the bootstraps' standard deviation: counting them could give no p below 0.002."""
    gaps = own - other
    return dict(zip(_TEST, inference.wald(gaps[0], np.nanstd(gaps[1:], ddof=1)), strict=True))


def _adjusted_once(table: pd.DataFrame) -> pd.Series:
    """Adjust the p-values, counting A against B and B against A as one test."""
    family = ["train", "cohort", "metric", "horizon", "question"]
    sides = table[["network", "model", "reference_network", "reference"]].to_numpy()
    pair = [str(sorted([tuple(names[:2]), tuple(names[2:])])) for names in sides]
    test = table.assign(pair=pair).groupby([*family, "pair"], dropna=False).ngroup()
    return adjusted(table[~test.duplicated()], family).reindex(table.index).groupby(test).ffill()
