"""A cohort, ready for analysis."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints
from netsvm.names import EXPRESSION

OUTCOME_COLUMNS = ["label", "time", "event"]


@dataclass(frozen=True)
class Dataset:
    """Tables on the same samples, and their outcome.

    Attributes
    ----------
    tables : dict of DataFrame
        "expression", "clinical", and any other matrices and kernels, with samples in rows.
    samples : DataFrame
        ``label`` is the class's number or the continuous value, and NaN when censored before the
        horizon. ``patient`` groups samples; ``batch`` and ``origin`` (the cohort) are text.
        ``time``, ``event`` and ``horizon`` are NaN without follow-up.
    classes : list of str
        Empty for a continuous outcome. Of two, the second is the positive one.
    """

    tables: dict[str, pd.DataFrame]
    samples: pd.DataFrame
    classes: list[str]

    @classmethod
    def build(
        cls, tables: dict[str, pd.DataFrame], classes: list[str], **columns: object
    ) -> Dataset:
        """Fill in the columns of `samples` that are not given."""
        index = tables[EXPRESSION].index
        defaults = {"patient": index, "batch": "", "origin": ""}
        follow_up = dict.fromkeys(["time", "event", "horizon"], np.nan)
        samples = pd.DataFrame({**defaults, **follow_up, **columns}, index=index)
        return cls(tables, samples.astype({"label": float}), classes)

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def expression(self) -> pd.DataFrame:
        return self.tables[EXPRESSION]

    @property
    def y(self) -> np.ndarray:
        """The labels, of a dataset in which all samples have one."""
        return np.asarray(self.samples["label"].to_numpy(dtype=int if self.classes else float))

    @property
    def has_follow_up(self) -> bool:
        return bool(self.samples["time"].notna().all())

    def take(self, rows: Ints) -> Dataset:
        if np.array_equal(rows, np.arange(len(self))):
            return self
        tables = {name: table.iloc[rows] for name, table in self.tables.items()}
        return Dataset(tables, self.samples.iloc[rows], self.classes)

    @property
    def labelled_rows(self) -> Ints:
        return np.flatnonzero(self.samples["label"].notna())

    def labelled(self) -> Dataset:
        return self.take(self.labelled_rows)

    @property
    def outcome_rows(self) -> Ints:
        """The samples with a label or follow-up; the others only help to standardise a cohort."""
        return np.flatnonzero(self.samples[["label", "time"]].notna().any(axis=1))

    def with_outcome(self) -> Dataset:
        return self.take(self.outcome_rows)

    def with_genes(self, genes: pd.Index) -> Dataset:
        return replace(self, tables={**self.tables, EXPRESSION: self.expression[genes]})

    def permuted(self, rng: np.random.Generator) -> Dataset:
        """Deal the outcomes to other patients, each patient's samples as a whole."""
        samples = self.samples.copy()
        outcomes = samples[OUTCOME_COLUMNS].to_numpy(dtype=float)
        samples[OUTCOME_COLUMNS] = outcomes[self.permutation(rng)]
        return replace(self, samples=samples)

    def permutation(self, rng: np.random.Generator) -> Ints:
        """Exchange rows between patients who have equally many samples."""
        _, patient, counts = np.unique(
            self.samples["patient"].to_numpy(dtype=str), return_inverse=True, return_counts=True
        )
        by_patient, result = np.argsort(patient, kind="stable"), np.arange(len(self))
        for count in np.unique(counts):
            blocks = by_patient[counts[patient[by_patient]] == count].reshape(-1, count)
            result[blocks] = rng.permutation(blocks)
        return result

    def censoring_weights(self) -> Floats:
        """Give 1 / P(followed long enough to get a label), and 0 to samples without a label.

        Patients with early events are likelier to be labelled, so unweighted labels overstate
        the event rate. Each cohort of a pool has its own censoring.
        """
        weights = self.samples["label"].notna().to_numpy(dtype=float, copy=True)
        if self.has_follow_up:
            follow_up = self.samples[["time", "event", "horizon"]].to_numpy(dtype=float)
            for rows in self.samples.groupby("origin").indices.values():
                weights[rows] /= _chance_of_follow_up(*follow_up[rows].T)
        return weights


def _chance_of_follow_up(time: Floats, event: Floats, horizon: Floats) -> Floats:
    """Give the Kaplan-Meier curve of censoring, just before each time or the horizon."""
    moments, censored = np.unique(time[event == 0], return_counts=True)
    # An event and a censoring at the same time count as the event first.
    at_risk = len(time) - np.searchsorted(np.sort(time), moments, side="right") + censored
    curve = np.append(1.0, np.cumprod(1 - censored / at_risk))
    return np.asarray(curve[np.searchsorted(moments, np.minimum(time, horizon), side="left")])
