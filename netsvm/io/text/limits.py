"""The largest inputs that netsvm reads. Readers check them as they go, and stop at once."""

from pathlib import Path
from typing import TYPE_CHECKING

from netsvm.errors import NetsvmError

if TYPE_CHECKING:
    import pandas as pd

LARGEST_VALUE = 1e100

LIMITS = {
    "samples": 200_000,
    "genes or probes": 7_000_000,
    "values": 2_000_000_000,
    "counts": 250_000_000,
    "network genes": 1_000_000,
    "edge rows": 60_000_000,
    "characters in a line": 200_000_000,
}


def check_limit(path: Path, what: str, count: int) -> None:
    """Refuse a file that has at least `count` of something, if that is too many."""
    if count > LIMITS[what]:
        raise NetsvmError(
            f"{path} has more than {LIMITS[what]:,} {what}, the most that netsvm reads. "
            "Check that it is the right file, or cut it down to what the analysis needs."
        )


def refuse_huge(table: "pd.DataFrame", source: str) -> None:
    """Refuse a number whose square would overflow. It is a fault or a code, and no measurement."""
    values = table.to_numpy()
    huge = (values > LARGEST_VALUE) | (values < -LARGEST_VALUE)
    if huge.any():
        row, column = divmod(int(huge.argmax()), huge.shape[1])
        raise NetsvmError(
            f"{source}: {table.columns[column]!r} is {values[row, column]:g} in sample "
            f"{table.index[row]!r}, which is too large to compute with. Correct it, or write NA."
        )
