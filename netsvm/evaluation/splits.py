"""Folds that are stratified, and never have a patient on both sides."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netsvm.arrays import Ints, stream
from netsvm.data.dataset import Dataset
from netsvm.errors import NetsvmError

Split = tuple[Ints, Ints]


@dataclass(frozen=True)
class Scheme:
    """How a cohort is split. With `by_batch`, each batch is a fold, wherever there are two.

    With `patients`, each outer fold trains on only so many, and tests on the same as ever.
    """

    seed: int = 0
    folds: int = 5
    inner_folds: int = 3
    by_batch: bool = False
    patients: int | None = None

    def outer(self, data: Dataset, repeat: int) -> list[Split]:
        splits = self.split(data, self.folds, "outer", repeat)
        if self.patients is None:
            return splits
        rng = stream(self.seed, "fewer patients", repeat)
        return [(_fewer(data, train, self.patients, rng), test) for train, test in splits]

    def split(self, data: Dataset, folds: int, *purpose: object) -> list[Split]:
        """Give the training and the test rows of each fold."""
        if self.by_batch and data.samples["batch"].nunique() > 1:
            return _by_batch(data)
        fold = assign_folds(data, folds, stream(self.seed, *purpose))
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def assign_folds(data: Dataset, folds: int, rng: np.random.Generator) -> Ints:
    """Deal the patients of each stratum to the folds in turn, whatever the order of the rows."""
    patient = data.fold_groups
    stratum = np.full(patient.max(initial=-1) + 1, np.iinfo(int).max)
    np.minimum.at(stratum, patient, data.outcome.strata(data.samples))
    order = np.lexsort((rng.random(len(stratum)), stratum))
    fold = (np.argsort(order) % folds)[patient]
    try:
        data.outcome.check_folds(data.samples, fold, folds)
    except NetsvmError as error:
        if data.samples["fold_group"].equals(data.samples["patient"]):
            raise
        raise NetsvmError(
            f"{error} The samples of a small batch share a fold. So do samples that look alike, "
            "which `group: false` lets be parted."
        ) from None
    return np.asarray(fold)


def _fewer(data: Dataset, rows: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Draw patients evenly from the strata. A larger draw holds all those of a smaller one."""
    patient = data.patients[rows]
    stratum = pd.Series(data.outcome.strata(data.samples)[rows]).groupby(patient).min()
    if count > len(stratum):
        raise NetsvmError(
            f"a sweep asks for {count} patients, and a fold has only {len(stratum)} to train on."
        )
    by_stratum = pd.Series(rng.random(len(stratum)), stratum.index).groupby(stratum)
    place = (by_stratum.rank() - 0.5) / by_stratum.transform("size")
    return rows[np.isin(patient, place.nsmallest(count).index)]


def _by_batch(data: Dataset) -> list[Split]:
    """Test on each batch. Its patients' samples in other batches are left out of training."""
    batch, names = pd.factorize(data.samples["batch"], sort=True)
    patient = data.fold_groups
    splits: list[Split] = []
    for number, name in enumerate(names):
        test = np.flatnonzero(batch == number)
        if missing := data.outcome.what_is_missing(data.samples.iloc[test]):
            raise NetsvmError(
                f"the batch {name!r} has {missing}, so it cannot be a fold. Merge it with another "
                "batch, filter it out, or use ordinary folds."
            )
        splits.append((np.flatnonzero(~np.isin(patient, patient[test])), test))
    for name, (train, _) in zip(names, splits, strict=True):
        if missing := data.outcome.what_is_missing(data.samples.iloc[train]):
            raise NetsvmError(
                f"without the patients of the batch {name!r}, the other batches have {missing} to "
                "train on. Patients have samples in several batches: use ordinary folds."
            )
    return splits
