"""A table of samples as an outcome reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from netsvm.data.missing_codes import are_obvious_codes, refuse_codes
from netsvm.errors import NetsvmError, examples
from netsvm.io.samples.column_values import as_numbers, as_text, column, matches, place
from netsvm.io.samples.follow_up import competing_events, survival_outcome
from netsvm.io.samples.outcome import binary_outcome, class_outcome
from netsvm.logbook import Logbook


@dataclass(frozen=True)
class Sheet:
    """Gives columns as numbers, classes or follow-up, and notes in the logbook how it read them."""

    table: pd.DataFrame
    logbook: Logbook
    refuses_codes: bool = True

    def numbers(self, name: str) -> pd.Series:
        values = as_numbers(column(self.table, name))
        if self.refuses_codes:
            refuse_codes(values.to_frame(), f"the column {values.name!r}")
        return values

    def classes(self, name: str) -> pd.Series:
        self._refuse_coded_class(name)
        return class_outcome(self.table, name, logbook=self.logbook)

    def two_classes(self, name: str, positive: list[Any]) -> tuple[pd.Series, Sequence[str]]:
        self._refuse_coded_class(name)
        return binary_outcome(self.table, name, positive, logbook=self.logbook)

    def follow_up(self, keys: Mapping[str, Any]) -> pd.DataFrame:
        """Give the columns time, event and competing, by the keys of the config's `outcome`."""
        time, event = keys["time"], keys["event"]
        follow_up = survival_outcome(
            self.table,
            time,
            event,
            event_values=self._event_values(keys),
            time_unit=keys.get("time_unit"),
        )
        if self.refuses_codes:
            refuse_codes(follow_up[["time"]], "the follow-up")
        competing = competing_events(self.table, event, follow_up["event"], keys.get("competing"))
        if "event_values" in keys:
            censored = as_text(column(self.table, event))[(follow_up["event"] == 0) & ~competing]
            self.logbook.note(f"In {event}, {examples(censored.unique(), 12)} count as censored.")
        return follow_up.assign(competing=competing.astype(float))

    def _refuse_coded_class(self, name: str) -> None:
        cells = column(self.table, name)
        numbers = pd.to_numeric(as_text(cells), errors="coerce")
        codes = numbers[are_obvious_codes(numbers.to_numpy(dtype=float))]
        if self.refuses_codes and len(codes):
            listed = ", ".join(f"{code:.10g}" for code in codes.unique())
            raise NetsvmError(
                f"{place(cells)} has {listed} for {len(codes):,} sample(s). If that stands for a "
                f"missing value, give the cohort `missing_values: [{listed}]`. If it is a class, "
                "give it `missing_values: []`."
            )

    def _event_values(self, keys: Mapping[str, Any]) -> list[Any] | None:
        """With competing values listed, a column of 0, 1 and 2 has its event at 1."""
        if "event_values" in keys or not isinstance(keys.get("competing"), list):
            return keys.get("event_values")
        return [1] if matches(column(self.table, keys["event"]), 1).any() else None
