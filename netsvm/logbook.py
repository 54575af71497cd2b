"""The record of what became of an input, so that nothing is dropped silently."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from netsvm.errors import NetsvmWarning, examples

Kind = Literal["gene", "probe", "sample"]


class Change(NamedTuple):
    """One name that was left out (``new_name`` is empty) or renamed."""

    kind: Kind
    name: str
    new_name: str
    reason: str


@dataclass
class Logbook:
    """Sentences for `netsvm check` and the report, and the full list of names behind them."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def leave_out(self, kind: Kind, names: Iterable[str], reason: str) -> None:
        """Record names that the analysis goes on without."""
        lost = list(names)
        if lost:
            self.changes += [Change(kind, name, "", reason) for name in lost]
            self.note(f"{_count(len(lost), kind)} left out: {reason} ({examples(lost, 3)}).")

    def rename(self, kind: Kind, new_names: Mapping[str, str], reason: str) -> None:
        """Record names that were replaced."""
        if new_names:
            self.changes += [Change(kind, old, new, reason) for old, new in new_names.items()]
            shown = examples((f"{old} → {new}" for old, new in new_names.items()), 3)
            self.note(f"{_count(len(new_names), kind)} renamed: {reason} ({shown}).")

    def issue_warnings(self, stacklevel: int) -> None:
        """Pass the warnings to Python's own, for callers who have no report to read."""
        for text in self.warnings:
            warnings.warn(text, NetsvmWarning, stacklevel=stacklevel + 1)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
