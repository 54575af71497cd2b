"""Finding the table in a file, and streaming its rows in blocks of bounded size."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netsvm.errors import NetsvmError, examples
from netsvm.io.text.files import InputFile, Line, extension
from netsvm.io.text.headers import (
    find_header,
    first_filled,
    is_comment,
    is_one_short,
    is_remark,
    may_be_one_short,
    names_first_column,
)
from netsvm.io.text.rows import Row, find_separator, sheet_rows, split_lines
from netsvm.logbook import Logbook

WORKBOOKS = (".xlsx", ".xlsm")
UNREAD_TABLES = (".xls", ".ods", ".rds", ".rdata", ".rda")
_PREVIEW_ROWS = 40
_BLOCK_CELLS = 300_000
_SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}


@dataclass
class Block:
    """Consecutive rows of a table: their line numbers, and their cells row after row."""

    lines: list[int]
    cells: pa.Array

    def columns(self, positions: Sequence[int] | np.ndarray) -> pa.Array:
        """Give the cells of some columns, row after row, without surrounding spaces."""
        starts = np.arange(0, len(self.cells), len(self.cells) // len(self.lines))
        return pc.utf8_trim_whitespace(self.cells.take(np.add.outer(starts, positions).ravel()))

    def texts(self, position: int) -> list[str]:
        return list(self.columns([position]).to_pylist())


class Table:
    """A header and the rows below it, which can be read once.

    Titles and comments above the header and empty margins are passed over. R's header, which is
    one cell short, gets an empty first name. `preview` holds the first rows, to tell formats by.
    """

    def __init__(self, path: Path, rows: Iterator[Row], separator: str, logbook: Logbook) -> None:
        self.path = path
        self.separator = separator
        self.logbook = logbook
        head = _head(rows)
        if not head:
            raise NetsvmError(f"{path} is empty. Check that it was saved or downloaded in full.")
        start = find_header([_stripped(cells) for _, cells in head], separator)
        titles = [_excerpt(cells) for _, cells in head[:start] if not is_comment(cells)]
        if titles:
            logbook.note(f"{path.name}: text above the table was skipped ({examples(titles, 2)}).")
        self.header_line, self._first_row = head[start]
        self._rows: Iterator[Row] = chain(head[start + 1 :], rows)
        header = _stripped(self._first_row)
        below = [_stripped(cells) for _, cells in head[start + 1 :] if not is_remark(cells)]
        self.short_header = bool(separator) and is_one_short(header, below)
        if self.short_header:
            self._check_short_header(header, below)
        elif separator and may_be_one_short(header, below):
            raise NetsvmError(
                f"{path}, line {self.header_line}: the rows end in an empty cell that the header "
                f"lacks, so {header[0]!r} may name the first column or, as R writes it, the "
                "second. Give the header as many cells as the rows."
            )
        self._lay_out([["", *header] if self.short_header else header, *below])

    def _check_short_header(self, header: list[str], below: list[list[str]]) -> None:
        if names_first_column(header, below):
            raise NetsvmError(
                f"{self.path}, line {self.header_line}: the header has one cell less than the rows "
                f"below it, although it names the first column ({header[0]!r}). Name every column, "
                "and quote any cell that holds the separator."
            )
        self.logbook.note(
            f"The header of {self.path.name} is one cell short, as R writes it, so its names "
            "belong to the second column onwards."
        )

    def _lay_out(self, top: list[list[str]]) -> None:
        """Cut the first rows to the columns that are in use."""
        self._margin = min(map(first_filled, top))
        end = max(_reach(cells[: len(top[0])] if self.separator else cells) for cells in top)
        self.header, *self.preview = [_padded(cells, end)[self._margin : end] for cells in top]
        self.header[0] = self.header[0].lstrip("# ") or self.header[0]

    def drop_header(self) -> None:
        """Read the first row as data, and name the columns by their numbers."""
        self._rows = chain([(self.header_line, self._first_row)], self._rows)
        self._first_row = []
        self.preview.insert(0, self.header)
        self.header = [str(number + 1) for number in range(len(self.header))]

    def take_row(self) -> list[str]:
        """Give the first row below the header, which is then no longer data."""
        self._rows = dropwhile(lambda row: is_remark(row[1]), self._rows)
        next(self._rows)
        return self.preview.pop(0)

    def find(self, *names: str) -> int | None:
        """Give the position of the first of these columns that exists, however it is spelt."""
        keys = [name_key(name) for name in self.header]
        return next((keys.index(key) for key in map(name_key, names) if key in keys), None)

    def require(self, name: str) -> int:
        return find_column(self.header, name, str(self.path))

    def position(self, column: str | int) -> int:
        """Find the column that an option gives by its name, or by its number from 1."""
        if str(column).isdecimal() and 1 <= int(column) <= len(self.header):
            return int(column) - 1
        return self.require(str(column))

    def blocks(self, pad: bool = False) -> Iterator[Block]:
        """Stream the rows. With `pad`, a row may stop short of its last, empty cells."""
        lines: list[int] = []
        cells: list[str] = []
        for number, row in self._regular_rows(pad or not self.separator):
            if len(cells) >= _BLOCK_CELLS:
                yield Block(lines, pa.array(cells, pa.large_string()))
                lines, cells = [], []
            lines.append(number)
            cells += row
        if not lines:
            raise NetsvmError(f"{self.path} has no rows below its header, line {self.header_line}.")
        yield Block(lines, pa.array(cells, pa.large_string()))

    def frame(self, positions: Sequence[int], pad: bool = False) -> pd.DataFrame:
        """Read some columns as text, labelled by position and indexed by line number."""
        parts = [
            pd.DataFrame({i: block.texts(i) for i in positions}, index=block.lines, dtype=object)
            for block in self.blocks(pad)
        ]
        return pd.concat(parts)

    def _regular_rows(self, pad: bool) -> Iterator[Row]:
        width, margin, header = len(self.header), self._margin, self._first_row
        skipped = []
        for number, cells in self._rows:
            if cells == header or (cells[0][:1] == "#" and is_remark(cells)):
                skipped.append(number)
            elif len(cells) == width and not margin:
                yield number, cells
            else:
                yield number, self._fitted(number, cells, pad)
        if skipped:
            self.logbook.note(
                f"{self.path.name}: lines that are comments or repeat the header were skipped "
                f"({examples(skipped)})."
            )

    def _fitted(self, number: int, cells: list[str], pad: bool) -> list[str]:
        end = self._margin + len(self.header)
        outside = cells[: self._margin] + cells[end:]
        if any(map(str.strip, outside)) or (len(cells) < end and not pad):
            separators = _SEPARATOR_NAMES.get(self.separator, "columns")
            raise NetsvmError(
                f"{self.path}, line {number}: the row {_excerpt(cells)!r} has {len(cells):,} cells "
                f"where line {self.header_line} has {end:,} (split at {separators}). Give every "
                "row one cell for each column, remove any text below the table, and check that "
                "the file is not cut off."
            )
        return _padded(cells, end)[self._margin : end]


def open_table(file: InputFile) -> Table:
    """Open delimited text or a worksheet."""
    path = file.path
    if extension(path) in WORKBOOKS:
        return open_sheet(file)
    if extension(path) in UNREAD_TABLES:
        raise NetsvmError(f"{path}: {path.suffix} files are not read. Save it as .xlsx or .tsv.")
    return text_table(path, file.lines(), file.logbook)


def open_sheet(file: InputFile) -> Table:
    return Table(file.path, sheet_rows(file.path, file.sheet, file.logbook), "", file.logbook)


def text_table(path: Path, lines: Iterable[Line], logbook: Logbook, quoted: bool = True) -> Table:
    """Open a table in some of a file's lines."""
    source = iter(lines)
    head = _head(source)
    separator = find_separator([line for _, line in head]) if head else "\t"
    rows = split_lines(path, chain(head, source), separator, quoted or separator != "\t")
    return Table(path, rows, separator, logbook)


def name_key(name: object) -> str:
    """Reduce a column's name to what survives R, spreadsheets and retyping.

    >>> name_key(" Gene.Symbol")
    'genesymbol'
    """
    return re.sub(r"[\s._-]+", "", str(name)).casefold()


def columns_called(names: Sequence[str], name: str) -> list[int]:
    """Find the columns that a user may mean: as spelt, else regardless of case and spacing.

    Last, the GDC's ``demographic.vital_status`` answers to ``vital_status``.
    """
    for key in (str, lambda text: str(text).strip().casefold(), name_key):
        if found := [i for i, candidate in enumerate(names) if key(candidate) == key(name)]:
            return found
    last_parts = (re.sub(r"^(cases|demographic|diagnoses|treatments)\.", "", str(n)) for n in names)
    return [i for i, part in enumerate(last_parts) if name_key(part) == name_key(name)]


def find_column(names: Sequence[str], name: str, source: str) -> int:
    found = columns_called(names, name)
    if len(found) == 1:
        return found[0]
    if found:
        raise NetsvmError(
            f"{source} has {len(found)} columns that {name!r} could mean "
            f"({examples(names[i] for i in found)}). Give them distinct names."
        )
    raise NetsvmError(f"{source} has no column {name!r}. Its columns are {examples(names, 60)}.")


def _head(rows: Iterator[tuple]) -> list:
    """Take the leading comments, however many, and the first rows after them."""
    head = []
    for row in rows:
        head.append(row)
        if not row[1][0].startswith("#"):
            break
    return head + list(islice(rows, _PREVIEW_ROWS))


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _reach(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


def _padded(cells: list[str], length: int) -> list[str]:
    return cells + [""] * (length - len(cells))


def _excerpt(cells: list[str]) -> str:
    return " ".join(cell.strip() for cell in cells[:6] if cell.strip())[:60]
