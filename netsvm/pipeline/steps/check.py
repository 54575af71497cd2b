"""Find what would stop a run or spoil it, before anything is fitted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

import pandas as pd

from netsvm.account import Account
from netsvm.arrays import stream
from netsvm.config.run import Config
from netsvm.data.cautions import compare_cohorts
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import covariate_columns
from netsvm.errors import NetsvmError, examples
from netsvm.evaluation.splits import Scheme, assign_folds
from netsvm.evaluation.stability import FOLDS
from netsvm.names import CLINICAL
from netsvm.pipeline.resources import Shape
from netsvm.pipeline.steps.cohort import Cohort, ReadCohort
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import Result, Task

MOST_CATEGORIES = 15


@dataclass(frozen=True)
class Findings:
    """The accounts of all the inputs, by heading, and the size of each cohort on each network."""

    accounts: dict[str, Account]
    shapes: dict[tuple[str, str], Shape]

    def shape(self, task: Task[object]) -> Shape:
        case = (task.names.get("cohort", ""), task.names.get("network", ""))
        return self.shapes.get(case, Shape())

    @property
    def warnings(self) -> list[str]:
        return [f"{key}: {text}" for key, part in self.accounts.items() for text in part.warnings]


class Check(Task[Findings]):
    """No analysis starts before this task has passed, however the run was started."""

    config: Config
    cohorts: dict[str, ReadCohort]
    datasets: dict[tuple[str, str], Task[Cohort]]
    prepared: list[Task[Result]]

    def run(self, store: Store) -> Findings:
        config = self.config
        cohorts = {name: _outcomes(store.peek(task)) for name, task in self.cohorts.items()}
        for name, spec in config.cohorts.items():
            with _about(f"cohort {name} ({(spec.samples or spec.expression).path})"):
                _check_cohort(config, name, cohorts[name].with_outcome())
        shapes = {}
        for (name, network), task in self.datasets.items():
            expression = store.peek(task).data.with_outcome().expression
            shapes[name, network] = Shape(*expression.shape)
            if name in config.training_cohorts:
                with _about(f"{name} on {network}"):
                    _check_genes(config, expression)
        accounts = {task.title: store.peek(task).account for task in self.prepared}
        accounts |= _transfers(config, cohorts)
        return Findings(accounts, shapes)


def _outcomes(cohort: Cohort) -> Dataset:
    """Drop the genes, so that the cohorts are never all in memory."""
    return cohort.data.with_genes(cohort.data.expression.columns[:0])


def _transfers(config: Config, cohorts: dict[str, Dataset]) -> Iterator[tuple[str, Account]]:
    for train, test in product(config.training_cohorts, cohorts):
        if train != test:
            doubts = [
                text
                for spec in config.models.values()
                for text in compare_cohorts(
                    cohorts[train], cohorts[test], spec.covariates, spec.categorical
                )
            ]
            yield f"{test}, for models of {train}", Account(warnings=list(dict.fromkeys(doubts)))


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except NetsvmError as error:
        raise NetsvmError(f"{subject}: {error}") from None


def _check_cohort(config: Config, name: str, data: Dataset) -> None:
    spec, validation = config.cohorts[name], config.validation
    _check_covariates(data, spec.adjust_for, [])
    if spec.role == "test":
        return
    if data.samples["label"].nunique() < 2:
        raise NetsvmError(
            "the outcome has one class or value only. Check the outcome, the filter, and that "
            "any horizon is in the unit of the time column."
        )
    for model in config.models.values():
        _check_covariates(data, model.covariates, model.categorical)
    if validation.leave_one_batch_out and data.samples["batch"].nunique() < 2:
        raise NetsvmError("leave_one_batch_out needs two batches, and there is one.")
    scheme = Scheme(
        config.seed, validation.folds, validation.inner_folds, validation.leave_one_batch_out
    )
    for train, _ in scheme.outer(data, 1):
        with _about("in a training fold"):
            scheme.split(data.take(train).labelled(), scheme.inner_folds, "inner")
    for kind in FOLDS.keys() & set(config.stability.perturbations if config.stability else []):
        with _about(f"for the {kind} perturbation"):
            assign_folds(data.labelled(), FOLDS[kind], stream(config.seed))


def _check_covariates(data: Dataset, names: list[str], categorical: list[str]) -> None:
    for name in names:
        values = covariate_columns(data.tables[CLINICAL], [name])[name].dropna()
        text = values[pd.to_numeric(values, errors="coerce").isna()]
        if values.empty:
            raise NetsvmError(f"the covariate {name} has no values.")
        stray, free = 0 < len(text) < len(values) / 2, text.nunique() > MOST_CATEGORIES
        if (stray or free) and name not in categorical:
            raise NetsvmError(
                f"the covariate {name} seems to be a number, but has {examples(text.unique(), 3)}. "
                "Mend those cells, or list it under the model's categorical."
            )


def _check_genes(config: Config, expression: pd.DataFrame) -> None:
    sizes = [model.select.size for model in config.models.values() if model.select]
    size = max(sizes + (config.stability.size if config.stability else []), default=0)
    if size >= expression.shape[1]:
        raise NetsvmError(
            f"a signature of {size} genes needs more than {expression.shape[1]} genes."
        )
    if any(model.kernel == "min" for model in config.models.values()) and (expression < 0).any(
        axis=None
    ):
        raise NetsvmError(
            "the min kernel needs non-negative values, and the expression has others."
        )
