"""A precomputed matrix of similarities between samples."""

from pathlib import Path

import numpy as np
import pandas as pd

from netsvm.errors import NetsvmError
from netsvm.io.text.files import InputFile, existing, keeping_log
from netsvm.io.text.limits import refuse_huge
from netsvm.io.text.matrices import read_square
from netsvm.io.text.tables import open_table
from netsvm.logbook import Logbook


def read_sample_kernel(path: str | Path, *, logbook: Logbook | None = None) -> pd.DataFrame:
    """Read a square table with the sample names in its first row and its first column.

    Returns
    -------
    DataFrame of shape (n_samples, n_samples)
        Finite floats, with the columns in the order of the rows.
    """
    file = existing(path)
    with keeping_log(logbook) as logbook:
        kernel = read_square(open_table(InputFile(file, logbook)), "samples")
    gaps = ~np.isfinite(kernel.to_numpy())
    if gaps.any():
        row, column = np.unravel_index(gaps.argmax(), gaps.shape)
        raise NetsvmError(
            f"{file}: the value for {kernel.index[row]!r} and {kernel.columns[column]!r} is "
            "missing or infinite. A kernel needs a number for every pair, in both triangles."
        )
    refuse_huge(kernel, str(file))
    return kernel
