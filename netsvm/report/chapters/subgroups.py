"""The exhibit on a model's performance in subgroups of the patients."""

from collections.abc import Iterator

import pandas as pd

from netsvm.outcomes.metrics import RANKINGS
from netsvm.report.chapters.rows import places, row_labels
from netsvm.report.parts import Exhibit, Picture
from netsvm.report.results import Results, where
from netsvm.report.wording import (
    Footnotes,
    chance_level,
    interval,
    metric_title,
    p_value,
    patients,
    without_blanks,
)


def subgroup_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("subgroups", **choice.as_trained)
        if rows.empty:
            continue
        rows = rows.assign(place=places(rows), group=rows["variable"] + ": " + rows["level"])
        notes = Footnotes()
        each = list(rows.itertuples())
        cells = {
            "Cohort": rows["place"],
            "Subgroup": rows["group"],
            "Patients (events)": [patients(row.patients, row.events) for row in each],
            "Measure": rows["metric"].map(metric_title),
            "Estimate": [notes.mark(interval(r.estimate, r.low, r.high), r.note) for r in each],
            "p, interaction": rows["p_interaction"].map(p_value),
        }
        drawn = where(rows, metric=min(rows["metric"], key=[*RANKINGS, *rows["metric"]].index))
        numbers = drawn[["estimate", "low", "high"]].assign(
            label=row_labels(drawn, ["place", "group"]),
            remark=[interval(row.estimate, row.low, row.high) for row in drawn.itertuples()],
            measure=metric_title(drawn["metric"].iloc[0]),
            reference=chance_level(drawn["metric"].iloc[0]),
        )
        yield Exhibit(
            "Subgroups",
            "Patients are scored once, and then divided. A subgroup differs only if the test of "
            "interaction says so, not if its interval alone covers chance. Only another cohort "
            "gives that test; it is not adjusted for the number of variables. An AUC is that of "
            "the first horizon.",
            choice.of_model,
            [Picture("forest", f"{choice.folder}/subgroups", numbers)]
            if drawn["estimate"].count()
            else [],
            without_blanks(pd.DataFrame(cells)),
            notes.lines,
            is_lead=True,
        )
