"""The exhibit that prints a short linear model in full."""

from collections.abc import Iterator

from netsvm.report.model_card import DECISION, MOST_TERMS, formula_table
from netsvm.report.parts import Exhibit
from netsvm.report.results import Results


def formula_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.choices:
        terms = results.rows("coefficients", **choice.of_class)
        if 0 < len(terms) <= MOST_TERMS:
            yield Exhibit(
                "The final model, written out",
                f"A patient's {DECISION}. A missing value counts as its mean, and a category is 1 "
                "or 0. To see how the rows after the intercept turn that into a probability or a "
                f"risk, run: netsvm describe models/{choice.folder}.netsvm",
                choice.of_class,
                table=formula_table(terms),
            )
