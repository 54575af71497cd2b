"""The exhibit on a classifier's errors."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.chapters.rows import EVENED, about_batches, places
from netsvm.report.methods.models import describe_threshold
from netsvm.report.parts import Exhibit
from netsvm.report.results import Results
from netsvm.report.wording import interval, without_blanks

RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}


def confusion_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rates = results.rows("classes", **choice.as_trained)
        if rates.empty:
            continue
        cells = results.rows("confusion", **choice.as_trained)
        lines = []
        for row, place in zip(rates.to_dict("records"), places(rates), strict=True):
            own = cells[(cells["cohort"] == row["cohort"]) & (cells["label"] == row["class"])]
            if row["cohort"] in results.facts.within_batches:
                own = own[:0]  # The counts are across the batches.
            line = {"Cohort": place, "True class": row["class"]}
            for name, count in zip(own["predicted"], own["patients"], strict=True):
                line[f"Called {name}"] = f"{count:,.0f}"
            for rate, title in RATES.items():
                line[title] = interval(row[rate], row[f"{rate}_low"], row[f"{rate}_high"])
            lines.append(line)
        table = pd.DataFrame(lines)
        last = list(RATES.values())
        yield Exhibit(
            "Confusion matrix, sensitivity, specificity and predictive values",
            "The patients of each true class, by the class that the model gave them. "
            f"{describe_threshold(results.variants[choice.model].spec)} Sensitivity is the share "
            "of a class that is found, and specificity the share of the others that is kept out of "
            "it. PPV is the share of those called a class who are in it, and NPV the share of the "
            "others who are not; these two change with how common the class is. With follow-up, "
            "the counts leave out the patients censored before the horizon, and the shares are "
            "weighted to make up for them."
            + about_batches(
                results, choice.cohort, f"no counts are shown, and {EVENED}", rates["cohort"]
            ),
            choice.of_model,
            table=without_blanks(table[[*table.columns.drop(last), *last]]),
        )
