"""How the final models do in other cohorts: the answer, and the exhibits behind it."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.chapters.absolute_risk import RISK_MEASURES
from netsvm.report.chapters.rows import endpoint_warnings, row_labels, whose
from netsvm.report.parts import Answer, Exhibit, Picture
from netsvm.report.results import Results
from netsvm.report.wording import (
    Footnotes,
    chance_level,
    gain,
    interval,
    metric_title,
    number,
    patients,
    without_blanks,
)

MOST_INTERVALS = 20
"""With more validations than this, the answer's figure shows each as a dot."""

_STANDARDISED = (
    "Each cohort's expression is standardised on its own, and genes that it lacks count as "
    "average. "
)


def external_answer(results: Results) -> Answer | None:
    question = "Do the models hold in other cohorts?"
    rows = results.rows("transfer", model=list(results.config.models))
    if rows.empty:
        return None
    # The C-index uses all the patients, so it is the better measure where there is one.
    metric = "c_index" if (rows["metric"] == "c_index").any() else rows["metric"].iloc[0]
    rows = results.at_first_horizon(rows[rows["metric"] == metric])
    notes = Footnotes()
    table = without_blanks(whose(results, rows).assign(**_cells(results, rows, notes)))
    tested = rows["estimate"].count()
    sentences = []
    if tested < len(rows):
        sentences.append(
            f"{len(rows) - tested} of {len(rows)} could not be scored; the table says why."
        )
    if not tested:
        return Answer(question, "not assessed", sentences, None, table, notes.lines)
    above = (rows["low"] > chance_level(metric)).sum()
    sentences.insert(0, _independence(results))
    sentences += _calibration(results)
    verdict = f"above chance in {above} of {tested}"
    return Answer(question, verdict, sentences, _overview(rows, metric), table, notes.lines)


def _independence(results: Results) -> str:
    pairs = results.rows("shared_patients")
    shared = (pairs["cohort"] != pairs["other_cohort"]).any()
    if shared and results.config.keep_shared_patients:
        return (
            "Each final model is applied, unchanged, to other cohorts. Some cohorts share "
            "patients, who were kept, so figures between those are too optimistic."
        )
    return "Each final model is applied, unchanged, to cohorts that it never saw."


def transfer_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("transfer", **choice.as_trained)
        rows = rows[~rows["metric"].isin(RISK_MEASURES)]
        if rows.empty:
            continue
        notes = Footnotes()
        table = pd.DataFrame({"Cohort": rows["cohort"], **_cells(results, rows, notes)})
        table["Weight measured"] = rows["weight_covered"].map(lambda share: number(share, ".0%"))
        numbers = results.at_first_horizon(rows).assign(label=lambda first: first["cohort"])
        scaling = _STANDARDISED if results.facts.standardizes else ""
        yield Exhibit(
            "The final model in other cohorts",
            f"{scaling}Intervals are from a bootstrap. The C-index uses all patients; the AUC only "
            "those with a known class. The figure has the first horizon.",
            choice.of_model,
            [choice.picture("transfer", numbers)] if numbers["estimate"].count() else [],
            without_blanks(table),
            notes.lines,
            endpoint_warnings(results, [*results.members(choice.cohort), *rows["cohort"]]),
        )


def all_models_pictures(results: Results) -> Iterator[Picture]:
    """Give all of a cohort's models in the other cohorts, which the page shows model by model."""
    rows = results.rows("transfer")
    rows = results.at_first_horizon(rows[~rows["metric"].isin(RISK_MEASURES)])
    for (cohort, network), part in rows.groupby(["train", "network"], sort=False):
        numbers = part.assign(
            label=part["cohort"] + ": " + part["model"],
            is_baseline=results.is_baseline(part["model"]),
        )
        yield Picture("transfer", f"{cohort}/{network}/transfer", numbers)


def shared_patient_exhibits(results: Results) -> Iterator[Exhibit]:
    pairs = results.rows("shared_patients")
    if len(pairs):
        shown = pairs.assign(**pairs[["correlation", "runner_up"]].map(number))
        yield Exhibit(
            "Shared patients",
            "Pairs of samples that are each other's best match, far ahead of the runner-up: very "
            "likely one tumour under two names. Weak matches are missed.",
            table=shown.rename(columns=lambda name: name.replace("_", " ").capitalize()),
        )


def _calibration(results: Results) -> list[str]:
    """Say whether the risks are as high as the other cohorts' outcomes, at the first horizon."""
    rows = results.rows("transfer", model=list(results.config.models), metric="observed_expected")
    rows = results.at_first_horizon(rows).dropna(subset="estimate")
    counts = {"low": (rows["low"] > 1).sum(), "high": (rows["high"] < 1).sum()}
    faults = [f"too {side} in {count}" for side, count in counts.items() if count]
    if not faults:
        return []
    return [f"On average, the predicted risks are {' and '.join(faults)} of {len(rows)}."]


def _cells(results: Results, rows: pd.DataFrame, notes: Footnotes) -> dict[str, list[str]]:
    each = list(rows.itertuples())
    return {
        "Patients (events)": [patients(row.patients, row.events) for row in each],
        "Measure": [results.measure(row.metric, row.horizon, row.cohort) for row in each],
        "Estimate": [
            notes.mark(interval(row.estimate, row.low, row.high), row.note) for row in each
        ],
        "Gain over no network": [
            gain(row.difference, row.difference_low, row.difference_high) for row in each
        ],
    }


def _overview(rows: pd.DataFrame, metric: str) -> Picture:
    numbers = rows[["train", "cohort", "estimate", "low", "high"]].assign(
        measure=f"{metric_title(metric)} in other cohorts", reference=chance_level(metric)
    )
    models = row_labels(rows, ["train", "network", "model"])
    if len(rows) > MOST_INTERVALS:
        return Picture("spread", "answer.other_cohorts", numbers.assign(label=models))
    numbers["label"] = [
        f"{model} in {cohort}" for model, cohort in zip(models, rows["cohort"], strict=True)
    ]
    numbers["remark"] = [
        "not scored" if pd.isna(row.estimate) else interval(row.estimate, row.low, row.high)
        for row in rows.itertuples()
    ]
    return Picture("forest", "answer.other_cohorts", numbers)
