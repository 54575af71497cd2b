"""Codes such as -999, which stand for a missing value and would be read as a measurement."""

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Mask
from netsvm.errors import NetsvmError

_NINES = [10**digits - last for digits in range(2, 10) for last in (1, 2, 3)]
_USUAL = [9, 999.9, 99.9, 99.99, 777, 888, 7777, 8888, *_NINES]
USUAL_CODES = np.array([*_USUAL, *np.negative(_USUAL), -77, -88, -1000, -10000], dtype=float)

_FEWEST_VALUES = 10
"""Fewer distinct values than this may be doses or grades, which come in any steps."""

_MOST_LOOKED_AT = 200_000


def are_obvious_codes(values: Floats) -> Mask:
    """Mark the usual codes from 99 up, of either sign. A 9 may well be measured."""
    return np.isin(values, USUAL_CODES) & (np.abs(values) >= 99)


def missing_codes(values: Floats) -> list[float]:
    """Find values at either end that lie farther from all others than those are spread.

    A usual code needs no more. Any other value must recur, and lie five times as far.

    >>> missing_codes(np.array([40.0, 55, 71, -999, 999])), missing_codes(np.array([40.0, 71, 99]))
    ([-999.0, 999.0], [])
    """
    values = values[np.isfinite(values)]
    if not len(values):
        return []
    ends = [values.min(), values.max()]
    is_suspect = np.isin(values, USUAL_CODES)
    for end in ends:
        if np.count_nonzero(values == end) > 2:
            is_suspect |= values == end
    others = values[~is_suspect]
    if len(np.unique(others[:_MOST_LOOKED_AT])) < _FEWEST_VALUES:
        is_suspect = np.isin(values, USUAL_CODES)
        others = values[~is_suspect]
    if not len(others) or others.min() == others.max():
        return []
    lowest, highest = others.min(), others.max()
    found = []
    for code in np.unique(values[is_suspect]):
        gap = max(lowest - code, code - highest)
        if code in USUAL_CODES:
            # Counts reach far higher than any code, but never below 0.
            is_code = gap > highest - lowest or (code <= -99 and lowest > code / 2)
        else:
            is_code = gap > 5 * (highest - lowest)
        if is_code:
            found.append(float(code))
    return found


def refuse_codes(table: pd.DataFrame, what: str, tolerated: float = 0.0) -> None:
    """Stop if codes are in more than the `tolerated` share of the samples."""
    values = table.to_numpy(dtype=float)
    codes = missing_codes(values)
    if codes and (places := np.isin(values, codes)).any(axis=1).mean() > tolerated:
        row, column = np.unravel_index(places.argmax(), places.shape)
        listed = ", ".join(f"{code:.10g}" for code in codes)
        raise NetsvmError(
            f"{what} has {listed} in {places.sum():,} place(s), far from all its other values, "
            f"as for {table.columns[column]!r} in sample {table.index[row]!r}. If that stands for "
            f"a missing value, give the cohort `missing_values: [{listed}]`. If it was measured, "
            "give it `missing_values: []`."
        )
