"""The file formats of a sample table. Each reader gives its cells as text, indexed by line."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.text import geo
from netsvm.io.text.files import InputFile, extension
from netsvm.io.text.limits import check_limit
from netsvm.io.text.tables import WORKBOOKS, Table, open_sheet, open_table


@dataclass(frozen=True, kw_only=True)
class SampleRequest(InputFile):
    """What the reader of any format is given."""

    sample_names: list[str]


class Cells(NamedTuple):
    """A table as text, and its file's separator, which tells the decimal mark."""

    frame: pd.DataFrame
    separator: str = ""


def _read_table(request: SampleRequest) -> Cells:
    return _cells(open_table(request))


def _read_workbook(request: SampleRequest) -> Cells:
    return _cells(open_sheet(request))


def _cells(table: Table) -> Cells:
    lines, rows = [], []
    width = len(table.header)
    for block in table.blocks():
        cells = block.columns(range(width)).to_pylist()
        lines += block.lines
        rows += [cells[start : start + width] for start in range(0, len(cells), width)]
        check_limit(table.path, "samples", len(lines))
    frame = pd.DataFrame(rows, index=lines, columns=table.header, dtype=object)
    return Cells(frame, table.separator)


def _read_graph_labels(request: SampleRequest) -> Cells:
    """In TU Dortmund's format, line i has the class of graph i."""
    classes = [line.strip() for _, line in request.lines()]
    names = [str(number + 1) for number in range(len(classes))]
    return Cells(pd.DataFrame({"sample": names, "class": classes}, dtype=object))


def _read_cls(request: SampleRequest) -> Cells:
    path, names = request.path, request.sample_names
    classes = _cls_classes(request)
    if len(names) != len(classes):
        raise NetsvmError(
            f"{path} gives the classes of {len(classes):,} samples by their order alone, but the "
            f"expression has {len(names):,} samples. Use the matrix that it was written for."
        )
    request.logbook.note(f"{path.name} names no samples: it follows the expression's order.")
    return Cells(pd.DataFrame({"sample": names, "class": classes}, dtype=object))


def _cls_classes(file: InputFile) -> list[str]:
    path = file.path
    lines = [line.split() for _, line in file.lines()]
    if (
        len(lines) < 3
        or not re.fullmatch(r"\d+ \d+ 1", " ".join(lines[0]))
        or lines[1][0][0] != "#"
    ):
        raise NetsvmError(
            f"{path} is not a CLS file of classes, which has three lines: the numbers of samples "
            "and classes and a 1; '#' and the names of the classes; a label for each sample."
        )
    names = " ".join(lines[1])[1:].split()
    marks = [mark for line in lines[2:] for mark in line]
    order = list(dict.fromkeys(marks))
    if [len(marks), len(names)] != list(map(int, lines[0][:2])) or len(order) > len(names):
        raise NetsvmError(
            f"{path} announces {lines[0][0]} samples in {lines[0][1]} classes, but names "
            f"{len(names)} classes and has {len(marks)} labels of {len(order)} kinds. Correct it."
        )
    meanings = _cls_meanings(path, order, names)
    return [meanings[mark] for mark in marks]


def _cls_meanings(path: Path, order: list[str], names: list[str]) -> dict[str, str]:
    spelt = {name.casefold(): name for name in names}
    if all(mark.casefold() in spelt for mark in order):
        return {mark: spelt[mark.casefold()] for mark in order}
    # GSEA names the classes in order of appearance, GenePattern by number: they have to agree.
    numbered = all(map(str.isdecimal, order))
    if len(order) < len(names) or (numbered and order != sorted(order, key=int)):
        raise NetsvmError(
            f"{path}: the labels {examples(order)} could stand for the classes {examples(names)} "
            "by number or in order of appearance. Write the class names on the third line."
        )
    return dict(zip(order, names, strict=True))


FORMATS: dict[str, Callable[[SampleRequest], Cells]] = {
    "text": _read_table,
    "xlsx": _read_workbook,
    "cls": _read_cls,
    "graph_labels": _read_graph_labels,
    "cbioportal": _read_table,
    "series_matrix": lambda request: Cells(geo.read_series_samples(request)),
}


def detect_format(file: InputFile) -> str:
    """Name a file's format, by its suffix and else by its first lines."""
    if extension(file.path) in WORKBOOKS:
        return "xlsx"
    if extension(file.path) == ".cls":
        return "cls"
    if file.path.name.endswith("_graph_labels.txt"):
        return "graph_labels"
    geo.refuse_soft(file)
    return "series_matrix" if geo.is_series_matrix(file.first_lines()) else "text"
