"""Saying whose each row is, in a figure or in a table of the page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netsvm.data.endpoints import different_endpoints
from netsvm.evaluation.meta import RATIO
from netsvm.outcomes.metrics import PLAIN_NAMES
from netsvm.report.parts import Picture
from netsvm.report.results import Results
from netsvm.report.wording import gain, interval, listed, number, patients

UNCLEAR, NOT_COMPARED = "unclear", "not compared"
COMPARED = "patients are compared within them"
EVENED = "patients are weighted as if the outcome were equally common in each"
_TITLES = {"train": "Trained on", "cohort": "Cohort", "network": "Network", "model": "Model"}


def row_labels(
    rows: pd.DataFrame, columns: Sequence[str] = ("cohort", "network", "model")
) -> list[str]:
    """Name each row by the columns in which the rows differ, and always by the last.

    >>> row_labels(pd.DataFrame({"cohort": ["a", "b"], "network": "net", "model": "cox"}))
    ['a · cox', 'b · cox']
    """
    telling = [name for name in columns[:-1] if rows[name].nunique() > 1]
    return [" · ".join(names) for names in rows[[*telling, columns[-1]]].to_numpy()]


def whose(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Start a table of the page with the columns that name its rows."""
    columns = [name for name in _TITLES if name in rows]
    if len(results.config.networks) < 2:
        columns.remove("network")
    return rows[columns].rename(columns=_TITLES)


def places(rows: pd.DataFrame) -> list[str]:
    """Say in which cohort each row was measured, and whether out of fold.

    >>> places(pd.DataFrame({"train": "a", "cohort": ["a", "b"]}))
    ['a (out of fold)', 'b']
    """
    pairs = rows[["train", "cohort"]].to_numpy()
    return [f"{cohort} (out of fold)" if cohort == train else cohort for train, cohort in pairs]


def endpoint_warnings(results: Results, cohorts: Iterable[str]) -> list[str]:
    """Say so if these cohorts do not all record the same event."""
    declared = {name: results.config.outcome(name).follow_up for name in cohorts}
    return list(filter(None, [different_endpoints({n: e for n, e in declared.items() if e})]))


def about_batches(results: Results, train: str, remedy: str, tested: Iterable[str] = ()) -> str:
    """Give the end of a caption, which says what was done about batches that tell the outcome."""
    cohorts = dict.fromkeys([train, *tested])
    names = [name for name in cohorts if name in results.facts.within_batches]
    if not names and results.has_telling_batches(train):
        names, remedy = [train], "this can flatter a model. Run the study again to allow for them"
    return f" In {listed(names)} the batches differ in their outcome, so {remedy}." if names else ""


def without_flattery(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop a cohort's metrics across batches, if it has some within them. Hazard ratios stay."""
    is_within = rows["metric"].isin(PLAIN_NAMES)
    has_within = rows["cohort"].isin(rows["cohort"][is_within])
    return rows[is_within | ~has_within | (rows["metric"] == RATIO)]


def remark_on_genes(row: Mapping[Any, Any]) -> str:
    """Say what a cohort's absent genes did to a figure. Before 0.4.0, none had a fidelity."""
    if row["in_verdicts"] == 0:
        fidelity = "" if pd.isna(row["fidelity"]) else f": fidelity {rounded_down(row['fidelity'])}"
        return f"too few genes{fidelity}"
    return "genes filled" if row["filled_genes"] > 0 else ""


def rounded_down(fidelity: float) -> str:
    """Keep a fidelity that is too low from looking like the limit itself."""
    return number(np.floor(100 * fidelity) / 100)


def with_remarks(rows: pd.DataFrame) -> list[str]:
    """Name each row's cohort, with any remark on its absent genes."""
    remarks = map(remark_on_genes, rows.to_dict("records"))
    pairs = zip(rows["cohort"], remarks, strict=True)
    return [f"{cohort} ({remark})" if remark else cohort for cohort, remark in pairs]


def counting(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows of cohorts that measure too few of a model's genes to judge it."""
    return rows[rows["in_verdicts"] != 0]


def estimator(results: Results) -> str:
    """Name the estimator of the observed risks."""
    return "Aalen-Johansen" if results.tables["samples"]["competing"].any() else "Kaplan-Meier"


def intervals(rows: pd.DataFrame, value: str = "estimate") -> list[str]:
    return list(map(interval, rows[value], rows["low"], rows["high"]))


def gains(rows: pd.DataFrame, ends: str = "") -> list[str]:
    """Give each difference with its interval, whose columns' names begin with `ends`."""
    return list(map(gain, rows["difference"], rows[f"{ends}low"], rows[f"{ends}high"]))


def sizes(rows: pd.DataFrame) -> list[str]:
    return list(map(patients, rows["patients"], rows["events"]))


def forest(file: str, rows: pd.DataFrame, value: str, **columns: object) -> Picture:
    """Draw a `value` of each row with its interval. plots.intervals.forest names the `columns`."""
    columns = {"estimate": rows[value], "remark": intervals(rows, value), **columns}
    return Picture("forest", file, rows[["low", "high"]].assign(**columns))
