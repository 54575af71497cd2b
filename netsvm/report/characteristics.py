"""The tables that describe the patients: who was left out, and what the others were like."""

from collections.abc import Mapping

import pandas as pd

FOUND, ANALYSED = "found", "analysed"
"""The first and the last step of the flow. Each step between is a reason for leaving out."""
MISSING, OTHER = "(missing)", "(other)"
MOST_LEVELS = 12
FEWEST_IN_LEVEL = 5
"""Of a column with more levels than that, a rarer one could be a patient's name."""
MOST_CODES = 5
"""A column of at most this many whole numbers, such as a grade, is counted and not averaged."""


def flow(samples: pd.DataFrame, inputs: pd.DataFrame) -> pd.DataFrame:
    """Count each cohort's samples: found, left out for each reason in turn, and analysed."""
    left_out = inputs[(inputs["kind"] == "sample") & (inputs["new_name"] == "")]
    rows = []
    for cohort, kept in samples.groupby("cohort", sort=False):
        lost = left_out[left_out["cohort"] == cohort].drop_duplicates("name")
        # A patient who was censored early is left out of the classes, but not of the analysis.
        lost = lost[~lost["name"].isin(kept["sample"])]
        rows.append((cohort, FOUND, len(kept) + len(lost)))
        for reason, count in lost.groupby("reason", sort=False).size().items():
            rows.append((cohort, reason, count))
        rows.append((cohort, ANALYSED, len(kept)))
    return pd.DataFrame(rows, columns=["cohort", "step", "samples"])


def characteristics(sheet: pd.DataFrame, columns: Mapping[str, bool]) -> pd.DataFrame:
    """Describe some columns of a sample table, which are marked if they are categorical.

    A number gets one row with its quartiles, and a category a row for each level. A column that
    the table lacks is missing in all its samples.
    """
    by_key = {str(name).casefold(): name for name in sheet.columns}
    rows = []
    for name, is_categorical in columns.items():
        found = name if name in sheet else by_key.get(name.casefold())
        values = pd.Series(dtype=float) if found is None else sheet[found].dropna()
        levels = _levels(values) if is_categorical or not _is_measure(values) else _spread(values)
        if len(values) < len(sheet):
            levels.append({"level": MISSING, "count": len(sheet) - len(values)})
        rows += [{"variable": name, **row, "share": row["count"] / len(sheet)} for row in levels]
    return pd.DataFrame(rows)


def _is_measure(values: pd.Series) -> bool:
    if values.dtype.kind not in "fiu":
        return False
    return bool(values.nunique() > MOST_CODES or (values % 1 != 0).any())


def _spread(values: pd.Series) -> list[dict]:
    lower, median, upper = values.quantile([0.25, 0.5, 0.75])
    quartiles = {"median": median, "lower_quartile": lower, "upper_quartile": upper}
    return [{"level": "", "count": len(values), **quartiles}]


def _levels(values: pd.Series) -> list[dict]:
    # As in a model, spellings that differ only in letter case are one level.
    counts = values.astype(object).map(_level).value_counts()
    levels = counts.sort_index().to_dict()
    if len(counts) > MOST_LEVELS:
        shown = counts[counts >= FEWEST_IN_LEVEL].head(MOST_LEVELS)
        levels = shown.sort_index().to_dict() | {OTHER: counts.sum() - shown.sum()}
    return [{"level": level, "count": count} for level, count in levels.items()]


def _level(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip().casefold()
