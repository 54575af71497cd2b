"""Splitting delimited text and worksheets into numbered rows of cells."""

import csv
import datetime
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from netsvm.errors import NetsvmError, examples
from netsvm.io.text.files import Line, reading_as
from netsvm.logbook import Logbook

Row = tuple[int, list[str]]

_QUOTED = re.compile(r'"[^"]*"')
_SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")


def find_separator(lines: list[str]) -> str:
    """Tell what separates the cells of these lines; a space stands for any run of blanks.

    >>> find_separator(["gene;a;b", "TP53;1,5;2,5"]), find_separator(["A B 0,5", "B C 0,7"])
    (';', ' ')
    """
    bare = [_QUOTED.sub("q", line) for line in lines]
    bare = [line for line in bare if not line.startswith("#")] or bare
    if 2 * sum("\t" in line for line in bare) >= len(bare):
        return "\t"
    regularity = {mark: _regularity([line.count(mark) for line in bare]) for mark in ";,|"}
    regularity[" "] = _regularity([len(line.split()) - 1 for line in bare])
    if regularity[" "] == 1 and not any(_SEPARATING_COMMA.search(line) for line in bare):
        regularity[","] = 0
    usual = [mark for mark in ";," if 2 * sum(mark in line for line in bare) >= len(bare)]
    usual = [mark for mark in usual if regularity[mark]]
    return max(usual or "| ", key=regularity.__getitem__)


def _regularity(counts: list[int]) -> float:
    """Give the share of lines that have the commonest number of separators, other than none."""
    return max(Counter(filter(None, counts)).values(), default=0) / len(counts)


def split_lines(
    path: Path, lines: Iterable[Line], separator: str, quoted: bool = True
) -> Iterator[Row]:
    """Split lines into cells, passing over rows whose cells are all empty."""
    source = iter(lines)
    mark = None if separator == " " else separator
    for number, line in source:
        if quoted and '"' in line:
            cells = _split_quoted(path, (number, line), source, separator)
        else:
            cells = line.split(mark)
        if any(map(str.strip, cells)):
            yield number, cells


def _split_quoted(path: Path, first: Line, rest: Iterator[Line], separator: str) -> list[str]:
    texts = (line for _, line in chain([first], rest))
    if separator == " ":
        texts = (line.replace("\t", " ").strip() for line in texts)
    unclosed = (
        f"{path}, line {first[0]}: a quotation mark opens a cell and is not closed, so the "
        "cell would swallow the rows below it. Close or remove it."
    )
    reader = csv.reader((f"{text}\n" for text in texts), delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        raise NetsvmError(unclosed) from error
    if any("\n" in cell and cell.count(separator) >= max(len(cells) - 1, 1) for cell in cells):
        raise NetsvmError(unclosed)
    return cells


def sheet_rows(path: Path, sheet: str | int | None, logbook: Logbook) -> Iterator[Row]:
    """Give the rows of a worksheet as text. Sheets are named, or numbered from 1."""
    import openpyxl

    with reading_as(path, "an Excel workbook"), path.open("rb") as stream:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        page = _find_sheet(path, book.worksheets, sheet, logbook)
        page.reset_dimensions()  # some programs state a wrong size, which would cut the sheet off
        for number, values in enumerate(page.iter_rows(values_only=True), 1):
            cells = [_cell_text(value) for value in values]
            if any(map(str.strip, cells)):
                yield number, cells


def _find_sheet(path: Path, pages: list[Any], sheet: str | int | None, logbook: Logbook) -> Any:
    names = [page.title for page in pages]
    if sheet is None:
        if len(pages) > 1:
            logbook.note(
                f"{path.name} has {len(pages)} sheets. The first, {names[0]!r}, was read; "
                "`sheet` chooses another."
            )
        return pages[0]
    for page in pages:
        if page.title.strip().casefold() == str(sheet).strip().casefold():
            return page
    if isinstance(sheet, int) and 1 <= sheet <= len(pages):
        return pages[sheet - 1]
    raise NetsvmError(f"{path} has no sheet {sheet!r}. Its sheets are {examples(names, 20)}.")


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)
