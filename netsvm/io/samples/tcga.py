"""What TCGA's barcodes tell about a cohort: normal tissue, and patients with several samples."""

import numpy as np
import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.names.samples import repeated_patients, sample_type
from netsvm.io.samples.column_values import source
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
            f"{source(samples)}: by their TCGA barcodes ({examples(samples.index, 3)}), all the "
            "samples are normal tissue, which is left out of an analysis of follow-up."
        )
    logbook.leave_out("sample", samples.index[normal], "normal tissue, by the TCGA barcode")
    return samples.loc[~normal]


def warn_of_normals(samples: pd.DataFrame, outcome: pd.Series, logbook: Logbook) -> None:
    """Warn of normal tissue that shares outcomes with tumours, and so is no class of its own."""
    normal = is_normal(samples)
    shared = normal & outcome.isin(outcome[~normal].dropna()).to_numpy()
    if shared.any():
        logbook.warn(
            f"By their TCGA barcodes, {shared.sum():,} samples are normal tissue "
            f"({examples(samples.index[shared], 3)}), yet they have the same outcomes as tumours. "
            "Unless that is meant, leave them out with `filter`."
        )


def warn_of_repeats(samples: pd.Index, groups: pd.Series | None, logbook: Logbook) -> None:
    """Warn of patients whose samples `groups` does not keep in one fold."""
    patients = [
        patient
        for patient, names in repeated_patients(samples).items()
        if groups is None or groups[names].nunique() > 1
    ]
    if patients:
        logbook.warn(
            f"By their barcodes, the patients {examples(patients, 3)} have several samples each. "
            "Filter to one each, or keep each patient's samples in the same fold with `group`."
        )
