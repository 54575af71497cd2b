"""The exhibit on a classifier's errors."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.chapters.rows import places
from netsvm.report.parts import Exhibit
from netsvm.report.results import Results
from netsvm.report.wording import interval, without_blanks


def confusion_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rates = results.rows("classes", **choice.as_trained)
        if rates.empty:
            continue
        cells = results.rows("confusion", **choice.as_trained)
        lines = []
        for row, place in zip(rates.to_dict("records"), places(rates), strict=True):
            own = cells[(cells["cohort"] == row["cohort"]) & (cells["label"] == row["class"])]
            line = {"Cohort": place, "True class": row["class"]}
            for name, count in zip(own["predicted"], own["patients"], strict=True):
                line[f"Called {name}"] = f"{count:,.0f}"
            lines.append(line | _rates(row))
        table = pd.DataFrame(lines)
        last = ["Sensitivity", "Specificity"]
        yield Exhibit(
            "Confusion matrix, sensitivity and specificity",
            "The patients of each true class, by the class that the model gave them. Sensitivity "
            "is the share of a class that is found, and specificity the share of the others that "
            "is kept out of it (95% intervals). With follow-up, the counts leave out the patients "
            "censored before the horizon, and the two shares are weighted to make up for them.",
            choice.of_model,
            table=without_blanks(table[[*table.columns.drop(last), *last]]),
        )


def _rates(row: dict) -> dict[str, str]:
    return {
        rate.capitalize(): interval(row[rate], row[f"{rate}_low"], row[f"{rate}_high"])
        for rate in ("sensitivity", "specificity")
    }
