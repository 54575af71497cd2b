"""The exhibit on the top genes' expression in the patients."""

from collections.abc import Iterator

from netsvm.report.chapters.rows import about_batches
from netsvm.report.parts import Exhibit
from netsvm.report.results import Results
from netsvm.report.wording import when


def profile_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.choices:
        rows = results.rows("gene_profiles", **choice.of_class)
        if rows.empty:
            continue
        title = f"Share with {choice.meaning}" if choice.label else f"Mean {choice.meaning}"
        if endpoint := results.outcome(choice.cohort).follow_up:
            title = f"Risk by {when(float(f'{rows.horizon.iloc[0]:.3g}'), endpoint)}"
        numbers = rows[["gene", "group", "patients", "expression", "outcome"]]
        remedy = "patients are ranked, and genes centred, within their batch"
        yield Exhibit(
            "The top genes in the patients",
            "The patients are sorted by their score in the test folds, and cut into equal groups. "
            "Each cell is a gene's mean expression in a group, and the bars are the groups' "
            "outcomes. No single patient's values are shown."
            + about_batches(results, choice.cohort, remedy),
            choice.of_class,
            [choice.picture("gene_profiles", numbers.assign(measure=title))],
            is_lead=True,
        )
