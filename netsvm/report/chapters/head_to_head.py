"""Models against each other, and networks against each other."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from netsvm.evaluation.comparisons import MODELS, NETWORKS
from netsvm.evaluation.inference import NOT_SHOWN
from netsvm.outcomes.estimates import LEVEL
from netsvm.outcomes.metrics import C_INDEX
from netsvm.report.chapters.rows import forest, gains, places, row_labels
from netsvm.report.parts import Answer, Exhibit, Picture
from netsvm.report.results import Results, where
from netsvm.report.wording import (
    Footnotes,
    counted,
    listed,
    p_value,
    without_blanks,
)

MOST_ROWS = 20
"""An answer's figure with more rows than this shows the cross-validation alone."""


def models_answer(results: Results) -> Answer | None:
    """The references are not set against each other."""
    references = results.config.compare_with
    others = [name for name in results.config.models if name not in references]
    if not others:
        others, references = references[:1], references[1:]
    rows = main_contrasts(results, results.rows("contrasts", question=MODELS, model=others))
    sentences = [_against(results, name, where(rows, reference=name)) for name in references]
    question = f"Do the other models beat {' or '.join(references)}?"
    return _answer(results, rows, question, "answer.head_to_head", list(filter(None, sentences)))


def _against(results: Results, reference: str, rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    judged = rows.dropna(subset="p_adjusted")
    text = f"Against {reference}, the other models are {_by_place(judged)}."
    compared = set(judged["cohort"][judged["train"] != judged["cohort"]])
    missing = [name for name in results.rows("transfer")["cohort"].unique() if name not in compared]
    return f"{text} It could not be compared in {listed(missing)}." if missing else text


def _by_place(rows: pd.DataFrame) -> str:
    in_folds = rows["train"] == rows["cohort"]
    parts = {"in cross-validation": rows[in_folds], "in other cohorts": rows[~in_folds]}
    return ", and ".join(f"{tally(part)} {place}" for place, part in parts.items() if len(part))


def networks_answer(results: Results) -> Answer | None:
    rows = main_contrasts(results, results.rows("contrasts", question=NETWORKS))
    caveats = [f"One network against another is {_by_place(rows)}."]
    if any(
        len({tuple(own) for own in genes.values()}) > 1 for genes in results.facts.genes.values()
    ):
        caveats.append(
            "The networks cover different genes, which may explain a difference; "
            "common_genes: networks rules that out."
        )
    return _answer(results, rows, "Is one network better than another?", "answer.networks", caveats)


def contrast_exhibits(results: Results) -> Iterator[Exhibit]:
    for case in results.cases:
        rows = results.rows("contrasts", train=case["cohort"], network=case["network"])
        rows = main_contrasts(results, rows[rows["model"].isin(results.shown_models)])
        if rows.empty:
            continue
        notes = Footnotes()
        yield Exhibit(
            "Head to head",
            "Each model less another, on the same patients: over the test folds, and over "
            "bootstraps of each other cohort. The p-values have Holm's correction within a cohort; "
            "the intervals have none. tables/contrasts.tsv has the other measures.",
            case,
            _forest(rows, f"{case['cohort']}/{case['network']}/head_to_head"),
            _table(rows, notes),
            notes.lines,
        )


def main_contrasts(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Keep each pair's main metric: the C-index if either is a Cox model, else the model's own."""
    own = rows["model"].map(results.metric_of)
    with_cox = rows["reference"].map(results.metric_of) == C_INDEX.name
    rows = rows[rows["metric"] == own.mask(with_cox, C_INDEX.name)]
    pair = ["train", "cohort", "network", "model", "reference_network", "reference"]
    rows = rows.drop_duplicates(pair)
    return _with_verdicts(rows.assign(measure=results.measures(rows)), rows["p_adjusted"])


def _with_verdicts(rows: pd.DataFrame, p_values: pd.Series) -> pd.DataFrame:
    side = np.where(rows["difference"] > 0, "better", "worse")
    return rows.assign(verdict=np.where(p_values <= LEVEL, side, NOT_SHOWN))


def tally(rows: pd.DataFrame) -> str:
    """Count the pairs with a clear difference."""
    counts = rows["verdict"].value_counts()
    found = [f"{side} in {counts[side]}" for side in ("better", "worse") if side in counts]
    every = counted(rows["p_adjusted"].count(), "comparison")
    return f"{' and '.join(found)} of {every}" if found else f"not clearly different in {every}"


def _answer(
    results: Results, rows: pd.DataFrame, question: str, file: str, summary: list[str]
) -> Answer | None:
    if rows.empty:
        return None
    in_folds = rows["train"] == rows["cohort"]
    sentences = list(summary)
    # Holm's correction holds within a cohort. Among many cohorts, some would differ by chance.
    cohorts = len(rows.drop_duplicates(["train", "cohort"]))
    overall = _with_verdicts(rows, cohorts * rows["p_adjusted"])
    if not overall["verdict"].equals(rows["verdict"]):
        sentences.append(f"The headline also allows for having looked in {cohorts} places.")
    drawn = rows if len(rows) <= MOST_ROWS else rows[in_folds]
    notes = Footnotes()
    return Answer(
        question,
        NOT_SHOWN if (overall["verdict"] == NOT_SHOWN).all() else tally(overall),
        sentences,
        next(iter(_forest(drawn, file)), None),
        _table(rows, notes),
        notes.lines,
        " ".join(summary),
    )


def _labelled(rows: pd.DataFrame) -> pd.DataFrame:
    """Name each pair, and put those of one reference and cohort together."""
    across = rows["network"] != rows["reference_network"]
    pair = (rows["model"] + " - " + rows["reference"]).mask(
        across, rows["model"] + ": " + rows["network"] + " - " + rows["reference_network"]
    )
    rows = rows.assign(pair=pair, place=places(rows))
    if rows["train"].nunique() > 1:
        is_other = rows["train"] != rows["cohort"]
        rows["place"] = rows["place"].mask(is_other, rows["train"] + " in " + rows["cohort"])
    if across.all():
        rows["network"] = ""
    block = rows.groupby(["train", "cohort", "network", "reference"], sort=False).ngroup()
    return rows.iloc[np.argsort(block, kind="stable")]


def _forest(rows: pd.DataFrame, file: str) -> list[Picture]:
    rows = _labelled(rows).dropna(subset="difference")
    if rows.empty:
        return []
    titles = rows["measure"]
    remarks = [f"{row.difference:+z.3f}" for row in rows.itertuples()]
    remarks += ("  " + titles if titles.nunique() > 1 else "") + ("  " + rows["verdict"]).mask(
        rows["verdict"] == NOT_SHOWN, ""
    )
    labels = row_labels(rows, ["network", "place", "pair"])
    axis = {"measure": f"Difference in {' or '.join(titles.unique())}", "reference": 0.0}
    return [forest(file, rows, "difference", label=labels, remark=remarks, **axis)]


def _table(rows: pd.DataFrame, notes: Footnotes) -> pd.DataFrame:
    rows = _labelled(rows)
    cells = {
        "Network": rows["network"] if rows["network"].nunique() > 1 else None,
        "Cohort": rows["place"],
        "Pair": rows["pair"],
        "Measure": rows["measure"],
        "Difference": notes.mark_all(gains(rows), rows["note"]),
        "p, adjusted": rows["p_adjusted"].map(p_value),
        "Verdict": rows["verdict"],
    }
    return without_blanks(pd.DataFrame(cells))
