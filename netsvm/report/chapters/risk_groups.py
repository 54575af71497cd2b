"""The exhibit on the survival of a model's high-risk and low-risk patients."""

from collections.abc import Iterator

import pandas as pd

from netsvm.outcomes.responses import Endpoint
from netsvm.report.chapters.rows import about_batches, estimator, remark_on_genes
from netsvm.report.parts import Choice, Exhibit
from netsvm.report.results import Results
from netsvm.report.tables import OWN
from netsvm.report.wording import (
    Footnotes,
    gain,
    interval,
    p_value,
    patients,
    time_axis,
    when,
    without_blanks,
)

_HAZARDS = {
    "hazard_ratio": "Hazard ratio, high against low",
    "adjusted_hazard_ratio": "Adjusted hazard ratio, high against low",
    "hazard_ratio_per_sd": "Hazard ratio per SD",
    "adjusted_hazard_ratio_per_sd": "Adjusted hazard ratio per SD",
    "early_hazard_ratio_per_sd": "Per SD, early",
    "late_hazard_ratio_per_sd": "Per SD, late",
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
    split_at_median = set(results.rows("transfer", **choice.as_trained, scale=OWN)["cohort"])
    measures = results.rows("survival", **choice.as_trained)
    for cohort, part in measures.groupby("cohort", sort=False):
        by_metric = {row["metric"]: row for row in part.to_dict("records")}
        own = " (out of fold)" if cohort == choice.cohort else ""
        columns[f"{cohort}{own}"] = _measures(by_metric, notes, results.endpoints[cohort])
        test = by_metric["log_rank"]["p_value"]
        captions[cohort] = "no log-rank test" if pd.isna(test) else f"log-rank p = {test:.2g}"
        captions[cohort] += own
        if pd.notna((ratio := by_metric["hazard_ratio"])["low"]):
            captions[cohort] += f"\nHR {interval(ratio['estimate'], ratio['low'], ratio['high'])}"
        if cohort in results.facts.within_batches:
            captions[cohort] += "\nsplit at each batch's median"
        elif cohort in split_at_median:
            captions[cohort] += "\nsplit at its median"
        if remark := remark_on_genes(by_metric["log_rank"]):
            captions[cohort] += f"\n{remark}"
    # Only each cohort's first row has its words, which keeps the numbers small enough for the page.
    first = curves["cohort"].drop_duplicates()
    curves = curves.drop(columns=["train", "network", "model"]).round({"low": 4, "high": 4})
    curves = curves.assign(
        caption=first.map(captions),
        time_name=first.map(lambda name: time_axis(results.endpoints[name])),
        share_name=first.map(lambda name: f"Share without {results.endpoints[name].name}"),
    )
    table = without_blanks(pd.DataFrame.from_dict(columns, orient="index"))
    return Exhibit(
        "Risk groups",
        f"{estimator(results)} curves with 95% bands, split at the threshold that the model "
        "learned in training, unless a panel says otherwise. A tick marks a patient whose "
        "follow-up ended without an event, and a curve ends where few remain at risk. Out of fold, "
        "ratios and tests compare patients within folds, and allow for shared training sets. "
        "Where the hazards are not proportional, the ratio is given for two periods."
        + about_batches(results, choice.cohort, "each is split at its own median score", captions),
        choice.of_model,
        [choice.picture("survival", curves)],
        table.reset_index(names="Cohort"),
        notes.lines,
        is_lead=len(captions) <= MOST_UNFOLDED,
    )


def _measures(rows: dict[str, dict], notes: Footnotes, endpoint: Endpoint) -> dict[str, str]:
    def estimate(row: dict) -> str:
        cell = interval(row["estimate"], row["low"], row["high"])
        if side := {"early": "until", "late": "after"}.get(row["metric"].partition("_")[0]):
            cell += f" {side} {when(round(row['horizon'], 2), endpoint)}"
        return notes.mark(cell, row["note"])

    first, test = rows["c_index"], rows["log_rank"]
    cells = {
        "Patients (events)": patients(first["patients"], first["events"]),
        "C-index": estimate(first),
        "Gain over no network": gain(
            first["difference"], first["difference_low"], first["difference_high"]
        ),
        "Log-rank p": notes.mark(p_value(test["p_value"]), test["note"]),
    }
    if constancy := rows.get("proportional_hazards"):
        cells["Proportional hazards, p"] = p_value(constancy["p_value"])
    return cells | {title: estimate(rows[name]) for name, title in _HAZARDS.items() if name in rows}
