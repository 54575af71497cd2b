"""The subsets of patients whose signatures are compared."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, Mask, stream
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import Scaler
from netsvm.errors import NetsvmError
from netsvm.evaluation.splits import assign_folds
from netsvm.outcomes.base import Outcome

FOLDS = {"hard": 2, "soft": 6}
"""Each subset leaves out one fold: of two, they are disjoint; of six, they share 80%."""
BETWEEN = "between"


class Labels(NamedTuple):
    """The rows that one view of the outcome can use, with their `y` and their weights."""

    outcome: Outcome
    rows: Ints
    y: np.ndarray
    weights: Floats

    @classmethod
    def of(cls, data: Dataset, view: Outcome) -> Labels:
        rows = np.flatnonzero(view.usable(data.samples))
        y = view.target(data.samples.iloc[rows])
        return cls(view, rows, y, view.weights(data.samples)[rows])

    def among(self, kept: Mask) -> Labels:
        """Keep some samples, and number them anew."""
        own = kept[self.rows]
        rows = np.cumsum(kept)[self.rows[own]] - 1
        return Labels(self.outcome, rows, self.y[own], self.weights[own])


@dataclass(frozen=True, eq=False)
class Patients:
    """Scaled expression, and its labels under each view. The first view can use every row."""

    values: Floats
    views: list[Labels]

    def labels(self, kinds: Iterable[type[Outcome]]) -> Labels:
        """Give the labels of the first view that is of one of these kinds."""
        wanted = tuple(kinds)
        return next(labels for labels in self.views if isinstance(labels.outcome, wanted))

    @cached_property
    def statistic(self) -> Floats:
        """Each gene's own signed evidence, under the first view."""
        first = self.views[0]
        return np.asarray(first.outcome.gene_statistic(self.values, first.y)[0])


class PatientSubset(NamedTuple):
    """The patients who choose a signature, and the others, who test it."""

    choosing: Patients
    testing: Patients


class Population:
    """A cohort, from which subsets are drawn among the patients that its outcome's view can use."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._by_gene = np.ascontiguousarray(data.expression.to_numpy(dtype=float).T)
        self._batch = pd.factorize(data.samples["batch"])[0]
        self._views = [Labels.of(data, view) for view in data.outcome.views()]
        self._usable = data.outcome.usable(data.samples)
        self._labelled = data.without_tables().labelled()

    def __len__(self) -> int:
        return len(self._labelled)

    def permuted(self, rng: np.random.Generator) -> Population:
        return Population(self._data.permuted(rng))

    def whole(self) -> Patients:
        return self._standardised(self._usable)[0]

    def split(self, folds: int, rng: np.random.Generator) -> Iterator[PatientSubset]:
        """Leave out the first fold, and then the second. Those who choose set the scale."""
        fold = np.full(len(self._usable), -1)
        fold[self._usable] = assign_folds(self._labelled, folds, rng)
        for left_out in (fold == 0, fold == 1):
            choosing, scaler = self._standardised(self._usable & ~left_out)
            yield PatientSubset(choosing, self._patients(left_out, scaler(self._table(left_out))))

    def _standardised(self, rows: Mask) -> tuple[Patients, Scaler]:
        table = self._table(rows)
        scaler = Scaler.fit(table, scale=self._data.scale())
        return self._patients(rows, scaler(table)), scaler

    def _patients(self, rows: Mask, values: Floats) -> Patients:
        return Patients(values, [labels.among(rows) for labels in self._views])

    def _table(self, rows: Mask) -> pd.DataFrame:
        """Centre any batches within the subset, or else two halves would mirror each other."""
        table = pd.DataFrame(self._by_gene.compress(rows, axis=1).T, copy=False)
        if self._batch.any():
            table = table - table.groupby(self._batch[rows]).transform("mean")
        return table


def draw_pair(
    cohorts: Sequence[Population], perturbation: str, pair: int, seed: int
) -> list[PatientSubset]:
    """Give two subsets of one cohort or, for "between", the two cohorts."""
    if perturbation == BETWEEN:
        first, second = (cohort.whole() for cohort in cohorts)
        return [PatientSubset(first, second), PatientSubset(second, first)]
    (cohort,) = cohorts
    return list(cohort.split(FOLDS[perturbation], stream(seed, perturbation, pair)))


def check_subsets(data: Dataset, views: Iterable[Outcome], perturbation: str, seed: int) -> None:
    """Refuse a cohort whose subsets would lack what one of the selectors' `views` needs."""
    labelled = data.without_tables().labelled()
    for view in views:
        if missing := view.what_is_missing(labelled.viewed_as(view).labelled().samples):
            raise NetsvmError(f"the outcome has {missing}, so no gene can be chosen by it.")
        if perturbation != BETWEEN:
            folds = FOLDS[perturbation]
            fold = assign_folds(labelled, folds, stream(seed, perturbation, 1))
            view.check_folds(labelled.samples, fold, folds)
