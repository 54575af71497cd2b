"""GEO's text formats: the series matrix, and platform tables in SOFT or .annot files."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from netsvm.account import Account
from netsvm.errors import NetsvmError
from netsvm.io.text.files import Line, read_lines
from netsvm.io.text.matrices import Matrix, read_matrix
from netsvm.io.text.rows import Row, split_lines
from netsvm.io.text.tables import Table, text_table

_SAMPLE_FIELDS = ("title", "source_name_ch1", "source_name_ch2", "platform_id", "submission_date")


def is_series_matrix(lines: list[str]) -> bool:
    return any(line.lstrip('"').startswith(("!Series_", "!Sample_", "!series_")) for line in lines)


def is_soft(lines: list[str]) -> bool:
    return any(line.lower().startswith(("^", "!platform_", "!annotation_")) for line in lines)


def read_series_values(path: Path, account: Account) -> Matrix:
    table = text_table(path, _section(path, "!series_matrix_table"), account)
    if not table.preview:
        raise NetsvmError(
            f"{path} describes the samples but holds no expression values, as is usual for "
            "sequencing studies. Take the matrix from the series' supplementary files."
        )
    matrix = read_matrix(table)
    matrix.genes_in = "rows"
    return matrix


def platform_table(path: Path, account: Account) -> Table:
    # GEO does not quote these cells, and gene titles hold stray quotation marks.
    return text_table(path, _section(path, "!platform_table"), account, quoted=False)


def _section(path: Path, marker: str) -> Iterator[Line]:
    """Give the lines between two markers. Reading on to the end finds a damaged file."""
    begun = ended = 0
    for number, line in read_lines(path):
        start = line[:40].lstrip('" ').lower()
        if start.startswith(f"{marker}_begin"):
            begun += 1
        elif start.startswith(f"{marker}_end"):
            ended += 1
        elif begun == 1 and not ended:
            yield number, line
    if begun > 1:
        raise NetsvmError(f"{path} holds {begun} tables. Use the file of a single platform.")
    if not (begun and ended):
        raise NetsvmError(
            f"{path} has no line {marker}_{'end' if begun else 'begin'}, so it is cut off or not "
            "the GEO file that is needed here. Download it again."
        )


def read_series_samples(path: Path, account: Account) -> pd.DataFrame:
    """Give the samples' characteristics as text, with the accession in the first column."""
    rows = _sample_rows(path)
    accessions = next((cells[1:] for _, cells in rows if cells[0] == "!Sample_geo_accession"), [])
    if not accessions:
        raise NetsvmError(f"{path} has no line !Sample_geo_accession, so it is no series matrix.")
    columns = {"geo_accession": accessions}
    found: dict[str, list[list[str]]] = defaultdict(lambda: [[] for _ in accessions])
    spellings: dict[str, str] = {}
    for number, (label, *cells) in rows:
        name = label.removeprefix("!Sample_")
        if name not in _SAMPLE_FIELDS and not name.startswith(("characteristics", "description")):
            continue
        if len(cells) != len(accessions):
            raise NetsvmError(
                f"{path}, line {number}: {label} has {len(cells)} cells for {len(accessions)} "
                "samples. Download the file again."
            )
        for position, cell in enumerate(cells):
            key, value = _keyed(name, cell)
            if cell:
                found[spellings.setdefault(key.casefold(), key)][position].append(value)
    for key, values in found.items():
        columns.setdefault(key, ["; ".join(dict.fromkeys(texts)) for texts in values])
    return pd.DataFrame(columns, index=range(1, len(accessions) + 1), dtype=object)


def _sample_rows(path: Path) -> list[Row]:
    lines = [line for line in read_lines(path) if line[1].lstrip('"').startswith("!Sample_")]
    rows: list[Row] = []
    for number, line in lines:
        separator = next((mark for mark in line if mark in "\t;,"), "\t")
        rows += split_lines(path, [(number, line)], separator)
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows]


def _keyed(field: str, cell: str) -> tuple[str, str]:
    """Split 'age: 57'. A line does not hold the same key for every sample."""
    key, colon, value = cell.partition(": " if ": " in cell else ":")
    if not (field.startswith("characteristics") and colon and key.strip()):
        return field, cell
    return key.strip() + (" (ch2)" if field.endswith("ch2") else ""), value.strip()
