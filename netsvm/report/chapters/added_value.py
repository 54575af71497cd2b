"""What a score adds to the clinical covariates, in a Cox model that has both."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.chapters.rows import forest, intervals, places, sizes
from netsvm.report.parts import Choice, Exhibit, Picture
from netsvm.report.results import Results
from netsvm.report.wording import Footnotes, number, p_value, without_blanks


def multivariable_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("multivariable", **choice.as_trained)
        if rows.empty:
            continue
        rows = rows.assign(place=places(rows), name=list(map(_term, rows.to_dict("records"))))
        known = rows.dropna(subset="hazard_ratio")
        notes = Footnotes()
        yield Exhibit(
            "The score beside the clinical covariates",
            "One Cox model of the score and the covariates in each cohort, on the patients who "
            "have them all. A hazard ratio above 1 means earlier events, with the other terms held "
            "fixed. The likelihood-ratio test asks whether the score adds to the covariates. Only "
            "another cohort can answer that, or give the score an interval.",
            choice.of_model,
            [_forest(choice, known)] if len(known) else [],
            _table(results, choice, rows, notes),
            notes.lines,
        )


def _term(row: dict) -> str:
    if pd.notna(row["level"]) and row["level"]:
        return f"{row['term']}: {row['level']} against {row['reference']}"
    return f"{row['term']}, per {row['per']}" if pd.notna(row["per"]) else row["term"]


def _forest(choice: Choice, rows: pd.DataFrame) -> Picture:
    labels = {"label": rows["place"] + " · " + rows["name"], "is_baseline": rows["per"] != "SD"}
    axis = {"measure": "Hazard ratio", "reference": 1.0, "is_ratio": True}
    return forest(choice.file("multivariable"), rows, "hazard_ratio", **labels, **axis)


def _table(results: Results, choice: Choice, rows: pd.DataFrame, notes: Footnotes) -> pd.DataFrame:
    tests = results.rows("survival", **choice.as_trained, metric="likelihood_ratio")
    tests = tests.set_index("cohort").reindex(rows["cohort"].where(rows["per"] == "SD"))
    cells = {
        "Cohort": rows["place"],
        "Patients (events)": sizes(rows),
        "Term": rows["name"],
        "Hazard ratio": notes.mark_all(intervals(rows, "hazard_ratio"), rows["note"]),
        "p": rows["p_value"].map(p_value),
        "Likelihood ratio, χ²": [number(value, ".1f") for value in tests["estimate"]],
        "Likelihood ratio, p": list(map(p_value, tests["p_value"])),
    }
    return without_blanks(pd.DataFrame(cells))
