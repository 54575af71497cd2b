"""What a reader should know of a cohort before trusting figures from it."""

import re

import pandas as pd

from netsvm.account import Account
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE, CovariateEncoder, covariate_columns
from netsvm.errors import NetsvmError, examples
from netsvm.names import CLINICAL

MOST_CENSORED, BATCH_LEVEL = 0.1, 0.05
_PATIENT_COLUMN = re.compile(r"(patient|subject|donor|case|individual)[ ._-]?(id|no)?", re.I)


def caution(data: Dataset, account: Account) -> None:
    """Record the classes, the gaps, early censoring, and batches that go with the outcome."""
    label = data.samples["label"]
    if label.isna().any():
        _censoring(data, account)
    counts = [f"{(label == number).sum():,} {name!r}" for number, name in enumerate(data.classes)]
    if len(counts) == 2:
        counts[1] += " as the positive class"
    kinds = ", ".join(counts) or f"from {label.min():g} to {label.max():g}"
    account.note(f"Used: {label.count():,} labelled samples ({kinds}).")
    patients = data.samples["patient"].nunique()
    if patients < len(data):
        account.note(f"The {len(data):,} samples are from {patients:,} patients.")
    elif CLINICAL in data.tables:
        _repeated_patients(data.tables[CLINICAL], account)
    _gaps(data.expression, account)
    _batches(data.labelled(), account)


def _censoring(data: Dataset, account: Account) -> None:
    label = data.samples["label"]
    reason = "censored before the horizon, so used for the survival measures only"
    account.leave_out("sample", label.index[label.isna()], reason)
    if label.isna().mean() > MOST_CENSORED:
        corrected = data.censoring_weights() @ label.fillna(0) / len(data)
        account.warn(
            f"{label.isna().mean():.0%} of the patients were censored before the horizon. The "
            f"event rate among the rest is {label.mean():.2f}, against a Kaplan-Meier "
            f"{corrected:.2f}. Metrics and probabilities are weighted for this; prefer the C-index."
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
    if len(train.classes) > 2 and train.classes != test.classes:
        found.append(f"It cannot be scored: its classes are {test.classes}, not {train.classes}.")
    ours, theirs = ([name.casefold() for name in data.classes] for data in (train, test))
    if len(ours) == 2 and (ours[0] == theirs[1] or ours[1] == theirs[0]):
        found.append(f"Its positive class is {theirs[1]!r}, and that of training {ours[1]!r}.")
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
    batch, label = data.samples["batch"], data.samples["label"]
    if batch.nunique() < 2 or label.nunique() < 2:
        return
    from scipy import stats  # A second to import, which most cohorts are spared.

    if data.classes:
        p_value = stats.chi2_contingency(pd.crosstab(batch, label)).pvalue
    else:
        p_value = stats.kruskal(*(values for _, values in label.groupby(batch))).pvalue
    if p_value < BATCH_LEVEL:
        account.warn(
            f"The batch is associated with the outcome (p = {p_value:.1g}), so a model can score "
            "well by recognising the batch. Compare with leave_one_batch_out."
        )
