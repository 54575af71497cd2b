"""The exhibit on a model's performance in subgroups of the patients."""

from collections.abc import Iterator

import pandas as pd

from netsvm.evaluation.meta import RATIO
from netsvm.outcomes.metrics import PLAIN_NAMES, RANKINGS
from netsvm.report.chapters.rows import (
    COMPARED,
    about_batches,
    forest,
    intervals,
    places,
    row_labels,
    sizes,
    without_flattery,
)
from netsvm.report.parts import Choice, Exhibit, Picture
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
        rows = without_flattery(rows)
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
        rows = rows.assign(metric=rows["metric"].replace(PLAIN_NAMES))
        metric = next(name for name in [*RANKINGS, *rows["metric"]] if name in set(rows["metric"]))
        drawn = {"subgroups": metric, "subgroup_hazards": RATIO}
        pictures = [
            _forest(choice.file(file), where(rows, metric=name), name)
            for file, name in drawn.items()
            if where(rows, metric=name)["estimate"].count()
        ]
        yield Exhibit(
            "Subgroups",
            "Patients are scored once, and then divided. A subgroup differs only if the test of "
            "interaction says so, not if its interval alone covers chance. That test is not "
            "adjusted for the number of variables. An AUC is that of the first horizon."
            + about_batches(results, choice.cohort, COMPARED, rows["cohort"]),
            choice.of_model,
            pictures,
            without_blanks(pd.DataFrame(cells)),
            notes.lines,
            warnings=_absent(results, choice, rows),
            is_lead=True,
        )


def _absent(results: Results, choice: Choice, rows: pd.DataFrame) -> list[str]:
    cohorts = results.rows("transfer", **choice.as_trained)["cohort"].unique()
    return [
        f"{name} is not divided, since the model could not be scored there."
        if results.config.cohorts[name].subgroups
        else f"{name} is not divided, since its section of the config has no subgroups."
        for name in cohorts
        if name not in set(rows["cohort"])
    ]


def _forest(file: str, rows: pd.DataFrame, metric: str) -> Picture:
    """Each row's remark has its estimate, and its patients and events."""
    axis = {"measure": metric_title(metric), "reference": chance_level(metric)}
    remarks = list(map("{}   n = {}".format, intervals(rows), sizes(rows)))
    labels = {"label": row_labels(rows, ["place", "group"]), "remark": remarks}
    return forest(file, rows, "estimate", is_ratio=metric == RATIO, **labels, **axis)
