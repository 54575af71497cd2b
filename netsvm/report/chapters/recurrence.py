"""Whether each model's own top genes recur in other patients."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from netsvm.report.chapters.rows import whose
from netsvm.report.parts import Answer, Choice, Exhibit
from netsvm.report.results import Results, where
from netsvm.report.wording import Footnotes, number, without_blanks

_MEANING = (
    "The model is tuned and fitted anew on two disjoint halves of the patients. Replication is the "
    "mean of the top genes' own statistics in the other half; 2 would be significant for one gene."
)


def recurrence_answer(results: Results) -> Answer | None:
    rows = results.rows("recurrence", model=list(results.config.models))
    if rows.empty:
        return None
    choices = [choice for choice in results.choices if len(where(rows, **choice.of_class))]
    lead = min(choices, key=lambda choice: choice.model != results.best_model)
    rows = rows.drop_duplicates(list(lead.of_class))
    first = results.rows("recurrence", **lead.of_class).iloc[0]
    verdict = f"{_of(first, 'overlap')} of the top genes recur"
    verdict = "not assessed" if pd.isna(first["overlap"]) else verdict
    words = _in_words(results, lead)
    notes = Footnotes()
    table = _table(results, rows, notes)
    question = "Would other patients give the same genes?"
    return Answer(question, verdict, [*words, _MEANING], None, table, notes.lines, words[0])


def recurrence_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.choices:
        models = list(filter(None, [choice.model, results.variants[choice.model].twin]))
        rows = results.rows("recurrence", **choice.case, **{"class": choice.label}, model=models)
        if len(rows):
            notes = Footnotes()
            text = " ".join([*_in_words(results, choice), _MEANING])
            table = _table(results, rows, notes)
            title = "This model's top genes"
            yield Exhibit(title, text, choice.of_class, [], table, notes.lines, is_lead=True)


def _in_words(results: Results, choice: Choice) -> list[str]:
    row = results.rows("recurrence", **choice.of_class).iloc[0]
    subject = choice.model
    if len(results.config.training_cohorts) > 1:
        subject += f" in {choice.cohort}"
    if choice.class_file:
        subject += f" for {choice.label}"
    if pd.isna(row["overlap"]):
        return [f"Whether the genes of {subject} recur is unknown: {row['note']}."]
    others = {"for a test of each gene alone": (row, "_univariate")}
    if twin := results.variants[choice.model].twin:
        own = results.rows("recurrence", **choice.of_class | {"model": twin}).iloc[0]
        others["without the network"] = (own, "")
    others["on permuted outcomes"] = (row, "_permuted")
    recurring = ", ".join(
        f"{_of(own, f'overlap{way}')} {how}" for how, (own, way) in others.items()
    )
    replicating = ", ".join(
        f"{number(own[f'replication{way}'])} {how}" for how, (own, way) in others.items()
    )
    genes = results.rows("gene_weights", **choice.of_class)
    top = f"top {row['size']} genes" if (genes["weight"] != 0).sum() >= row["size"] else "genes"
    return [
        f"Of the {top} of {subject}, {_of(row, 'overlap')} recur between halves of the patients "
        f"({recurring}).",
        f"They replicate at {number(row['replication'])} ({replicating}).",
        *passed_over(genes),
    ]


def passed_over(genes: pd.DataFrame) -> list[str]:
    """Name the strongest single genes that rank low: a model that is shrunk hard misses them."""
    strongest = genes.loc[genes["t"].abs().nlargest(3).index]
    low = strongest[strongest["rank"] > 100]
    if low.empty:
        return []
    names = ", ".join(f"{row.gene} (rank {row.rank:,.0f})" for row in low.itertuples())
    return [f"Among the three strongest genes taken alone, the model hardly follows {names}."]


def _of(row: pd.Series, column: str) -> str:
    """Give a share, since a sparse model may have fewer genes than were asked for."""
    return number(row[column], ".0%")


def _table(results: Results, rows: pd.DataFrame, notes: Footnotes) -> pd.DataFrame:
    cells = {
        "Class": rows["class"] if rows["class"].nunique() > 1 else None,
        "Top genes": list(map(notes.mark, rows["size"].astype(str), rows["note"])),
    }
    ways = {"": "", "_univariate": ", each gene alone", "_permuted": ", permuted"}
    for measure, (way, title) in product(["overlap", "replication"], ways.items()):
        cells[measure.capitalize() + title] = rows[measure + way].map(number)
    return without_blanks(whose(results, rows).assign(**cells))
