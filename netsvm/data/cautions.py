"""What a reader should know of a cohort before trusting figures from it."""

import re

import pandas as pd

from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE, CovariateEncoder, covariate_columns
from netsvm.errors import NetsvmError, examples
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL

BATCH_LEVEL = 0.05
_PATIENT_COLUMN = re.compile(r"(patient|subject|donor|case|individual)[ ._-]?(id|no)?", re.I)


def caution(data: Dataset, logbook: Logbook) -> None:
    """Record the classes, the gaps, early censoring, and batches that go with the outcome."""
    data.outcome.record(data.samples, logbook)
    patients = data.samples["patient"].nunique()
    if patients < len(data):
        logbook.note(f"The {len(data):,} samples are from {patients:,} patients.")
        _differing_follow_up(data.samples, logbook)
    elif CLINICAL in data.tables:
        _repeated_patients(data.tables[CLINICAL], logbook)
    _gaps(data.expression, logbook)
    _batches(data.labelled(), logbook)


def _differing_follow_up(samples: pd.DataFrame, logbook: Logbook) -> None:
    patient = samples[["patient", "time", "event"]].dropna().drop_duplicates()["patient"]
    differing = patient[patient.duplicated()].unique()
    if len(differing):
        logbook.warn(
            f"The samples of {len(differing):,} patient(s) differ in their follow-up: "
            f"{examples(differing)}. Each follow-up counts as a patient in the survival tests, "
            "whose p-values are then too small. Keep one follow-up for each patient."
        )


def _repeated_patients(sheet: pd.DataFrame, logbook: Logbook) -> None:
    for name, values in sheet.items():
        if _PATIENT_COLUMN.fullmatch(str(name)) and values.dropna().duplicated().any():
            logbook.warn(
                f"The column {name!r} repeats, as if patients had several samples. If so, set "
                f"`group: {name}`, or cross-validation will be far too optimistic."
            )


def compare_cohorts(
    train: Dataset, test: Dataset, covariates: list[str], categorical: list[str]
) -> list[str]:
    """Say what would keep models of `train` from being judged fairly in `test`."""
    found = []
    if len(test) < FEWEST_TO_STANDARDIZE:
        found.append(f"{len(test)} samples are too few to standardise, so it cannot be scored.")
    if reason := train.outcome.why_incompatible(test.outcome):
        found.append(f"It cannot be scored: {reason}.")
    found += train.outcome.warnings_about(test.outcome)
    for name in sorted(train.tables.keys() & test.tables.keys()):
        if reason := train.scale(name).why_incompatible(test.scale(name)):
            found.append(f"Models with its {name} cannot be scored: {reason}.")
    for name in covariates:
        encoder = CovariateEncoder.fit(
            covariate_columns(train.tables[CLINICAL], [name]), categorical
        )
        try:
            found += encoder.warnings_about(test.tables[CLINICAL])
        except NetsvmError as error:
            found.append(f"Models with {name} cannot be scored. {error}")
    return found


def _gaps(expression: pd.DataFrame, logbook: Logbook) -> None:
    missing = expression.isna().mean(axis=1)
    if missing.any():
        logbook.note(f"{missing.mean():.2%} of the values are missing, and imputed within folds.")
    if (missing > 0.5).any():
        logbook.warn(
            f"Over half the genes are missing in {examples(missing.index[missing > 0.5])}."
        )


def _batches(data: Dataset, logbook: Logbook) -> None:
    if data.samples["batch"].nunique() < 2 or data.outcome.what_is_missing(data.samples):
        return
    p_value = data.outcome.batch_p_value(data.samples)
    if p_value < BATCH_LEVEL:
        logbook.warn(
            f"The batch is associated with the outcome (p = {p_value:.1g}), so a model can score "
            "well by recognising the batch. Compare with leave_one_batch_out."
        )
