"""Reading a table of numbers that has names down its side and along its top."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from netsvm.arrays import Floats
from netsvm.errors import NetsvmError, examples
from netsvm.io.names.samples import match_spellings
from netsvm.io.text.cells import NotANumberError, NumberReader
from netsvm.io.text.limits import check_limit
from netsvm.io.text.tables import Block, Table

Axis = Literal["rows", "columns"]


@dataclass
class Matrix:
    """Numbers as a file lays them out. `genes_in` is set where the format settles it.

    `counting` says how the numbers were counted, if they are counts of mutations or the like.
    """

    values: Floats
    rows: list[str]
    columns: list[str]
    corner: str = ""
    genes_in: Axis | None = None
    counting: dict[str, Any] = field(default_factory=dict)


def read_matrix(table: Table, labels: Sequence[int] = (0,), skip: Sequence[int] = ()) -> Matrix:
    """Read all columns but `labels` and `skip`. A row is named by its first filled label."""
    positions = np.setdiff1d(np.arange(len(table.header)), [*labels, *skip])
    if not len(positions):
        raise NetsvmError(
            f"{table.path} has no column of values, only {examples(table.header)}. "
            "Separate the cells with tabs, commas or semicolons."
        )
    check_limit(table.path, "genes or probes", len(positions))
    reader = NumberReader(table.separator)
    parts, rows = [], []
    for block in table.blocks():
        parts.append(read_numbers(table, block, positions, reader))
        names = zip(*(block.texts(label) for label in labels), strict=True)
        own = [next(filter(None, choices), "") for choices in names]
        # GENCODE repeats some genes on the Y chromosome, without reads. Under the gene's own
        # name, such a row would halve it.
        firsts = block.texts(0)
        rows += [
            first if first.endswith("_PAR_Y") else name
            for first, name in zip(firsts, own, strict=True)
        ]
        check_limit(table.path, "genes or probes", len(rows))
        check_limit(table.path, "values", len(rows) * len(positions))
    if reader.ambiguity():
        raise NetsvmError(f"{table.path}: {reader.ambiguity()}.")
    columns = [table.header[position] for position in positions]
    matrix = Matrix(np.concatenate(parts), rows, columns, table.header[labels[0]])
    return _without_spacers(matrix)


def read_numbers(table: Table, block: Block, positions: np.ndarray, reader: NumberReader) -> Floats:
    """Convert some columns of a block, naming the place of a cell that is no number."""
    try:
        return reader.read(block.columns(positions)).reshape(len(block.lines), -1)
    except NotANumberError as error:
        row, column = divmod(error.position, len(positions))
        raise NetsvmError(
            f"{table.path}, line {block.lines[row]}, column {table.header[positions[column]]!r}: "
            f"{error}. Write a plain number, with no unit or thousands separator, or NA if it is "
            "missing. Remove rows and columns that hold other things."
        ) from error


def _without_spacers(matrix: Matrix) -> Matrix:
    """Remove the columns that have neither a name nor a value."""
    used = [
        i for i, name in enumerate(matrix.columns) if name or ~np.isnan(matrix.values[:, i]).all()
    ]
    if len(used) < len(matrix.columns):
        matrix.values, matrix.columns = matrix.values[:, used], [matrix.columns[i] for i in used]
    return matrix


def read_square(table: Table, what: str) -> pd.DataFrame:
    """Read a matrix with the same names on both axes, and put its columns in the rows' order."""
    matrix = read_matrix(table)
    for axis, names in ("row", matrix.rows), ("column", matrix.columns):
        index = labels(names)
        if "" in index:
            raise NetsvmError(f"{table.path}: {axis} {names.index('') + 1} has no name. Name it.")
        if index.has_duplicates:
            repeated = examples(index[index.duplicated()].unique())
            raise NetsvmError(f"{table.path}: more than one {axis} is named {repeated}. Keep one.")
    columns = match_spellings(matrix.rows, matrix.columns)
    unpaired = [name for name in matrix.rows if name not in columns]
    unpaired += sorted(set(matrix.columns) - set(columns.values()))
    if unpaired:
        raise NetsvmError(
            f"{table.path} must be square, with the same {what} in its first row and its first "
            f"column. It has {len(matrix.rows):,} rows and {len(matrix.columns):,} columns, and "
            f"only one of the two has {examples(unpaired)}."
        )
    order = labels(matrix.columns).get_indexer([columns[name] for name in matrix.rows])
    return pd.DataFrame(matrix.values[:, order], labels(matrix.rows), labels(matrix.rows))


def labels(names: Sequence[str] | np.ndarray, name: str | None = None) -> pd.Index:
    """Make an index of plain strings, the same in every version of pandas."""
    return pd.Index(names, dtype=object, name=name)


def combine_columns(frame: pd.DataFrame, names: Sequence[str], how: str = "mean") -> pd.DataFrame:
    """Rename the columns, and merge those that share a name, passing over missing values."""
    index, values = labels(names, "gene"), frame.to_numpy(dtype=float)
    if index.has_duplicates:
        merged = pd.DataFrame(values.T, copy=False).groupby(index.to_numpy(), sort=False).agg(how)
        index, values = labels(merged.index.to_numpy(), "gene"), merged.to_numpy().T
    return pd.DataFrame(values, index=frame.index, columns=index)
