"""All that a run found, as published tables and plain data."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd
from pydantic import BaseModel

from netsvm.config.run import Config, Variant
from netsvm.outcomes.responses import Endpoint
from netsvm.report.parts import Choice, Scope


class NetworkSize(BaseModel):
    genes: int
    edges: int


class Remarks(BaseModel):
    """What reading one input had to say. The report prints it, and never interprets it."""

    notes: list[str]
    warnings: list[str]


class Facts(BaseModel):
    """What the report needs that has no shape of a table.

    Attributes
    ----------
    classes : dict
        Each cohort's class names. Of two, the second is the positive one.
    networks : dict
        Each network's size.
    genes : dict
        The analysed genes, by cohort and then by network.
    unsearched : list
        The pairs of cohorts that were too small to be searched for shared patients.
    inputs : dict
        The remarks on the inputs, under their headings.
    """

    classes: dict[str, list[str]]
    networks: dict[str, NetworkSize]
    genes: dict[str, dict[str, list[str]]]
    unsearched: list[tuple[str, str]]
    inputs: dict[str, Remarks]


@dataclass(frozen=True)
class Results:
    """A run's config, tables, facts and provenance: just what its results folder holds."""

    config: Config
    tables: dict[str, pd.DataFrame]
    facts: Facts
    provenance: dict[str, Any]
    _groups: dict[tuple[str, ...], dict] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def variants(self) -> dict[str, Variant]:
        return self.config.variants()

    @property
    def metric(self) -> str:
        """The metric that tuning and the verdict rest on."""
        return self.config.outcome().metric.name

    def metric_of(self, model: str) -> str:
        """Give the metric that a model's verdicts rest on."""
        return self.variants[model].spec.view_of(self.config.outcome()).metric.name

    def main(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keep the rows of each model's own metric, at the first horizon."""
        rows = rows[rows["metric"] == rows["model"].map(self.metric_of)]
        owner = ["train", "cohort", "network", "model", "baseline"]
        return rows.drop_duplicates([name for name in owner if name in rows])

    @cached_property
    def endpoints(self) -> dict[str, Endpoint]:
        """What each cohort with follow-up records."""
        found = {name: self.config.outcome(name).follow_up for name in self.config.cohorts}
        return {name: endpoint for name, endpoint in found.items() if endpoint}

    @property
    def shown_models(self) -> list[str]:
        """The config's models and their clinical baselines, without the twins."""
        clinical = (variant.clinical for variant in self.variants.values() if variant.clinical)
        return list(dict.fromkeys([*self.config.models, *clinical]))

    def rows(self, table: str, **equal: object) -> pd.DataFrame:
        """Give the rows of a table in which some columns have a value, or one of a list."""
        whole = self.tables[table]
        single = {name: value for name, value in equal.items() if not isinstance(value, list)}
        several = {name: value for name, value in equal.items() if isinstance(value, list)}
        if whole.empty:
            return whole.copy()
        if not single:
            return where(whole, **several)
        # The page asks for every model's rows in turn, so each table is grouped only once.
        grouping = (table, *single)
        if grouping not in self._groups:
            self._groups[grouping] = whole.groupby(list(single), sort=False).indices
        values = tuple(single.values())
        positions = self._groups[grouping].get(values if len(values) > 1 else values[0], [])
        return where(whole.take(positions), **several)

    def is_baseline(self, models: pd.Series) -> pd.Series:
        """Mark the models that netsvm added to those of the config."""
        return ~models.isin(self.config.models)

    @cached_property
    def choices(self) -> list[Choice]:
        """Every final model, once for each class that it has weights for."""
        models = self.tables["models"][["cohort", "network", "model"]]
        return [choice for names in models.to_numpy() for choice in self._choices_of(*names)]

    @property
    def models(self) -> list[Choice]:
        """Every final model once, with no class in its figures' names."""
        distinct = {choice.folder: choice._replace(class_file="") for choice in self.choices}
        return list(distinct.values())

    @property
    def cases(self) -> list[Scope]:
        """Every pair of a cohort, or pool, and a network on which models were trained."""
        distinct = {(choice.cohort, choice.network): choice.case for choice in self.choices}
        return list(distinct.values())

    def members(self, cohort: str) -> list[str]:
        """Give the cohorts of a pool, or just the cohort."""
        return self.config.pools().get(cohort, [cohort])

    def _choices_of(self, cohort: str, network: str, model: str) -> list[Choice]:
        member = self.members(cohort)[0]
        classes = self.facts.classes[member]
        column = self.config.cohorts[member].outcome.column
        files = (
            _class_files(classes)
            if len(classes) > 2
            else {"".join(classes[-1:] or self.config.outcome(member).outputs): ""}
        )
        choices = []
        for label, file in files.items():
            meaning = " = ".join(filter(None, [column, label]))
            if label:
                sides = (f"towards {meaning}", f"away from {meaning}")
            else:
                sides = (f"higher {meaning}", f"lower {meaning}")
            choices.append(Choice(cohort, network, model, label, file, meaning, sides))
        return choices


def where(table: pd.DataFrame, **equal: object) -> pd.DataFrame:
    """Give the rows in which some columns have a value, or one of a list."""
    for column, value in equal.items():
        table = table[table[column].isin(value if isinstance(value, list) else [value])]
    return table


def _class_files(classes: list[str]) -> dict[str, str]:
    """Give each class a name that is safe in a path, and distinct whatever the letter case.

    >>> list(_class_files(["ER+", "Luminal A", "a/b", "A:b"]).values())
    ['ER+', 'Luminal_A', 'a_b.3', 'A_b.4']
    """
    safe = [re.sub(r"[^\w+-]+", "_", label)[:40] for label in classes]
    uses = Counter(name.casefold() for name in safe)
    return {
        label: name if uses[name.casefold()] == 1 else f"{name}.{number}"
        for number, (label, name) in enumerate(zip(classes, safe, strict=True), start=1)
    }
