"""What TCGA's barcodes tell about a cohort: which of its samples are normal tissue."""

import numpy as np
import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.names.samples import sample_type
from netsvm.logbook import Logbook

_FIRST_NORMAL_TYPE = 10


def is_normal(samples: pd.DataFrame) -> np.ndarray:
    """Mark normal tissue, by the barcode in a sample's name or else in a column of barcodes."""
    types = _types(samples.index)
    if np.isnan(types).all():
        texts = (values for _, values in samples.items() if values.dtype.kind not in "fiub")
        # A column without any tumour lists the matched normals of the samples.
        found = (types for types in map(_types, texts) if (types < _FIRST_NORMAL_TYPE).any())
        types = next(found, types)
    return types >= _FIRST_NORMAL_TYPE


def _types(names: pd.Index | pd.Series) -> np.ndarray:
    return np.array([sample_type(str(name)) for name in names], dtype=float)


def without_normals(samples: pd.DataFrame, logbook: Logbook) -> pd.DataFrame:
    """Keep the tumours. Survival tables often give a patient's follow-up to every sample."""
    normal = is_normal(samples)
    if normal.all():
        raise NetsvmError(
            f"by their TCGA barcodes ({examples(samples.index, 3)}), all the "
            "samples are normal tissue, which is left out of an analysis of follow-up."
        )
    logbook.leave_out("sample", samples.index[normal], "normal tissue, by the TCGA barcode")
    return samples.loc[~normal]


def without_mislabelled_normals(
    samples: pd.DataFrame, outcome: pd.Series, logbook: Logbook
) -> pd.DataFrame:
    """Leave out normal tissue that shares outcomes with tumours, and so is no class of its own."""
    normal = is_normal(samples)
    shared = normal & outcome.isin(outcome[~normal].dropna()).to_numpy()
    reason = "normal tissue, by the TCGA barcode, with the outcome of a tumour"
    logbook.leave_out("sample", samples.index[shared], reason)
    return samples.loc[~shared]
