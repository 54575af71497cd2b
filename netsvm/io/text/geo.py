"""GEO's text formats: the series matrix, and platform tables in SOFT or .annot files.

Submitters' free text reaches these files in any encoding, so a byte that cannot be decoded is
replaced instead of stopping the file.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.text.files import InputFile, Line
from netsvm.io.text.matrices import Matrix, read_matrix
from netsvm.io.text.rows import Row, split_lines
from netsvm.io.text.tables import Table, text_table

_SAMPLE_FIELDS = ("title", "source_name_ch1", "source_name_ch2", "platform_id", "submission_date")
_SOFT_ENTITY = re.compile(r"\^(DATABASE|DATASET|SERIES|SAMPLE|PLATFORM|ANNOTATION)\b", re.I)
_OUTSIDE_BRACKETS = r"(?![^(\[]*[)\]])"
_PACKED_PART = re.compile(r"\s*[^\W\d][^:]*:.*")


def is_series_matrix(lines: list[str]) -> bool:
    return any(line.lstrip('"').startswith(("!Series_", "!Sample_", "!series_")) for line in lines)


def is_soft(lines: list[str]) -> bool:
    return any(line.lower().startswith(("^", "!platform_", "!annotation_")) for line in lines)


def refuse_soft(file: InputFile) -> None:
    """Stop at a SOFT file where a series matrix is needed."""
    entities = [found[1].upper() for found in map(_SOFT_ENTITY.match, file.first_lines()) if found]
    if entities:
        content = "one sample" if entities[0] == "SAMPLE" else "a record"
        raise NetsvmError(
            f"{file.path} is {content} in GEO's SOFT format, which is read only for a platform, "
            "under `probes`. Use the study's series matrix, or give its GSE accession as the path."
        )


def read_series_values(file: InputFile) -> Matrix:
    path = file.path
    table = text_table(path, _section(file, "!series_matrix_table"), file.logbook)
    if not table.preview:
        raise NetsvmError(
            f"{path} describes the samples but holds no expression values, as is usual for "
            "sequencing studies. Take the matrix from the series' supplementary files."
        )
    matrix = read_matrix(table)
    matrix.genes_in = "rows"
    return matrix


def platform_table(file: InputFile) -> Table:
    # GEO does not quote these cells, and gene titles hold stray quotation marks.
    return text_table(file.path, _section(file, "!platform_table"), file.logbook, quoted=False)


def _section(file: InputFile, marker: str) -> Iterator[Line]:
    """Give the lines between two markers. Reading on to the end finds a damaged file."""
    path = file.path
    begun = ended = 0
    for number, line in file.lines(errors="replace"):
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


def read_series_samples(file: InputFile) -> pd.DataFrame:
    """Give the samples' characteristics as text, with the accession in the first column."""
    path = file.path
    rows = _sample_rows(file)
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
            for key, value in _entries(name, cell):
                found[spellings.setdefault(key.casefold(), key)][position].append(value)
    for key, values in found.items():
        columns.setdefault(key, ["; ".join(dict.fromkeys(texts)) for texts in values])
    garbled = [key for key, texts in columns.items() if "\ufffd" in key + "".join(texts)]
    if garbled:
        file.logbook.note(
            f"{path.name} has bytes that are not text in {examples(garbled)}, shown as \ufffd. "
            "`encoding: latin-1` may restore them."
        )
    return pd.DataFrame(columns, index=range(1, len(accessions) + 1), dtype=object)


def _sample_rows(file: InputFile) -> list[Row]:
    lines = [line for line in _metadata(file) if line[1].lstrip('"').startswith("!Sample_")]
    rows: list[Row] = []
    for number, line in lines:
        separator = next((mark for mark in line if mark in "\t;,"), "\t")
        rows += split_lines(file.path, [(number, line)], separator)
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows]


def _metadata(file: InputFile) -> list[Line]:
    """Give the lines that start with '!', rejoining those that a quoted line break has split."""
    lines: list[Line] = []
    in_quotes = False
    for number, line in file.lines(errors="replace"):
        if line[:5].lstrip('"').startswith("!"):
            lines.append((number, line))
        elif in_quotes:
            lines[-1] = lines[-1][0], f"{lines[-1][1]} {line}"
        else:
            continue
        in_quotes = lines[-1][1].count('"') % 2 == 1
    return lines


def _entries(field: str, cell: str) -> list[tuple[str, str]]:
    """Give a cell's keys and values. Some submitters pack all of a sample's into one cell.

    >>> _entries("characteristics_ch1", "age: 40; site: breast, left")
    [('age', '40'), ('site', 'breast, left')]
    """
    if field.startswith("characteristics"):
        for mark in ";,":
            parts = re.split(mark + _OUTSIDE_BRACKETS, cell.rstrip(mark))
            if len(parts) > 1 and all(map(_PACKED_PART.fullmatch, parts)):
                return [_keyed(field, part) for part in parts]
    return [_keyed(field, cell)] if cell else []


def _keyed(field: str, cell: str) -> tuple[str, str]:
    """Split 'age: 57'. A line does not hold the same key for every sample."""
    key, *rest = re.split((": " if ": " in cell else ":") + _OUTSIDE_BRACKETS, cell, maxsplit=1)
    if not (field.startswith("characteristics") and rest and key.strip()):
        return field, cell
    return key.strip() + (" (ch2)" if field.endswith("ch2") else ""), rest[0].strip()
