"""The exhibit on the survival of a model's high-risk and low-risk patients."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.parts import Choice, Exhibit
from netsvm.report.results import Results
from netsvm.report.wording import Footnotes, gain, interval, p_value, patients, without_blanks

_HAZARDS = {
    "hazard_ratio": "Hazard ratio, high against low",
    "adjusted_hazard_ratio": "Adjusted hazard ratio, high against low",
    "hazard_ratio_per_sd": "Hazard ratio per SD",
    "adjusted_hazard_ratio_per_sd": "Adjusted hazard ratio per SD",
}
MOST_UNFOLDED = 4
"""The curves of more cohorts than this would fill several screens."""


def risk_group_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        curves = results.rows("curves", **choice.as_trained)
        if len(curves):
            yield _risk_groups(results, choice, curves)


def _risk_groups(results: Results, choice: Choice, curves: pd.DataFrame) -> Exhibit:
    notes = Footnotes()
    columns, captions = {}, {}
    measures = results.rows("survival", **choice.as_trained)
    for cohort, part in measures.groupby("cohort", sort=False):
        by_metric = {row["metric"]: row for row in part.to_dict("records")}
        own = " (out of fold)" if cohort == choice.cohort else ""
        columns[f"{cohort}{own}"] = _measures(by_metric, notes)
        test = by_metric["log_rank"]["p_value"]
        captions[cohort] = f"no log-rank test{own}" if pd.isna(test) else f"log-rank p = {test:.2g}"
    endpoints = {cohort: results.outcome(cohort).follow_up for cohort in captions}
    units = {cohort: f"Time ({end.time_unit})" for cohort, end in endpoints.items() if end}
    shares = {cohort: f"Share free of {end.name}" for cohort, end in endpoints.items() if end}
    curves = curves.assign(
        caption=curves["cohort"].map(captions),
        time_name=curves["cohort"].map(units),
        share_name=curves["cohort"].map(shares),
    )
    table = without_blanks(pd.DataFrame.from_dict(columns, orient="index"))
    return Exhibit(
        "Risk groups",
        "Kaplan-Meier curves with 95% bands, split at the threshold that the model learned in "
        "training. A tick marks a patient whose follow-up ended without an event. Out-of-fold "
        "scores come from models that share patients, so their hazard ratios get no interval and "
        "no test; other cohorts give those.",
        choice.of_model,
        [choice.picture("survival", curves)],
        table.reset_index(names="Cohort"),
        notes.lines,
        is_lead=len(captions) <= MOST_UNFOLDED,
    )


def _measures(rows: dict[str, dict], notes: Footnotes) -> dict[str, str]:
    def estimate(row: dict) -> str:
        return notes.mark(interval(row["estimate"], row["low"], row["high"]), row["note"])

    first, test = rows["c_index"], rows["log_rank"]
    cells = {
        "Patients (events)": patients(first["patients"], first["events"]),
        "C-index": estimate(first),
        "Gain over no network": gain(
            first["difference"], first["difference_low"], first["difference_high"]
        ),
        "Log-rank p": notes.mark(p_value(test["p_value"]), test["note"]),
    }
    return cells | {title: estimate(rows[name]) for name, title in _HAZARDS.items() if name in rows}
