"""Folds that are stratified, and keep each patient's samples together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netsvm.arrays import Ints, stream
from netsvm.data.dataset import Dataset
from netsvm.errors import NetsvmError

Split = tuple[Ints, Ints]


@dataclass(frozen=True)
class Scheme:
    """How a cohort is split. With `by_batch`, each batch is a fold, wherever there are two."""

    seed: int = 0
    folds: int = 5
    inner_folds: int = 3
    by_batch: bool = False

    def outer(self, data: Dataset, repeat: int) -> list[Split]:
        return self.split(data, self.folds, "outer", repeat)

    def split(self, data: Dataset, folds: int, *purpose: object) -> list[Split]:
        """Give the training and the test rows of each fold."""
        if self.by_batch and data.samples["batch"].nunique() > 1:
            fold, names = pd.factorize(data.samples["batch"], sort=True)
            for number, name in enumerate(names):
                _check_batch(data, fold == number, name)
        else:
            fold = assign_folds(data, folds, stream(self.seed, *purpose))
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def assign_folds(data: Dataset, folds: int, rng: np.random.Generator) -> Ints:
    """Deal the patients of each stratum to the folds in turn, whatever the order of the rows."""
    patient = np.unique(data.samples["patient"].to_numpy(dtype=str), return_inverse=True)[1]
    # A patient whose samples differ in class belongs to the rarest of them.
    stratum = pd.Series(_strata(data)).groupby(patient).min().to_numpy()
    order = np.lexsort((rng.random(len(stratum)), stratum))
    fold = (np.argsort(order) % folds)[patient]
    _check_folds(data, fold, folds)
    return np.asarray(fold)


def _strata(data: Dataset) -> Ints:
    """Number the classes from the rarest, or the quartiles; unlabelled samples come last."""
    label = data.samples["label"]
    if data.classes:
        counts = label.value_counts().sort_index().sort_values(kind="stable")
        stratum = label.map(pd.Series(np.arange(len(counts)), index=counts.index))
    else:
        stratum = np.ceil(4 * label.rank(pct=True))
    return np.asarray(stratum.fillna(len(label)).to_numpy(dtype=int))


def _check_folds(data: Dataset, fold: Ints, folds: int) -> None:
    label = data.samples["label"].to_numpy()
    for number, name in enumerate(data.classes):
        if len(np.unique(fold[label == number])) < folds:
            patients = data.samples["patient"][label == number].nunique()
            raise NetsvmError(
                f"the class {name!r} has {patients} patient(s) to split, too few for one in each "
                f"of {folds} folds. Use fewer folds, or a cohort with more of this class."
            )
    if not data.classes and np.bincount(fold, minlength=folds).min() < 3:
        raise NetsvmError(f"{len(data)} samples are too few for three in each of {folds} folds.")


def _check_batch(data: Dataset, members: np.ndarray, batch: str) -> None:
    present = set(data.samples["label"][members].dropna())
    absent = [name for number, name in enumerate(data.classes) if number not in present]
    if absent or len(present) < 2:
        lack = f"no sample of the class {absent[0]!r}" if absent else "only one outcome"
        raise NetsvmError(
            f"the batch {batch!r} has {lack}, so it cannot be a fold. Merge it with another "
            "batch, filter it out, or use ordinary folds."
        )
