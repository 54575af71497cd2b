"""From a sample table as a portal lays it out to one with a row for each sample. All is text."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.samples.column_values import Value, matches
from netsvm.io.text.files import InputFile
from netsvm.io.text.tables import columns_called

_PRIMARY_DIAGNOSIS: dict[str, list[Value]] = {"diagnosis_is_primary_disease": [True]}


def upright(cells: pd.DataFrame, wanted: Sequence[str], file: InputFile) -> pd.DataFrame:
    """Turn a table that has the wanted columns as its rows, as Firehose writes it."""
    titles, side = list(cells.columns), [cells.columns[0], *cells.iloc[:, 0]]
    is_turned = all(columns_called(side, name) for name in wanted)
    if not is_turned or all(columns_called(titles, name) for name in wanted):
        return cells
    file.logbook.note(f"{file.path.name} has its samples in columns.")
    rows = np.vstack([titles, cells.to_numpy()])[:, 1:].T
    return pd.DataFrame(rows, range(2, len(rows) + 2), side, dtype=object)


def joined(
    cells: pd.DataFrame, other: pd.DataFrame, file: InputFile, second: InputFile
) -> pd.DataFrame:
    """Join two tables by a column that both have, and that names each row of one of them."""
    shared = [title for title in cells.columns if title in other.columns]
    keys = [title for title in shared if cells[title].is_unique or other[title].is_unique]
    if not keys:
        raise NetsvmError(
            f"{file.path} and {second.path} have no column by which to join them, such as "
            "PATIENT_ID. Give it one title in both, with each value once in one of them."
        )
    file.logbook.note(f"{file.path.name} and {second.path.name} were joined by {keys[0]!r}.")
    other = other.drop(columns=[title for title in shared if title != keys[0]])
    return cells.merge(other, "outer", keys[0]).fillna("")


def preferred_rows(
    cells: pd.DataFrame, position: int, conditions: Mapping[str, list[Value]]
) -> pd.DataFrame:
    """Of a sample's rows prefer those that meet the conditions, and its primary diagnosis."""
    for name, values in {**conditions, **_PRIMARY_DIAGNOSIS}.items():
        for found in columns_called(list(cells.columns), name)[:1]:
            meets = pd.Series(
                np.any([matches(cells.iloc[:, found], value) for value in values], axis=0)
            )
            any_meets = meets.groupby(cells.iloc[:, position].to_numpy()).transform("any")
            cells = cells[(meets | ~any_meets).to_numpy()]
    return cells


def one_row_each(
    cells: pd.DataFrame, position: int, in_use: Sequence[str] | None, file: InputFile
) -> pd.DataFrame:
    """Merge the rows of a sample, as the GDC writes one for each of a patient's treatments."""
    names = cells.iloc[:, position].to_numpy()
    _, first_rows, owners = np.unique(names, return_index=True, return_inverse=True)
    if len(first_rows) == len(cells):
        return cells
    differs = cells.to_numpy() != cells.to_numpy()[first_rows[owners]]
    merged = cells.iloc[np.sort(first_rows)].copy()
    titles = list(cells.columns)
    needed = {
        i for name in (titles if in_use is None else in_use) for i in columns_called(titles, name)
    }
    for i in np.flatnonzero(differs.any(axis=0)):
        if i in needed:
            _refuse_repeats(cells, position, pd.unique(names[differs[:, i]]), titles[i], file.path)
        # Under another title, no model can take one row's value for the patient's.
        titles[i] += " (differs between repeated rows)"
        merged.iloc[:, i] = ""
    lost = cells.columns[differs.any(axis=0)]
    unusable = f" They differ in {examples(lost)}, which cannot be used." if len(lost) else ""
    file.logbook.note(
        f"{file.path.name}: {len(cells) - len(merged):,} rows repeat a sample, and were merged "
        f"with its first row.{unusable}"
    )
    merged.columns = titles
    return merged


def _refuse_repeats(
    cells: pd.DataFrame, position: int, repeated: np.ndarray, title: str, path: Path
) -> None:
    names = cells.iloc[:, position]
    lines = ", ".join(map(str, names.index[names == repeated[0]][:5]))
    raise NetsvmError(
        f"{path} has duplicate sample names in column {names.name!r}: {examples(repeated)} "
        f"(the first on lines {lines}), and their rows differ in {title!r}. Keep one row for each "
        "sample, or set `sample_column`."
    )
