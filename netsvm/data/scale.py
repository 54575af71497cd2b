"""How a matrix is scaled, and what a feature that a cohort lacks stands for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netsvm.arrays import ratio

MUTATED_GENES = "mutated genes"


class Scaling(NamedTuple):
    """One way to make a matrix's values comparable.

    Attributes
    ----------
    rows : function
        What is done to each sample, on its own.
    by_feature : bool
        Whether each feature is then standardised. Only so can a cohort be moved to another's scale.
    done_to_rows : str
        `rows` for a reader, after "each sample's values are".
    """

    rows: Callable[[pd.DataFrame], pd.DataFrame]
    by_feature: bool
    done_to_rows: str = ""


def _unit_length(table: pd.DataFrame) -> pd.DataFrame:
    values = table.to_numpy(dtype=float)
    lengths = np.sqrt(np.nansum(values**2, axis=1))
    scaled = values * ratio(np.ones(len(values)), lengths)[:, None]
    return pd.DataFrame(scaled, table.index, table.columns, copy=False)


SCALINGS = {
    "standardize": Scaling(lambda table: table, by_feature=True),
    # Standardising would give a gene that is mutated in one patient as much say as one in half.
    "unit_length": Scaling(_unit_length, False, "scaled to unit length, and not standardised"),
}


@dataclass(frozen=True)
class Scale:
    """By default each feature is standardised, and an absent feature was not measured.

    Attributes
    ----------
    name : str
        A key of `SCALINGS`.
    counting : dict
        If the features were counted, their ``kind`` and the reader's options. An absent feature
        then has the count 0.
    pooled : bool
        Whether the values are several cohorts' z-scores. A gene that few of them have keeps the
        spread that it has there, or its zeros in the others would magnify it.
    """

    name: str = "standardize"
    counting: dict[str, Any] = field(default_factory=dict)
    pooled: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, name: str | None, table: pd.DataFrame, counting: dict[str, Any]) -> Scale:
        """Give the scale that a config names. Counts and rare 0/1 values default to unit length."""
        usual = "unit_length" if counting or _is_like_mutations(table.to_numpy()) else cls.name
        return cls(name or usual, counting)

    @property
    def scaling(self) -> Scaling:
        return SCALINGS[self.name]

    @classmethod
    def shared(cls, scales: Sequence[Scale]) -> Scale:
        """Give the scale of a pool, whose absent features are zeros only if they are so in all."""
        return next((scale for scale in scales if not scale.counting), scales[0])

    @property
    def names_genes(self) -> bool:
        """Whether the features may go by other names, as genes do and k-mers do not."""
        return self.counting.get("kind", MUTATED_GENES) == MUTATED_GENES

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Scale the samples. This needs all their features, so it comes before any are dropped."""
        return self.scaling.rows(table)

    def select(self, table: pd.DataFrame, features: Sequence[str] | pd.Index) -> pd.DataFrame:
        """Give these features, with 0 or NaN for those that the table lacks."""
        if table.columns.tolist() == list(features):
            return table
        return table.reindex(columns=features, fill_value=0.0 if self.counting else np.nan)

    def why_incompatible(self, other: Scale) -> str:
        """Say why a model of values on this scale cannot take values on the other."""
        are_counted_alike = self.counting == other.counting or not (
            self.counting and other.counting
        )
        if self.name == other.name and are_counted_alike:
            return ""
        return f"it has {other}, and not {self}"

    def __str__(self) -> str:
        keys = {"scale": self.name, **self.counting}
        return ", ".join(f"`{key}: {value}`" for key, value in keys.items() if value is not None)


def _is_like_mutations(values: np.ndarray) -> bool:
    ones = np.count_nonzero(values == 1)
    is_binary = ones + np.count_nonzero(values == 0) == values.size
    return bool(is_binary and 0 < ones < 0.1 * values.size)


def known_to_all(tables: Sequence[pd.DataFrame], scales: Sequence[Scale]) -> pd.Index:
    """Give the features whose values every cohort knows. A counted matrix knows those of all."""
    pairs = zip(tables, scales, strict=True)
    measured = [table.columns for table, scale in pairs if not scale.counting]
    if measured:
        return reduce(pd.Index.intersection, measured)
    return reduce(pd.Index.union, (table.columns for table in tables))
