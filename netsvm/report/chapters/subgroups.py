"""The exhibit on a model's performance in subgroups of the patients."""

from collections.abc import Iterator

import pandas as pd

from netsvm.outcomes.metrics import RANKINGS
from netsvm.report.chapters.rows import forest, intervals, places, row_labels, sizes
from netsvm.report.parts import Exhibit
from netsvm.report.results import Results, where
from netsvm.report.wording import (
    Footnotes,
    chance_level,
    metric_title,
    p_value,
    without_blanks,
)


def subgroup_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("subgroups", **choice.as_trained)
        if rows.empty:
            continue
        rows = rows.assign(place=places(rows), group=rows["variable"] + ": " + rows["level"])
        notes = Footnotes()
        cells = {
            "Cohort": rows["place"],
            "Subgroup": rows["group"],
            "Patients (events)": sizes(rows),
            "Measure": rows["metric"].map(metric_title),
            "Estimate": notes.mark_all(intervals(rows), rows["note"]),
            "p, interaction": rows["p_interaction"].map(p_value),
        }
        metric = next(name for name in [*RANKINGS, *rows["metric"]] if name in set(rows["metric"]))
        drawn = where(rows, metric=metric)
        labels = row_labels(drawn, ["place", "group"])
        axis = {"measure": metric_title(metric), "reference": chance_level(metric)}
        picture = forest(choice.file("subgroups"), drawn, "estimate", label=labels, **axis)
        yield Exhibit(
            "Subgroups",
            "Patients are scored once, and then divided. A subgroup differs only if the test of "
            "interaction says so, not if its interval alone covers chance. Only another cohort "
            "gives that test; it is not adjusted for the number of variables. An AUC is that of "
            "the first horizon.",
            choice.of_model,
            [picture] if drawn["estimate"].count() else [],
            without_blanks(pd.DataFrame(cells)),
            notes.lines,
            is_lead=True,
        )
