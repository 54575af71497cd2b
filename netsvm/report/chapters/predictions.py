"""The exhibits on a model's predictions in the test folds."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from netsvm.arrays import centred_within
from netsvm.outcomes.classes import SeveralClasses, TwoClasses
from netsvm.outcomes.number import Number
from netsvm.report.chapters.rows import about_batches
from netsvm.report.parts import Choice, Exhibit
from netsvm.report.results import Results

GRID, ROC_POINTS = 15, 201


def prediction_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.choices:
        if results.rows("predictions", **choice.of_model).empty:
            continue
        outcome = results.outcome(choice.cohort)
        if outcome.viewed_as([Number]):
            yield _against_observed(results, choice)
        elif outcome.viewed_as([TwoClasses, SeveralClasses]):
            yield from _roc(results, choice)


def roc_curve(positive: pd.Series, decision: pd.Series, weight: pd.Series) -> pd.DataFrame:
    """Give the weighted rates at every threshold, from the strictest."""
    both = pd.DataFrame(
        {"false_positive_rate": weight * ~positive, "true_positive_rate": weight * positive}
    )
    above = both.groupby(-decision.to_numpy()).sum().cumsum()
    rates = np.vstack([[0.0, 0.0], above / both.sum()])
    return pd.DataFrame(rates, columns=both.columns)


def _against_observed(results: Results, choice: Choice) -> Exhibit:
    means = _out_of_fold(results, choice, choice.model)
    values = means[["label", "decision"]].to_numpy(dtype=float)
    if choice.cohort in results.facts.within_batches:
        values = values.mean(axis=0) + centred_within(values, means["batch"])
    counts, *edges = np.histogram2d(values[:, 0], values[:, 1], GRID)
    middles = [(ends[1:] + ends[:-1]) / 2 for ends in edges]
    cells = pd.MultiIndex.from_product(middles, names=["observed", "predicted"])
    table = pd.DataFrame({"patients": counts.ravel()}, cells).query("patients > 0").reset_index()
    return Exhibit(
        "Predictions",
        "The patients' mean predictions by the models that did not see them. They are counted on "
        "a grid, so that no single patient's values show: a larger dot holds more patients."
        + about_batches(results, choice.cohort, "each is shifted to the cohort's means"),
        choice.of_class,
        [choice.picture("predictions", table)],
        is_lead=True,
    )


def _roc(results: Results, choice: Choice) -> Iterator[Exhibit]:
    variant = results.variants[choice.model]
    by_batch = "batch" in results.tables["samples"]  # Earlier releases did not keep it.
    by_batch &= results.has_telling_batches(choice.cohort)
    curves = []
    for model in filter(None, [choice.model, variant.twin, variant.clinical]):
        means = _out_of_fold(results, choice, model)
        means["positive"] = means["label"] == choice.label
        curves.append((_within_batches if by_batch else _of_all)(means).assign(model=model))
    table = pd.concat(curves)
    if table.empty:
        return
    within = ", and averaged over the batches that have both classes" if by_batch else ""
    yield Exhibit(
        "ROC curve",
        f"From each patient's mean score in the test folds, for “{choice.meaning}”{within}. The "
        "nearer a ROC curve is to the top left, the better.",
        choice.of_class,
        [choice.picture("roc", table)],
        is_lead=not results.outcome(choice.cohort).follow_up,
    )


def _of_all(means: pd.DataFrame) -> pd.DataFrame:
    return roc_curve(means["positive"], means["decision"], means["weight"])


def _within_batches(means: pd.DataFrame) -> pd.DataFrame:
    """Average the batches' sensitivities at each specificity, by their numbers of patients."""
    parts = [part for _, part in means.groupby("batch") if part["positive"].nunique() == 2]
    if not parts:
        return pd.DataFrame()
    rates = np.linspace(0, 1, ROC_POINTS)
    curves = [np.interp(rates, *_of_all(part).to_numpy().T) for part in parts]
    mean = np.average(curves, axis=0, weights=[len(part) for part in parts])
    return pd.DataFrame({"false_positive_rate": [0, *rates], "true_positive_rate": [0, *mean]})


def _out_of_fold(results: Results, choice: Choice, model: str) -> pd.DataFrame:
    """Give one decision, weight and batch for each patient and label."""
    column = f"probability:{choice.label}" if choice.class_file else "decision"
    rows = results.rows("predictions", **choice.case, model=model)
    means = rows.groupby("sample")[column].mean().rename("decision")
    samples = results.rows("samples", cohort=choice.cohort).join(means, on="sample")
    by_patient = samples.assign(batch=samples.get("batch", "")).groupby(["patient", "label"])
    return by_patient.agg({"decision": "mean", "weight": "mean", "batch": "first"}).reset_index()
