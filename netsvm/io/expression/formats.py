"""The file formats of an expression matrix. Each reader gives the numbers as they are laid out."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsvm.account import Account
from netsvm.errors import NetsvmError, examples
from netsvm.io.text import geo
from netsvm.io.text.cells import MISSING, is_fraction, is_number
from netsvm.io.text.files import extension, first_lines, read_lines, reading_as
from netsvm.io.text.headers import counts_rows
from netsvm.io.text.limits import check_limit
from netsvm.io.text.matrices import Matrix, read_matrix
from netsvm.io.text.rows import sheet_rows
from netsvm.io.text.tables import WORKBOOKS, Table, name_key, open_table, text_table

Sheet = str | int | None

_ANNOTATION = re.compile(
    r"(gene|hugo|hgnc)?(symbol|name|title|description|type|biotype|length)|gene|"
    r"(entrez|ensembl)(gene)?(id)?|geneid|transcriptids?(\(s\))?|probe(set)?(id)?|"
    r"chr|chromosome|start|end|strand|cytoband|locusid|gweight|samples"
)


def _read_table(path: Path, sheet: Sheet, account: Account) -> Matrix:
    return _table_matrix(open_table(path, account, sheet))


def _read_workbook(path: Path, sheet: Sheet, account: Account) -> Matrix:
    return _table_matrix(Table(path, sheet_rows(path, sheet, account), "", account))


def _table_matrix(table: Table) -> Matrix:
    """Read a plain table, or one from cBioPortal, Xena or featureCounts, known by its header."""
    _require_header(table)
    keys = [name_key(name) for name in table.header]
    first = 1 if _starts_with_row_numbers(table) else 0
    _require_row_names(table, first)
    described = [i for i, key in enumerate(keys) if i > first and _ANNOTATION.fullmatch(key)]
    if described:
        table.account.note(
            f"{table.path.name}: rows are named by column {first + 1}. These columns describe "
            f"them and were not read as values: {examples(table.header[i] for i in described)}."
        )
    # cBioPortal leaves the symbol empty for genes that have only an Entrez identifier.
    labels = [0, 1] if keys[:2] == ["hugosymbol", "entrezgeneid"] else [first]
    matrix = read_matrix(table, labels, [0, *described])
    if keys[0] in ("hugosymbol", "entrezgeneid") or keys[:2] == ["geneid", "chr"]:
        matrix.genes_in = "rows"
    elif keys[:2] == ["sample", "samples"]:
        matrix.genes_in = "columns"
    return matrix


def _require_header(table: Table) -> None:
    numbers = [name for name in table.header[1:] if is_number(name)]
    fractions = [name for name in numbers if not name.isdecimal()]
    named = _ANNOTATION.fullmatch(name_key(table.header[0])) or not table.header[0]
    words = [name for name in table.header[1:] if not is_number(name)]
    values = fractions or len(set(numbers)) < len(numbers) or _is_read_count(table)
    if values and not named and MISSING.issuperset(map(str.casefold, words)):
        raise NetsvmError(
            f"{table.path}, line {table.header_line}: the header holds values "
            f"({examples(table.header, 3)}), not names. Add a first row that names each column."
        )


def _require_row_names(table: Table, position: int) -> None:
    names = [cells[position] for cells in table.preview]
    numbers = all(is_number(name) or name.casefold() in MISSING for name in names)
    if numbers and any(map(is_fraction, names)):
        raise NetsvmError(
            f"{table.path}: the first column, {table.header[position]!r}, holds values "
            f"({examples(names, 3)}), not names. Put the genes or samples in the first column."
        )


def _is_read_count(table: Table) -> bool:
    """Tell a row of counts from a header of numbered samples, by a corner that is a gene."""
    return bool(re.fullmatch(r"[A-Z][A-Z-]*\d[\w.-]*|\d+(_\w+)?", table.header[0]))


def _starts_with_row_numbers(table: Table) -> bool:
    if len(table.header) < 3 or table.header[0] not in ("", "#", "X", "Unnamed: 0", "index"):
        return False
    second = [cells[1] for cells in table.preview]
    names = _ANNOTATION.fullmatch(name_key(table.header[1])) or not any(
        is_number(cell) or cell.casefold() in MISSING for cell in second
    )
    numbers = [cells[0] for cells in table.preview]
    return bool(names) and numbers[:2] in (["0", "1"], ["1", "2"]) and counts_rows(numbers)


def _read_genes_in_rows(path: Path, sheet: Sheet, account: Account) -> Matrix:
    matrix = _read_table(path, sheet, account)
    matrix.genes_in = "rows"
    return matrix


def _read_xena(path: Path, sheet: Sheet, account: Account) -> Matrix:
    """Xena's hubs put genes in rows under the corner 'sample'; its browser puts samples there."""
    matrix = _read_table(path, sheet, account)
    matrix.genes_in = matrix.genes_in or "rows"
    return matrix


def _read_gct(path: Path, sheet: Sheet, account: Account) -> Matrix:
    lines = read_lines(path)
    top = [re.findall(r'[^\s,;"]+', line) for _, line in islice(lines, 2)]
    if len(top) < 2 or len(top[1]) not in (2, 4) or not all(map(str.isdecimal, top[1])):
        raise NetsvmError(
            f"{path} does not start as a GCT file does, with a line '#1.2' or '#1.3' and a line "
            "with the numbers of genes and samples. Add them, or set `format: text`."
        )
    genes, samples, side, above = [*map(int, top[1]), 1, 0][:4]
    check_limit(path, "genes or probes", genes)
    check_limit(path, "samples", samples)
    kept = (line for position, line in enumerate(lines) if not 0 < position <= above)
    table = text_table(path, kept, account)
    matrix = read_matrix(table, skip=range(1, min(side, len(table.header)) + 1))
    if matrix.values.shape != (genes, samples):
        raise NetsvmError(
            f"{path} announces {genes:,} genes and {samples:,} samples on its second line, but has "
            f"{len(matrix.rows):,} and {len(matrix.columns):,}. If it is not cut off, correct "
            "that line."
        )
    matrix.genes_in = "rows"
    return matrix


def _read_series_matrix(path: Path, sheet: Sheet, account: Account) -> Matrix:
    return geo.read_series_values(path, account)


def _read_parquet(path: Path, sheet: Sheet, account: Account) -> Matrix:
    from pyarrow import parquet

    with reading_as(path, "Parquet"):
        size = parquet.read_metadata(path)
        check_limit(path, "values", size.num_rows * size.num_columns)
        frame = pd.read_parquet(path)
        if _is_unlabelled(frame):
            frame = frame.set_index(_label_column(path, frame))
    described = [name for name in frame if _ANNOTATION.fullmatch(name_key(name))]
    if described:
        account.note(f"{path.name}: these columns were not read as values: {examples(described)}.")
        frame = frame.drop(columns=described)
    wrong = [name for name, kind in frame.dtypes.items() if kind.kind not in "fiu"]
    if wrong:
        raise NetsvmError(f"{path}: the columns {examples(wrong)} are not numeric. Remove them.")
    values = frame.to_numpy(dtype=float, na_value=np.nan, copy=True)
    return Matrix(values, _names(frame.index), _names(frame.columns), str(frame.index.name or ""))


def _is_unlabelled(frame: pd.DataFrame) -> bool:
    """Tell pandas' own row numbers, which a filter leaves with gaps, from an index of names."""
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        return False
    return isinstance(frame.index, pd.RangeIndex) or frame.dtypes.iloc[0].kind not in "fiu"


def _label_column(path: Path, frame: pd.DataFrame) -> str:
    texts = [name for name, kind in frame.dtypes.items() if kind.kind not in "fiu"]
    first = frame.columns[0]
    if re.search(r"gene|entrez|probe|sample|patient|^id$", name_key(first)) and (
        frame.dtypes.iloc[0].kind != "f"
    ):
        return first
    if not texts:
        raise NetsvmError(f"{path} has no index or text column that names its rows. Add one.")
    return texts[0]


def _read_h5ad(path: Path, sheet: Sheet, account: Account) -> Matrix:
    try:
        import anndata
    except ImportError as error:
        raise NetsvmError(f"To read {path}, run: pip install 'netsvm[h5ad]'") from error
    with reading_as(path, "AnnData (h5ad)"):
        data = anndata.read_h5ad(path, backed="r")
        try:
            check_limit(path, "samples", data.n_obs)
            check_limit(path, "values", data.n_obs * data.n_vars)
            if "X" not in data.file:
                raise NetsvmError(f"{path} has no matrix X. Copy the layer to be used into X.")
            stored = data.X[:]
        finally:
            data.file.close()
    values = np.asarray(stored.toarray() if hasattr(stored, "toarray") else stored, dtype=float)
    return Matrix(values, _names(data.obs_names), _names(data.var_names), genes_in="columns")


def _names(index: pd.Index) -> list[str]:
    return ["" if pd.isna(name) is True else str(name).strip() for name in index]


class Format(NamedTuple):
    """How to read a format, and the suffixes or first lines that give it away."""

    read: Callable[[Path, Sheet, Account], Matrix]
    suffixes: tuple[str, ...] = ()
    starts: Callable[[list[str]], bool] = lambda lines: False


def _starts_as_gct(lines: list[str]) -> bool:
    return any(re.fullmatch(r"#1\.[23][\s,;]*", line) for line in lines[:1])


FORMATS = {
    "text": Format(_read_table),
    "xlsx": Format(_read_workbook, WORKBOOKS),
    "parquet": Format(_read_parquet, (".parquet", ".pq")),
    "h5ad": Format(_read_h5ad, (".h5ad",)),
    "gct": Format(_read_gct, (".gct",), _starts_as_gct),
    "series_matrix": Format(_read_series_matrix, starts=geo.is_series_matrix),
    "cbioportal": Format(_read_genes_in_rows),
    "xena": Format(_read_xena),
    "featurecounts": Format(_read_genes_in_rows),
}


def detect_format(path: Path) -> str:
    """Name a file's format, by its suffix and else by its first lines."""
    for name, entry in FORMATS.items():
        if extension(path) in entry.suffixes:
            return name
    lines = first_lines(path)
    return next((name for name, entry in FORMATS.items() if entry.starts(lines)), "text")
