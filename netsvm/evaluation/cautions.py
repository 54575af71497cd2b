"""What a reader should know of a cohort before trusting figures from it."""

import pandas as pd

from netsvm.account import Account
from netsvm.errors import examples
from netsvm.evaluation.dataset import Dataset

MOST_CENSORED, BATCH_LEVEL = 0.1, 0.05


def caution(data: Dataset, account: Account) -> None:
    """Record the classes, the gaps, early censoring, and batches that go with the outcome."""
    label = data.samples["label"]
    if label.isna().any():
        _censoring(data, account)
    counts = [f"{(label == number).sum():,} {name!r}" for number, name in enumerate(data.classes)]
    kinds = ", ".join(counts) or f"from {label.min():g} to {label.max():g}"
    account.note(f"Used: {label.count():,} labelled samples ({kinds}).")
    patients = data.samples["patient"].nunique()
    if patients < len(data):
        account.note(f"The {len(data):,} samples are from {patients:,} patients.")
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
