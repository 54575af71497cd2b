"""The pieces that the page is made of."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd


class View(NamedTuple):
    """One choice in the page's menu: a model, and with several classes one of them.

    `meaning` words the class for a reader, to whom a bare "1" says nothing.
    """

    cohort: str
    network: str
    model: str
    label: str
    number: int | None
    meaning: str

    @property
    def case(self) -> dict[str, str]:
        return {"cohort": self.cohort, "network": self.network}

    @property
    def of_model(self) -> dict[str, str]:
        return {**self.case, "model": self.model}

    @property
    def of_class(self) -> dict[str, str]:
        return {**self.of_model, "class": self.label}

    def file(self, kind: str) -> str:
        """Name a figure of this class. Its number stands for it, as any text may name a class."""
        name = kind if self.number is None else f"{kind}.class{self.number}"
        return f"{self.cohort}/{self.network}/{self.model}/{name}"


class Picture(NamedTuple):
    """A figure's numbers, and its path under figures/, without the suffix."""

    file: str
    numbers: pd.DataFrame
    title: str = ""


@dataclass(frozen=True)
class Block:
    """A heading, how to read it, and pictures or a table of text.

    It is shown for the views that agree with `scope`.
    """

    title: str
    text: str
    scope: dict[str, str] = field(default_factory=dict)
    pictures: list[Picture] = field(default_factory=list)
    table: pd.DataFrame | None = None
    warnings: list[str] = field(default_factory=list)


def number(value: Any, form: str = ".2f") -> str:
    """Format a figure, or give a dash for a missing one."""
    return "–" if pd.isna(value) else format(value, form)


def interval(*ends: Any, form: str = ".2f") -> str:
    """Format an estimate with its low and high ends."""
    estimate, low, high = ends
    if pd.isna(estimate):
        return "–"
    bounds = f"({low:{form}} to {high:{form}})".replace(" ", "\N{NO-BREAK SPACE}")
    return f"{estimate:{form}} {bounds}"


def p_value(value: Any) -> str:
    return "< 0.001" if value < 0.001 else number(value, ".3f")
