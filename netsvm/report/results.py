"""All that a run found, as published tables and plain data."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from netsvm.config.run import Config, Variant
from netsvm.data.scale import Scale
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.metrics import C_INDEX, METRICS, PARTIAL_LIKELIHOOD, PLAIN_NAMES, Metric
from netsvm.outcomes.responses import Endpoint
from netsvm.report.parts import Choice, Scope
from netsvm.report.wording import metric_title, spoken, when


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
    scales : dict
        How each matrix was counted and scaled, by cohort and then by matrix.
    gaps : dict
        The number of missing values in each cohort's matrices.
    earlier_rules : bool
        Whether a release before 0.4.0 tuned the models, listed the genes and tested the sets.
    within_batches : list
        The cohorts whose batches go with the outcome, and whose curves and rates allow for that.
    """

    classes: dict[str, list[str]]
    networks: dict[str, NetworkSize]
    genes: dict[str, dict[str, list[str]]]
    unsearched: list[tuple[str, str]]
    inputs: dict[str, Remarks]
    scales: dict[str, dict[str, Scale]] = {}
    gaps: dict[str, int] = {}
    earlier_rules: bool = False
    within_batches: list[str]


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

    def outcome(self, cohort: str) -> Outcome:
        """Give a cohort's outcome, in words for a reader. A pool goes by its first cohort's."""
        spec = self.config.cohorts[self.members(cohort)[0]].outcome
        outcome: Any = spec.declared
        if endpoint := outcome.follow_up:
            return replace(outcome, endpoint=spoken(endpoint, spec.given))
        return outcome

    def view(self, model: str) -> Outcome:
        """Give the outcome as a model learns it: follow-up may be cut into classes."""
        return self.variants[model].spec.view_of(self.config.outcome())

    def metric_of(self, model: str) -> str:
        """Give the metric that a model's verdicts rest on."""
        return self.view(model).metric.name

    @property
    def metric(self) -> str:
        """The metric by which all the models can be set side by side."""
        metrics = {self.metric_of(model) for model in self.variants}
        # Only on follow-up do the models differ, and there each has a C-index.
        return metrics.pop() if len(metrics) == 1 else C_INDEX.name

    def main(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keep the rows of each model's own metric, and of its cohort's first horizon."""
        metrics = {model: self.metric_of(model) for model in self.variants}
        return self.at_first_horizon(rows[rows["metric"] == rows["model"].map(metrics)])

    def at_first_horizon(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Drop the rows of any later horizons."""
        if "horizon" not in rows:
            return rows
        endpoints = {cohort: self.outcome(cohort).follow_up for cohort in rows["cohort"].unique()}
        first = {name: end.horizons[0] for name, end in endpoints.items() if end and end.horizons}
        horizon = rows["horizon"].astype(float)
        # A table that was read from its file has only ten digits.
        is_first = np.isclose(horizon, rows["cohort"].map(first).astype(float))
        return rows[horizon.isna() | is_first]

    def measure(self, metric: str, horizon: float, cohort: str) -> str:
        """Name a metric for a reader, as in "AUC at 5 years"."""
        endpoint = self.outcome(cohort).follow_up
        if endpoint is None or pd.isna(horizon):
            return metric_title(metric)
        return f"{metric_title(metric)} at {when(horizon, endpoint)}"

    def measures(self, rows: pd.DataFrame) -> pd.Series:
        """Name each row's metric. A summary over cohorts has the first one's horizon."""
        cohorts = rows["cohort"].where(
            rows["cohort"].isin(self.config.cohorts), self.config.training_cohorts[0]
        )
        keys = zip(rows["metric"], rows["horizon"], cohorts, strict=True)
        return pd.Series([self.measure(*key) for key in keys], rows.index, dtype=object)

    def patients(self, cohort: str) -> pd.DataFrame:
        """Give a row for each patient and outcome, since an event befalls no single sample."""
        samples = self.rows("samples", cohort=cohort)
        return samples.drop_duplicates(["patient", "label", "time", "event"])

    @cached_property
    def has_repeats(self) -> bool:
        """Whether any patient has several samples."""
        return bool(self.tables["samples"].duplicated(["cohort", "patient"]).any())

    @cached_property
    def ranked_by(self) -> str:
        """The column that the genes' ranks follow. Folders of formats 1 and 2 have no loading."""
        return "loading" if self.tables["gene_weights"]["loading"].notna().any() else "score"

    @property
    def set_measure(self) -> str:
        """The column that says how closely a model follows a gene set."""
        return "mean_loading" if self.ranked_by == "loading" else "z"

    def tuning_rule(self, model: str) -> tuple[Metric, str]:
        """Give the metric that a model was tuned for, and in words which setting was taken."""
        view = self.view(model)
        if self.facts.earlier_rules and view.tuning_metric is not PARTIAL_LIKELIHOOD:
            return view.metric, "the most regularised model within one standard error of the best"
        return self.variants[model].spec.loss.tuning_metric(view), "the best"

    @cached_property
    def best_model(self) -> str:
        """The config's model with the highest cross-validated figure, averaged over the cohorts."""
        rows = self.rows("performance", metric=self.metric, model=list(self.config.models))
        means = self.at_first_horizon(rows).groupby("model", sort=False)["estimate"].mean()
        return str((METRICS[self.metric].direction * means).fillna(-np.inf).idxmax())

    @cached_property
    def first_choice(self) -> Choice:
        """What the menu opens on."""
        return next(choice for choice in self.choices if choice.model == self.best_model)

    @cached_property
    def endpoints(self) -> dict[str, Endpoint]:
        """What each cohort with follow-up records."""
        found = {name: self.outcome(name).follow_up for name in self.config.cohorts}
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

    def has_telling_batches(self, cohort: str) -> bool:
        """Folders of earlier formats show it only by their metrics."""
        rows = self.rows("performance", cohort=cohort, metric=list(PLAIN_NAMES))
        return cohort in self.facts.within_batches or not rows.empty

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
        outcome = replace(self.outcome(cohort), classes=tuple(self.facts.classes[member]))
        column = self.config.cohorts[member].outcome.column
        labels = outcome.outputs
        files = _class_files(labels) if len(labels) > 1 else {labels[0]: ""}
        return [
            Choice(cohort, network, model, label, file, *_wording(outcome, column, label))
            for label, file in files.items()
        ]


def where(table: pd.DataFrame, **equal: object) -> pd.DataFrame:
    """Give the rows in which some columns have a value, or one of a list."""
    for column, value in equal.items():
        table = table[table[column].isin(value if isinstance(value, list) else [value])]
    return table


def _wording(outcome: Outcome, column: str | None, label: str) -> tuple[str, tuple[str, str]]:
    """Give a choice's `meaning` and `sides`."""
    if endpoint := outcome.follow_up:
        by = f" by {when(endpoint.horizons[0], endpoint)}" if endpoint.horizons else ""
        return endpoint.name + by, ("towards a higher risk", "towards a lower risk")
    meaning = " = ".join(filter(None, [column, label])) or "outcome"
    if label:
        return meaning, (f"towards {meaning}", f"away from {meaning}")
    return meaning, (f"towards a higher {meaning}", f"towards a lower {meaning}")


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
