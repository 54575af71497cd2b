"""How the final models do in other cohorts."""

from collections.abc import Iterator

import pandas as pd

from netsvm.evaluation.meta import TRANSFER
from netsvm.learning.model import LEAST_FIDELITY
from netsvm.outcomes.metrics import C_INDEX
from netsvm.report.chapters.absolute_risk import RISK_MEASURES
from netsvm.report.chapters.rows import (
    endpoint_warnings,
    forest,
    gains,
    intervals,
    rounded_down,
    row_labels,
    sizes,
    whose,
    with_remarks,
)
from netsvm.report.parts import Exhibit, Picture
from netsvm.report.results import Results
from netsvm.report.tables import DECLARED, OWN, TRAINING
from netsvm.report.wording import (
    DASH,
    Footnotes,
    chance_level,
    number,
    without_blanks,
)

MOST_INTERVALS = 20
"""With more validations than this, the overview has one row for each model."""

_KEPT = "Some cohorts share patients, who were kept, so figures between those are too optimistic."
_SCALES = {TRAINING: "the training cohort's", OWN: "its own", DECLARED: "its own, same mix"}


def main_transfers(results: Results, models: list[str]) -> pd.DataFrame:
    """Give one figure for each model and cohort. The C-index goes first: it uses all patients."""
    rows = results.rows("transfer", model=models)
    known = [*rows.dropna(subset="estimate")["metric"], *rows["metric"], ""]
    metric = C_INDEX.name if C_INDEX.name in known else known[0]
    return results.at_first_horizon(rows[rows["metric"] == metric])


def overview_exhibits(results: Results) -> Iterator[Exhibit]:
    rows = main_transfers(results, list(results.config.models))
    if not rows["estimate"].count():
        return
    rows = _with_summaries(results, rows)
    notes = Footnotes()
    drawn = rows
    if len(rows) > MOST_INTERVALS:
        drawn = rows.drop_duplicates(["train", "network", "model"], keep="last")
    pairs = results.rows("shared_patients")
    are_kept = results.config.keep_shared_patients and any(pairs["cohort"] != pairs["other_cohort"])
    yield Exhibit(
        "All models in other cohorts",
        "Each final model is applied, unchanged, to the other cohorts. A diamond is a "
        "random-effects summary of several, which is wide if they are few.",
        pictures=[_overview(drawn, results.measures(rows).iloc[0])],
        table=without_blanks(whose(results, rows).assign(**_cells(results, rows, notes))),
        footnotes=notes.lines,
        warnings=[_KEPT] if are_kept else [],
    )


def _with_summaries(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Follow each model's rows with its estimate over the test cohorts."""
    owner = ["train", "network", "model"]
    overall = results.rows(
        "meta", question=TRANSFER, metric=rows["metric"].iloc[0], model=list(rows["model"])
    )
    rows = rows.assign(is_summary=False)
    if overall.empty:
        return rows
    names = [f"{count:.0f} cohorts" for count in overall["cohorts"]]
    overall = overall.dropna(axis=1, how="all").assign(cohort=names, is_summary=True)
    return rows[owner].drop_duplicates().merge(pd.concat([rows, overall]))


def transfer_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("transfer", **choice.as_trained)
        rows = rows[~rows["metric"].isin(RISK_MEASURES)]
        if rows.empty:
            continue
        notes = Footnotes()
        table = pd.DataFrame({"Cohort": rows["cohort"], **_cells(results, rows, notes)})
        table["Weight measured"] = rows["weight_covered"].map(lambda share: number(share, ".0%"))
        table["Genes filled"] = [number(count or None, ",.0f") for count in rows["filled_genes"]]
        table["Fidelity"] = rows["fidelity"].map(rounded_down)
        numbers = results.at_first_horizon(rows)
        numbers = numbers[numbers["estimate"].groupby(numbers["metric"]).transform("count") > 0]
        numbers = numbers.assign(label=with_remarks(numbers), measure=results.measures(numbers))
        table["Scale"] = rows["scale"].map(_SCALES)
        yield Exhibit(
            "This model in other cohorts",
            "Fidelity is how closely the score that a cohort's genes allow follows the whole "
            f"model's score. A figure counts from a fidelity of {LEAST_FIDELITY}. The C-index uses "
            "all patients, and the AUC only those whose class is known.",
            choice.of_model,
            [choice.picture("transfer", numbers)] if numbers["estimate"].count() else [],
            without_blanks(table),
            notes.lines,
            endpoint_warnings(results, [*results.members(choice.cohort), *rows["cohort"]]),
        )


def shared_patient_exhibits(results: Results) -> Iterator[Exhibit]:
    pairs = results.rows("shared_patients")
    if len(pairs):
        counts = pairs.groupby(["cohort", "other_cohort"], sort=False).size()
        table = counts.reset_index().set_axis(["Cohort", "Other cohort", "Pairs"], axis=1)
        yield Exhibit(
            "Shared patients",
            "Pairs of samples that are each other's best match by far, or agree in their names "
            "and in more. A pair in two cohorts is taken for one patient. A pair within a cohort "
            "shares a fold, but may be two tumours of a rare kind. Weak matches are missed. "
            "tables/shared_patients.tsv names the samples.",
            table=table,
        )


def _cells(results: Results, rows: pd.DataFrame, notes: Footnotes) -> dict[str, list[str]]:
    return {
        "Patients (events)": sizes(rows),
        "Measure": list(results.measures(rows)),
        "Estimate": notes.mark_all(intervals(rows), rows["note"]),
        "Gain over no network": gains(rows, "difference_"),
    }


def _overview(rows: pd.DataFrame, title: str) -> Picture:
    models = row_labels(rows, ["train", "network", "model"])
    return forest(
        "answer.other_cohorts",
        rows,
        "estimate",
        **rows[["train", "cohort", "is_summary"]],
        measure=f"{title} in other cohorts",
        reference=chance_level(rows["metric"].iloc[0]),
        label=list(map("{} in {}".format, models, with_remarks(rows))),
        remark=[cell.replace(DASH, "not scored") for cell in intervals(rows)],
    )
