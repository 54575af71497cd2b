"""Result tables, written so that a user's text stays text in a spreadsheet."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from netsvm.io.atomic import replacing

_FORMULA = re.compile(r"'*(?![+-]?[\d.]*$)[=+\-@\t\r]")


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write TSV. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    safe = table.copy()
    for name in table.columns:
        if not pd.api.types.is_numeric_dtype(table[name]):
            safe[name] = table[name].map(_as_text)
    with replacing(path) as scratch:
        safe.rename(columns=_as_text).to_csv(scratch, sep="\t", index=False, float_format="%.10g")


def read_table(path: str | Path, text: Collection[str]) -> pd.DataFrame:
    """Read back what `write_table` wrote, with the columns in `text` as strings."""
    table = pd.read_csv(
        path, sep="\t", dtype=dict.fromkeys(text, object), keep_default_na=False, na_values=[""]
    )
    for name in table.columns.intersection(list(text)):
        table[name] = [
            cell[1:] if _FORMULA.match(cell) else cell for cell in table[name].fillna("")
        ]
    return table


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    """Write xlsx with typed cells, the only form in which SEPT2 is safe from becoming a date."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook(write_only=True)

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type = "s"
        return text

    rows_per_sheet = 1_000_000
    for start in range(0, len(table) or 1, rows_per_sheet):
        sheet = book.create_sheet()
        sheet.append(list(table.columns))
        for row in table.iloc[start : start + rows_per_sheet].itertuples(index=False):
            sheet.append([cell(value) for value in row])
    with replacing(path) as scratch:
        book.save(scratch)


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
