"""A user's DataFrames, checked and typed as if they had been read from files."""

from pathlib import Path

import numpy as np
import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.expression.reader import tidy_expression
from netsvm.io.samples.column_values import as_text, typed
from netsvm.io.text.matrices import labels
from netsvm.learning.alignment import check_kernel
from netsvm.logbook import Logbook


def as_matrix(
    frame: pd.DataFrame, source: str, logbook: Logbook, *, check_scale: bool = True
) -> pd.DataFrame:
    return tidy_expression(_numbers(frame, source), Path(source), logbook, check_scale=check_scale)


def as_sample_table(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    """Make each column floats or text, whatever its type was."""
    index = _names(frame.index, "sample")
    titles = _names(frame.columns, None)
    for names, noun in [(index, "sample"), (titles, "column")]:
        if names.has_duplicates:
            repeated = examples(names[names.duplicated()].unique())
            raise NetsvmError(f"{source} has duplicate {noun} names: {repeated}.")
    columns = {}
    for title, (_, values) in zip(titles, frame.items(), strict=True):
        cells = as_text(values.astype(object)).fillna("")
        columns[title] = typed(list(cells), "\t")
    table = pd.DataFrame(columns, index=index)
    table.attrs = {"source": source, "sample_column": frame.index.name, "separator": "\t"}
    return table


def as_kernel(frame: pd.DataFrame, source: str, samples: pd.Index) -> pd.DataFrame:
    table = rows_of(rows_of(_numbers(frame, source), samples).T, samples)
    if not np.isfinite(table.to_numpy()).all():
        raise NetsvmError(f"{source} needs a number for every pair of samples.")
    check_kernel(table.to_numpy(), source)
    return (table + table.T) / 2


def rows_of(table: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    source = table.attrs["source"]
    if table.index.has_duplicates:
        raise NetsvmError(f"{source} has duplicate sample names.")
    absent = samples.difference(table.index)
    if len(absent):
        raise NetsvmError(f"{source} lacks the samples {examples(absent)}.")
    return table.loc[samples]


def _numbers(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    text = [name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]
    if text:
        raise NetsvmError(
            f"{source} must hold only numbers, with samples in rows and their names as the index. "
            f"These columns do not: {examples(text)}."
        )
    values = frame.to_numpy(dtype=float, na_value=np.nan, copy=True)
    table = pd.DataFrame(values, _names(frame.index, "sample"), _names(frame.columns, "gene"))
    table.attrs = {"source": source, "counting": frame.attrs.get("counting", {})}
    return table


def _names(index: pd.Index, title: str | None) -> pd.Index:
    return labels(list(as_text(index.to_series().astype(object)).fillna("")), title)
