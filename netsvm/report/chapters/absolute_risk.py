"""The exhibits on predicted risks: calibration, decision curves, and AUC over time."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.chapters.rows import (
    COMPARED,
    EVENED,
    about_batches,
    endpoint_warnings,
    estimator,
    places,
)
from netsvm.report.parts import Choice, Exhibit, Picture, Scope
from netsvm.report.results import Results
from netsvm.report.wording import (
    Footnotes,
    interval,
    metric_title,
    number,
    time_axis,
    when,
    without_blanks,
)

RISK_MEASURES = ["brier", "calibration_slope", "observed_expected"]


def calibration_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("calibration", **choice.as_trained)
        if rows.empty:
            continue
        series = rows["class"].astype(object).fillna("")
        rows = rows.assign(panel=_panels(results, rows), series=series)
        groups = rows[rows["group"] > 0]
        notes = Footnotes()
        table = _calibration_table(results, choice, rows[~(rows["group"] > 0)], notes)
        yield Exhibit(
            "Can the predicted risks be taken at face value?",
            "Patients are grouped by predicted risk. The risks are right if the groups lie on the "
            "diagonal (bars: 95% intervals). With follow-up, observed risks are "
            f"{estimator(results)} estimates. A calibration slope below 1 means that "
            "the risks are too extreme, and observed over expected above 1 that they are too low. "
            "The Brier score is their mean squared error: lower is better."
            + about_batches(results, choice.cohort, EVENED, rows["cohort"]),
            choice.of_model,
            [choice.picture("risk_calibration", groups)] if len(groups) else [],
            table,
            notes.lines,
            endpoint_warnings(results, [*results.members(choice.cohort), *rows["cohort"]]),
        )


def decision_curve_exhibits(results: Results) -> Iterator[Exhibit]:
    for case in results.cases:
        rows = _of_shown_models(results, "decision_curves", case)
        if len(rows):
            yield Exhibit(
                "Decision curves",
                "Suppose that patients are treated when their predicted risk reaches a threshold. "
                "Net benefit is the share of patients who are rightly treated, less those treated "
                "needlessly, who count threshold / (1 - threshold) each. A model is useful at the "
                "thresholds where it lies above both treating everyone and treating nobody."
                + about_batches(results, case["cohort"], EVENED, rows["cohort"]),
                case,
                [_picture("decision_curves", case, rows.assign(panel=_panels(results, rows)))],
            )


def auc_over_time_exhibits(results: Results) -> Iterator[Exhibit]:
    for case in results.cases:
        rows = _of_shown_models(results, "auc_over_time", case)
        if len(rows):
            units = {name: time_axis(endpoint) for name, endpoint in results.endpoints.items()}
            rows = rows.assign(panel=places(rows), time_name=rows["cohort"].map(units))
            yield Exhibit(
                "AUC over time",
                "The chance that a patient with an event by each time has a higher score than one "
                "who is event-free then, weighted for censoring. A falling curve means that the "
                "score tells early events best. Both ends rest on as few as ten patients."
                + about_batches(results, case["cohort"], COMPARED, rows["cohort"]),
                case,
                [_picture("auc_over_time", case, rows)],
            )


def _of_shown_models(results: Results, table: str, case: Scope) -> pd.DataFrame:
    """Give the rows of the config's models and of the covariates alone; twins would crowd them."""
    return results.rows(
        table, train=case["cohort"], network=case["network"], model=results.shown_models
    )


def _panels(results: Results, rows: pd.DataFrame) -> list[str]:
    """Name each row's cohort, and on a second line its horizon."""
    return [
        place if pd.isna(horizon) else f"{place}\nby {when(horizon, results.endpoints[cohort])}"
        for place, cohort, horizon in zip(
            places(rows), rows["cohort"], rows["horizon"], strict=True
        )
    ]


def _picture(kind: str, case: Scope, rows: pd.DataFrame) -> Picture:
    return Picture(kind, f"{case['cohort']}/{case['network']}/{kind}", rows)


def _calibration_table(
    results: Results, choice: Choice, overall: pd.DataFrame, notes: Footnotes
) -> pd.DataFrame:
    folds = results.rows("performance", **choice.of_model, metric="brier")
    if results.has_telling_batches(choice.cohort):
        folds = folds[:0]  # That score is across the batches.
    others = results.rows("transfer", **choice.as_trained, metric=RISK_MEASURES)
    measures = {
        (row["cohort"], number(row["horizon"], "g"), row["metric"]): row
        for row in [*folds.to_dict("records"), *others.to_dict("records")]
    }
    lines = []
    for row in overall.to_dict("records"):
        observed = row["observed"]
        line = {
            "Cohort": row["panel"].replace("\n", ", "),
            "Class": row["series"] or None,
            "Mean predicted": notes.mark(number(row["expected"]), row["note"]),
            "Observed": interval(observed, row["low"], row["high"]),
        }
        for metric in RISK_MEASURES:
            found = measures.get((row["cohort"], number(row["horizon"], "g"), metric))
            if found and pd.notna(observed):
                form = "z.3f" if metric == "brier" else "z.2f"
                cell = interval(found["estimate"], found["low"], found["high"], form)
                line[metric_title(metric)] = notes.mark(cell, found["note"])
                if metric == "brier":
                    line["Brier score, one risk for all"] = number(observed * (1 - observed), ".3f")
        lines.append(line)
    return without_blanks(pd.DataFrame(lines))
