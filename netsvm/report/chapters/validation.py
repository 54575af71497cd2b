"""How the final models do in other cohorts: the answer, and the exhibits behind it."""

from collections.abc import Iterator

import pandas as pd

from netsvm.evaluation.meta import TRANSFER
from netsvm.learning.model import MOST_MISSING
from netsvm.outcomes.metrics import C_INDEX
from netsvm.report.chapters.absolute_risk import RISK_MEASURES
from netsvm.report.chapters.rows import (
    covered,
    endpoint_warnings,
    forest,
    gains,
    intervals,
    row_labels,
    sizes,
    well_covered,
    whose,
)
from netsvm.report.parts import Answer, Exhibit, Picture
from netsvm.report.results import Results, where
from netsvm.report.tables import DECLARED, OWN, TRAINING
from netsvm.report.wording import (
    DASH,
    Footnotes,
    chance_level,
    counted,
    interval,
    listed,
    number,
    span,
    without_blanks,
)

MOST_INTERVALS = 20
"""With more validations than this, the answer's figure has one row for each model."""

_SCALES = {TRAINING: "the training cohort's", OWN: "its own", DECLARED: "its own, same mix"}


def external_answer(results: Results) -> Answer | None:
    question = "Do the models hold in other cohorts?"
    rows = results.rows("transfer", model=list(results.config.models))
    if rows.empty:
        return None
    # The C-index uses all the patients, so it is the better measure where there is one.
    known = [*rows.dropna(subset="estimate")["metric"], *rows["metric"]]
    metric = C_INDEX.name if C_INDEX.name in known else known[0]
    rows = _with_summaries(results, results.at_first_horizon(rows[rows["metric"] == metric]))
    single = rows[~rows["is_summary"]]
    notes = Footnotes()
    table = without_blanks(whose(results, rows).assign(**_cells(results, rows, notes)))
    sound = well_covered(rows).dropna(subset="estimate")
    deciding = sound.drop_duplicates(["train", "network", "model"], keep="last")
    limits = _limits(single, sound)
    if deciding.empty:
        summary = " ".join(["No model could be judged in another cohort.", *limits])
        return Answer(question, "not assessed", limits, None, table, notes.lines, summary)
    title = results.measures(deciding).iloc[0]
    sentences = [_independence(results), *limits, *_calibration(results)]
    if rows["is_summary"].any():
        sentences.append("A diamond is a random-effects summary; from few cohorts it is wide.")
    picture = _overview(rows if len(rows) <= MOST_INTERVALS else deciding, title)
    summary = " ".join([_lead(results, deciding, title), *limits])
    verdict = f"{title} {span(deciding['estimate'])}"
    return Answer(question, verdict, sentences, picture, table, notes.lines, summary)


def _with_summaries(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Follow each model's rows with its estimate over the test cohorts."""
    owner = ["train", "network", "model"]
    overall = results.rows(
        "meta", question=TRANSFER, metric=rows["metric"].iloc[0], model=list(rows["model"])
    )
    rows = rows.assign(is_summary=False)
    if overall.empty:
        return rows
    names = [f"{count:.0f} cohorts" for count in overall["cohorts"]]
    overall = overall.dropna(axis=1, how="all").assign(cohort=names, is_summary=True)
    return rows[owner].drop_duplicates().merge(pd.concat([rows, overall]))


def _lead(results: Results, deciding: pd.DataFrame, title: str) -> str:
    """Speak of the model that cross-validation picked, so that the test cohorts pick nothing."""
    own = where(deciding, model=results.best_model)
    if len(own) != 1:
        name, rows = (results.best_model, own) if len(own) else ("the models", deciding)
        return f"In other cohorts, the {title} of {name} is {span(rows['estimate'])}."
    row = own.iloc[0]
    place = f"Over {row['cohort']} that" if row["is_summary"] else f"In {row['cohort']}, which"
    figure = interval(row["estimate"], row["low"], row["high"])
    return f"{place} it never saw, {row['model']} has {title} {figure}."


def _limits(rows: pd.DataFrame, sound: pd.DataFrame) -> list[str]:
    found = []
    if unscored := rows["estimate"].isna().sum():
        found.append(f"{unscored} of {counted(len(rows), 'validation')} could not be done.")
    if thin := (rows["weight_covered"] < MOST_MISSING).sum():
        found.append(f"{thin} had under half of the model's weight, and count for no verdict.")
    if len(own := where(sound, scale=OWN)["cohort"].unique()):
        found.append(f"For {listed(own)}, on another scale, only the ranking is judged.")
    return found


def _independence(results: Results) -> str:
    pairs = results.rows("shared_patients")
    shared = (pairs["cohort"] != pairs["other_cohort"]).any()
    if shared and results.config.keep_shared_patients:
        return (
            "Each final model is applied, unchanged, to other cohorts. Some cohorts share "
            "patients, who were kept, so figures between those are too optimistic."
        )
    return "Each final model is applied, unchanged, to cohorts that it never saw."


def transfer_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("transfer", **choice.as_trained)
        rows = rows[~rows["metric"].isin(RISK_MEASURES)]
        if rows.empty:
            continue
        notes = Footnotes()
        table = pd.DataFrame({"Cohort": rows["cohort"], **_cells(results, rows, notes)})
        table["Weight measured"] = rows["weight_covered"].map(lambda share: number(share, ".0%"))
        numbers = results.at_first_horizon(rows)
        numbers = numbers.assign(label=covered(numbers), measure=results.measures(numbers))
        table["Scale"] = rows["scale"].map(_SCALES)
        yield Exhibit(
            "The final model in other cohorts",
            "Genes that a cohort lacks count as average. Intervals are from a bootstrap. The "
            "C-index uses all patients; the AUC only those with a known class. The figure has the "
            "first horizon.",
            choice.of_model,
            [choice.picture("transfer", numbers)] if numbers["estimate"].count() else [],
            without_blanks(table),
            notes.lines,
            endpoint_warnings(results, [*results.members(choice.cohort), *rows["cohort"]]),
        )


def shared_patient_exhibits(results: Results) -> Iterator[Exhibit]:
    pairs = results.rows("shared_patients")
    if len(pairs):
        counts = pairs.groupby(["cohort", "other_cohort"], sort=False).size()
        table = counts.reset_index().set_axis(["Cohort", "Other cohort", "Pairs"], axis=1)
        yield Exhibit(
            "Shared patients",
            "Pairs of samples that are very likely from one patient: they are each other's best "
            "match by far, or agree in their names and in more. Weak matches are missed. "
            "tables/shared_patients.tsv names them.",
            table=table,
        )


def _calibration(results: Results) -> list[str]:
    """Say whether the risks are as high as the other cohorts' outcomes, at the first horizon."""
    rows = results.rows("transfer", model=list(results.config.models), metric="observed_expected")
    rows = results.at_first_horizon(well_covered(rows))
    rows = rows.dropna(subset="estimate")
    counts = {"low": (rows["low"] > 1).sum(), "high": (rows["high"] < 1).sum()}
    faults = [f"too {side} in {count}" for side, count in counts.items() if count]
    if not faults:
        return []
    return [f"On average, the predicted risks are {' and '.join(faults)} of {len(rows)}."]


def _cells(results: Results, rows: pd.DataFrame, notes: Footnotes) -> dict[str, list[str]]:
    return {
        "Patients (events)": sizes(rows),
        "Measure": list(results.measures(rows)),
        "Estimate": notes.mark_all(intervals(rows), rows["note"]),
        "Gain over no network": gains(rows, "difference_"),
    }


def _overview(rows: pd.DataFrame, title: str) -> Picture:
    models = row_labels(rows, ["train", "network", "model"])
    return forest(
        "answer.other_cohorts",
        rows,
        "estimate",
        **rows[["train", "cohort", "is_summary"]],
        measure=f"{title} in other cohorts",
        reference=chance_level(rows["metric"].iloc[0]),
        label=list(map("{} in {}".format, models, covered(rows))),
        remark=[cell.replace(DASH, "not scored") for cell in intervals(rows)],
    )
