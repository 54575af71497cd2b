"""A table of samples as an outcome reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from netsvm.errors import examples
from netsvm.io.samples.column_values import as_numbers, as_text, column
from netsvm.io.samples.outcome import binary_outcome, class_outcome, survival_outcome
from netsvm.logbook import Logbook


@dataclass(frozen=True)
class Sheet:
    """Gives columns as numbers, classes or follow-up, and notes in the logbook how it read them."""

    table: pd.DataFrame
    logbook: Logbook

    def numbers(self, name: str) -> pd.Series:
        return as_numbers(column(self.table, name))

    def classes(self, name: str) -> pd.Series:
        return class_outcome(self.table, name, logbook=self.logbook)

    def two_classes(self, name: str, positive: list[Any]) -> tuple[pd.Series, Sequence[str]]:
        return binary_outcome(self.table, name, positive, logbook=self.logbook)

    def follow_up(
        self, time: str | list[str], event: str, event_values: list[Any] | None
    ) -> pd.DataFrame:
        follow_up = survival_outcome(self.table, time, event, event_values=event_values)
        if event_values:
            censored = as_text(column(self.table, event))[follow_up["event"] == 0].unique()
            self.logbook.note(f"In {event}, {examples(censored, 12)} count as censored.")
        return follow_up
