"""The columns of a sample table: finding them, their types, and the values that a config names."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from netsvm.arrays import Floats
from netsvm.errors import NetsvmError, examples
from netsvm.io.text.cells import MISSING, NotANumberError, NumberReader, is_number
from netsvm.io.text.limits import refuse_huge
from netsvm.io.text.tables import find_column, name_key

Value = str | float | bool

# YAML reads all of these words as booleans, so the config cannot say which was written.
_BOOLEANS = {
    True: {"true", "yes", "on", "y", "t", "1"},
    False: {"false", "no", "off", "n", "f", "0"},
}


def place(series: pd.Series) -> str:
    return f"column {series.name!r}"


def typed(cells: Sequence[str], separator: str) -> np.ndarray:
    """Give floats if every cell that is not missing is a number, and else text."""
    reader = NumberReader(separator)
    try:
        numbers = reader.read(pa.array(cells, pa.large_string()))
        if not reader.ambiguity() and np.isfinite(numbers).any():
            return numbers
    except NotANumberError:
        pass
    texts = [np.nan if cell.casefold() in MISSING else cell for cell in cells]
    return np.array(texts, dtype=object if any(isinstance(text, str) for text in texts) else float)


def column(samples: pd.DataFrame, name: str) -> pd.Series:
    """Find a column whatever its letter case. The column of sample names is found too."""
    names = [str(label) for label in samples.columns]
    identifier = samples.index.name
    if identifier and name_key(name) == name_key(identifier) not in map(name_key, names):
        series = pd.Series(samples.index, index=samples.index, name=identifier, dtype=object)
    else:
        series = samples.iloc[:, find_column(names, name, "the sample table")].copy()
    return series


def as_text(series: pd.Series) -> pd.Series:
    """Give strings, with NaN where a value is missing.

    >>> as_text(pd.Series([1.0, 2.5, None])).tolist()
    ['1', '2.5', nan]
    """
    return _like(series, [np.nan if pd.isna(value) else _text(value) for value in series], object)


def as_numbers(series: pd.Series) -> pd.Series:
    """Give finite floats, with NaN where a value is missing."""
    numbers = (
        _parsed(series) if series.dtype.kind not in "fiub" else series.astype(float).to_numpy()
    )
    if np.isinf(numbers).any():
        sample = series.index[np.isinf(numbers)][0]
        raise NetsvmError(f"{place(series)}, sample {sample!r}: the value is infinite. Write NA.")
    result = _like(series, numbers, float)
    refuse_huge(result.to_frame(), "the sample table")
    return result


def _parsed(series: pd.Series) -> Floats:
    reader = NumberReader(None)
    cells = ["" if pd.isna(value) else _text(value) for value in series]
    try:
        numbers = reader.read(pa.array(cells, pa.large_string()))
    except NotANumberError as error:
        raise NetsvmError(
            f"{place(series)}, sample {series.index[error.position]!r}: {error}. Write a plain "
            "number, with no unit or thousands separator, or NA if it is unknown."
        ) from error
    if reader.ambiguity():
        raise NetsvmError(f"{place(series)}: {reader.ambiguity()}.")
    return numbers.copy()


def value_key(value: object) -> str:
    """Reduce a value to what it means.

    >>> value_key(" Luminal  A"), value_key("1.0"), value_key(1)
    ('luminala', '1', '1')
    """
    text = _text(value)
    if is_number(text):
        return _text(float(text.replace(",", ".")) + 0.0)
    return "".join(text.split()).casefold()


def has_value(series: pd.Series, values: Iterable[Value] | Value, option: str) -> np.ndarray:
    """Mark the samples that have one of a config's values, each of which must occur."""
    wanted = [values] if isinstance(values, str | int | float) else list(values)
    if not wanted:
        raise NetsvmError(f"{place(series)}: `{option}` lists no value. Give at least one.")
    found = [matches(series, value) for value in wanted]
    for value, rows in zip(wanted, found, strict=True):
        if not rows.any():
            raise NetsvmError(
                f"{place(series)}: no sample has the value {value!r} that `{option}` names. "
                f"The column has {examples(as_text(series).dropna().unique(), 12) or 'no values'}."
            )
    return np.any(found, axis=0)


def matches(series: pd.Series, value: Value) -> np.ndarray:
    """Mark the samples that have a config's value, however it is spelt."""
    spellings = _BOOLEANS[value] if isinstance(value, bool) else {value_key(value)}
    return np.array([pd.notna(cell) and value_key(cell) in spellings for cell in series], bool)


def _text(value: object) -> str:
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    return str(value).strip()


def _like(series: pd.Series, values: object, dtype: type) -> pd.Series:
    return pd.Series(values, index=series.index, name=series.name, dtype=dtype)
