"""What a reader should know of a cohort before trusting figures from it."""

import pandas as pd

from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import CovariateEncoder, covariate_columns
from netsvm.data.sample_checks import odd_covariates
from netsvm.errors import NetsvmError, counted
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL

BATCH_LEVEL = 0.05


def caution(data: Dataset, logbook: Logbook) -> None:
    """Record the classes, the gaps, and batches that go with the outcome."""
    data.outcome.record(data.samples, logbook)
    patients = data.samples["patient"].nunique()
    if patients < len(data):
        logbook.note(f"The {len(data):,} samples are from {patients:,} patients.")
        _differing_follow_up(data.samples, logbook)
    _gaps(data.expression, logbook)
    if has_telling_batches(data):
        logbook.note(
            "The batch is associated with the outcome, so a model can score well by recognising "
            "the batch. Models are therefore judged within the batches."
        )
        _lone_classes(data.labelled(), logbook)


def _lone_classes(data: Dataset, logbook: Logbook) -> None:
    samples = data.samples
    is_mixed = samples.groupby("batch")["label"].transform("nunique") > 1
    if len(data.classes) > 2 and is_mixed.any():
        for number in sorted(set(samples["label"]) - set(samples["label"][is_mixed])):
            logbook.warn(
                f"The class {data.classes[int(number)]!r} shares no batch with another class, so "
                "it cannot be told from its batches. The AUC within batches leaves it out, and its "
                "genes mean nothing."
            )


def _differing_follow_up(samples: pd.DataFrame, logbook: Logbook) -> None:
    patient = samples[["patient", "time", "event"]].dropna().drop_duplicates()["patient"]
    differing = patient[patient.duplicated()].unique()
    if len(differing):
        logbook.warn(
            f"The samples of {counted(len(differing), 'patient')} differ in their follow-up. "
            "Hazard ratios then get no interval and no test. Keep one follow-up for each patient.",
            differing,
        )


def compare_cohorts(
    train: Dataset, test: Dataset, covariates: list[str], categorical: list[str]
) -> list[str]:
    """Say what would keep models of `train` from being judged fairly in `test`."""
    found = []
    if reason := train.outcome.why_incompatible(test.outcome):
        found.append(f"It cannot be scored: {reason}.")
    found += train.outcome.warnings_about(test.outcome)
    for name in sorted(train.scales.keys() & test.scales.keys()):
        if reason := train.scale(name).why_incompatible(test.scale(name)):
            found.append(f"Models with its {name} cannot be scored: {reason}.")
    known = set(test.tables[CLINICAL].columns.str.casefold())
    if absent := [name for name in covariates if name.casefold() not in known]:
        found.append(f"Models with {', '.join(absent)} cannot be scored: there is no such column.")
    for name in [name for name in covariates if name not in absent]:
        encoder = CovariateEncoder.fit(
            covariate_columns(train.tables[CLINICAL], [name]), categorical
        )
        try:
            sheet = test.tables[CLINICAL]
            found += [fault.text for fault in odd_covariates(encoder, sheet) if fault.is_gross]
            found += encoder.warnings_about(
                sheet.loc[covariate_columns(sheet, [name]).dropna().index]
            )
        except NetsvmError as error:
            found.append(f"Models with {name} cannot be scored. {error}")
    return found


def _gaps(expression: pd.DataFrame, logbook: Logbook) -> None:
    missing = expression.isna().mean(axis=1)
    if missing.any():
        logbook.note(f"{missing.mean():.2%} of the values are missing, and imputed within folds.")
    if (missing > 0.5).any():
        logbook.warn(
            f"Over half the genes are missing in {counted((missing > 0.5).sum(), 'sample')}.",
            missing.index[missing > 0.5],
        )


def has_telling_batches(data: Dataset) -> bool:
    """Ask every view of the outcome, so that all models get the same answer."""
    views = [data.without_tables().viewed_as(view) for view in data.outcome.views()]
    return any(map(batch_goes_with_outcome, views))


def batch_goes_with_outcome(data: Dataset) -> bool:
    data = data.labelled()
    if data.samples["batch"].nunique() < 2 or data.outcome.what_is_missing(data.samples):
        return False
    return data.outcome.batch_p_value(data.samples) < BATCH_LEVEL
