"""What a reader should know of a cohort before trusting figures from it."""

import re

import pandas as pd

from netsvm.account import Account
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE, CovariateEncoder, covariate_columns
from netsvm.errors import NetsvmError, examples
from netsvm.names import CLINICAL

BATCH_LEVEL = 0.05
_PATIENT_COLUMN = re.compile(r"(patient|subject|donor|case|individual)[ ._-]?(id|no)?", re.I)


def caution(data: Dataset, account: Account) -> None:
    """Record the classes, the gaps, early censoring, and batches that go with the outcome."""
    data.outcome.record(data.samples, account)
    patients = data.samples["patient"].nunique()
    if patients < len(data):
        account.note(f"The {len(data):,} samples are from {patients:,} patients.")
        _differing_follow_up(data.samples, account)
    elif CLINICAL in data.tables:
        _repeated_patients(data.tables[CLINICAL], account)
    _gaps(data.expression, account)
    _batches(data.labelled(), account)


def _differing_follow_up(samples: pd.DataFrame, account: Account) -> None:
    patient = samples[["patient", "time", "event"]].dropna().drop_duplicates()["patient"]
    differing = patient[patient.duplicated()].unique()
    if len(differing):
        account.warn(
            f"The samples of {len(differing):,} patient(s) differ in their follow-up: "
            f"{examples(differing)}. Each follow-up counts as a patient in the survival tests, "
            "whose p-values are then too small. Keep one follow-up for each patient."
        )


def _repeated_patients(sheet: pd.DataFrame, account: Account) -> None:
    for name, values in sheet.items():
        if _PATIENT_COLUMN.fullmatch(str(name)) and values.dropna().duplicated().any():
            account.warn(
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
    if obstacle := train.outcome.obstacle(test.outcome):
        found.append(f"It cannot be scored: {obstacle}.")
    found += train.outcome.doubts(test.outcome)
    for name in sorted(train.tables.keys() & test.tables.keys()):
        if obstacle := train.scale(name).obstacle(test.scale(name)):
            found.append(f"Models with its {name} cannot be scored: {obstacle}.")
    for name in covariates:
        encoder = CovariateEncoder.fit(
            covariate_columns(train.tables[CLINICAL], [name]), categorical
        )
        try:
            found += encoder.doubts(test.tables[CLINICAL])
        except NetsvmError as error:
            found.append(f"Models with {name} cannot be scored. {error}")
    return found


def _gaps(expression: pd.DataFrame, account: Account) -> None:
    missing = expression.isna().mean(axis=1)
    if missing.any():
        account.note(f"{missing.mean():.2%} of the values are missing, and imputed within folds.")
    if (missing > 0.5).any():
        account.warn(
            f"Over half the genes are missing in {examples(missing.index[missing > 0.5])}."
        )


def _batches(data: Dataset, account: Account) -> None:
    if data.samples["batch"].nunique() < 2 or data.outcome.lack(data.samples):
        return
    p_value = data.outcome.batch_p_value(data.samples)
    if p_value < BATCH_LEVEL:
        account.warn(
            f"The batch is associated with the outcome (p = {p_value:.1g}), so a model can score "
            "well by recognising the batch. Compare with leave_one_batch_out."
        )
