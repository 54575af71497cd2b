"""What a score adds to the clinical covariates, in a Cox model that has both."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.chapters.rows import places
from netsvm.report.parts import Choice, Exhibit, Picture
from netsvm.report.results import Results
from netsvm.report.wording import Footnotes, interval, p_value, patients, without_blanks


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
    numbers = rows[["low", "high"]].assign(
        estimate=rows["hazard_ratio"],
        label=rows["place"] + " · " + rows["name"],
        remark=[interval(row.hazard_ratio, row.low, row.high) for row in rows.itertuples()],
        is_baseline=rows["per"] != "SD",
        measure="Hazard ratio",
        reference=1.0,
        is_ratio=True,
    )
    return Picture("forest", choice.file("multivariable"), numbers)


def _table(results: Results, choice: Choice, rows: pd.DataFrame, notes: Footnotes) -> pd.DataFrame:
    tests = results.rows("survival", **choice.as_trained, metric="likelihood_ratio")
    tests = tests.dropna(subset="p_value").set_index("cohort")
    lines = []
    for row in rows.to_dict("records"):
        ratio = interval(row["hazard_ratio"], row["low"], row["high"])
        line = {
            "Cohort": row["place"],
            "Patients (events)": patients(row["patients"], row["events"]),
            "Term": row["name"],
            "Hazard ratio": notes.mark(ratio, row["note"]),
            "p": p_value(row["p_value"]),
        }
        if row["per"] == "SD" and row["cohort"] in tests.index:
            test = tests.loc[row["cohort"]]
            line["Likelihood ratio, χ²"] = f"{test['estimate']:.1f}"
            line["Likelihood ratio, p"] = p_value(test["p_value"])
        lines.append(line)
    table = pd.DataFrame(lines)
    hazards = table.pop("Hazard ratio")
    table = without_blanks(table)
    table.insert(table.columns.get_loc("Term") + 1, "Hazard ratio", hazards)
    return table
