"""The exhibits on a model's predictions in the test folds."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from netsvm.outcomes.classes import SeveralClasses, TwoClasses
from netsvm.outcomes.number import Number
from netsvm.report.parts import Choice, Exhibit, Picture
from netsvm.report.results import Results

CALIBRATION_BINS = 5
GRID = 15


def prediction_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.choices:
        if results.rows("predictions", **choice.of_model).empty:
            continue
        outcome = results.outcome(choice.cohort)
        if outcome.viewed_as([Number]):
            yield _against_observed(results, choice)
        elif outcome.viewed_as([TwoClasses, SeveralClasses]):
            yield _roc_and_calibration(results, choice)


def horizon_calibration_pictures(results: Results) -> Iterator[Picture]:
    """Give the weighted calibration of classifiers of follow-up, which the page leaves out."""
    for choice in results.choices:
        outcome = results.outcome(choice.cohort)
        is_classifier = isinstance(results.view(choice.model), TwoClasses)
        was_validated = len(results.rows("predictions", **choice.of_model))
        if outcome.follow_up and is_classifier and was_validated:
            yield _calibration_picture(choice, _with_baselines(results, choice))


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
    counts, *edges = np.histogram2d(means["label"].astype(float), means["decision"], GRID)
    middles = [(ends[1:] + ends[:-1]) / 2 for ends in edges]
    cells = pd.MultiIndex.from_product(middles, names=["observed", "predicted"])
    table = pd.DataFrame({"patients": counts.ravel()}, cells).query("patients > 0").reset_index()
    return Exhibit(
        "Predictions",
        "The patients' mean predictions by the models that did not see them. They are counted on "
        "a grid, so that no single patient's values show: a larger dot holds more patients.",
        choice.of_class,
        [choice.picture("predictions", table)],
        is_lead=True,
    )


def _roc_and_calibration(results: Results, choice: Choice) -> Exhibit:
    held_out = _with_baselines(results, choice)
    curves = [
        roc_curve(means["positive"], means["decision"], means["weight"]).assign(model=model)
        for model, means in held_out.items()
    ]
    text = (
        f"From each patient's mean score in the test folds, for “{choice.meaning}”. The nearer a "
        "ROC curve is to the top left, the better."
    )
    roc = choice.picture("roc", pd.concat(curves))
    if results.outcome(choice.cohort).follow_up:
        # Risks by a time are judged against Kaplan-Meier, beside the survival curves.
        return Exhibit("ROC curve", text, choice.of_class, [roc])
    return Exhibit(
        "ROC curve and calibration",
        f"{text} Probabilities can be taken at face value if the fifths of the patients lie on "
        "the diagonal (bars: 95% intervals).",
        choice.of_class,
        [roc, _calibration_picture(choice, held_out)],
        is_lead=True,
    )


def _with_baselines(results: Results, choice: Choice) -> dict[str, pd.DataFrame]:
    variant = results.variants[choice.model]
    held_out = {}
    for model in filter(None, [choice.model, variant.twin, variant.clinical]):
        means = _out_of_fold(results, choice, model)
        held_out[model] = means.assign(positive=means["label"] == choice.label)
    return held_out


def _calibration_picture(choice: Choice, held_out: dict[str, pd.DataFrame]) -> Picture:
    bins = [_calibration(means).assign(model=model) for model, means in held_out.items()]
    return choice.picture("calibration", pd.concat(bins))


def _out_of_fold(results: Results, choice: Choice, model: str) -> pd.DataFrame:
    """Give one decision, probability and weight for each patient and label."""
    suffix = f":{choice.label}" if choice.class_file else ""
    rows = results.rows("predictions", **choice.case, model=model)
    means = rows.groupby("sample")[[f"decision{suffix}", f"probability{suffix}"]].mean()
    means = means.set_axis(["decision", "probability"], axis=1)
    samples = results.rows("samples", cohort=choice.cohort).join(means, on="sample")
    by_patient = samples.groupby(["patient", "label"], as_index=False)
    return by_patient[["decision", "probability", "weight"]].mean()


def _calibration(means: pd.DataFrame) -> pd.DataFrame:
    ordered = means.sort_values("probability", kind="stable")
    values = ordered[["probability", "positive", "weight"]].to_numpy(dtype=float)
    rows = []
    for part in np.array_split(values, min(CALIBRATION_BINS, len(values))):
        weight = part[:, 2]
        predicted, observed = np.average(part[:, :2], axis=0, weights=weight)
        # Jeffreys' interval, on the effective number of patients.
        count = weight.sum() ** 2 / (weight**2).sum()
        events = count * observed
        low, high = betaincinv(events + 0.5, count - events + 0.5, [0.025, 0.975])
        rows.append((predicted, observed, low, high, len(part)))
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "patients"])
