"""How a matrix is scaled, and what a feature that a cohort lacks stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from netsvm.arrays import ratio

MUTATED_GENES = "mutated genes"


@dataclass(frozen=True)
class Scale:
    """By default each feature is standardised, and an absent feature was not measured.

    Attributes
    ----------
    unit_length : bool
        Each sample's row has length 1, and the columns are left as they are. Standardising would
        give a gene that is mutated in one patient as much say as one that is mutated in half.
    counting : dict
        If the features were counted, their ``kind`` and the reader's options. An absent feature
        then has the count 0.
    """

    unit_length: bool = False
    counting: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str | None, table: pd.DataFrame) -> Scale:
        """Give the scale that a config asks for. Counted features have unit length by default."""
        counting = dict(table.attrs.get("counting", {}))
        return cls(bool(counting) if name is None else name == "unit_length", counting)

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
        if not self.unit_length:
            return table
        values = table.to_numpy(dtype=float)
        lengths = np.sqrt(np.nansum(values**2, axis=1))
        scaled = values * ratio(np.ones(len(values)), lengths)[:, None]
        return pd.DataFrame(scaled, table.index, table.columns, copy=False)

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
        if self.unit_length == other.unit_length and are_counted_alike:
            return ""
        return f"it has {other}, and not {self}"

    def __str__(self) -> str:
        keys = {"scale": "unit_length" if self.unit_length else "standardize", **self.counting}
        return ", ".join(f"`{key}: {value}`" for key, value in keys.items() if value is not None)


def known_to_all(tables: Sequence[pd.DataFrame], scales: Sequence[Scale]) -> pd.Index:
    """Give the features whose values every cohort knows. A counted matrix knows those of all."""
    pairs = zip(tables, scales, strict=True)
    measured = [table.columns for table, scale in pairs if not scale.counting]
    if measured:
        return reduce(pd.Index.intersection, measured)
    return reduce(pd.Index.union, (table.columns for table in tables))
