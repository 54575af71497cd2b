"""All that a run found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from netsvm.account import Account
from netsvm.config.run import Config, Variant
from netsvm.graph.network import GeneNetwork
from netsvm.report.tables import COLUMNS


def laid_out(name: str, table: pd.DataFrame) -> pd.DataFrame:
    first, _, last = (part.split() for part in COLUMNS[name].partition("..."))
    others = [column for column in table.columns if column not in first + last]
    return table.reindex(columns=first + others + last).reset_index(drop=True)


@dataclass(frozen=True)
class Results:
    """`accounts` is keyed by a heading; `outcomes` has each cohort's labels and their weights."""

    config: Config
    tables: dict[str, pd.DataFrame]
    accounts: dict[str, Account]
    networks: dict[str, GeneNetwork]
    outcomes: dict[str, pd.DataFrame]
    classes: dict[str, list[str]]
    provenance: dict[str, Any]

    @cached_property
    def variants(self) -> dict[str, Variant]:
        return self.config.variants()

    @property
    def metric(self) -> str:
        """The metric that tuning and the verdict rest on."""
        return "auc" if any(self.classes.values()) else "r2"

    def rows(self, table: str, **equal: object) -> pd.DataFrame:
        """Give the rows of a table in which some columns have given values."""
        return where(self.tables.get(table, pd.DataFrame(columns=list(equal))), **equal)


def where(table: pd.DataFrame, **equal: object) -> pd.DataFrame:
    for column, value in equal.items():
        table = table[table[column].isin(value if isinstance(value, list) else [value])]
    return table
