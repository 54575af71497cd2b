"""Find what would stop a run or spoil it, before anything is fitted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import product

import pandas as pd

from netsvm.config.run import Config
from netsvm.config.stability import Stability
from netsvm.data.cautions import compare_cohorts
from netsvm.data.dataset import Dataset
from netsvm.data.endpoints import endpoint_warnings
from netsvm.data.preprocessing import covariate_columns
from netsvm.errors import NetsvmError, examples
from netsvm.evaluation.splits import Scheme
from netsvm.evaluation.subsets import check_subsets
from netsvm.io.text.limits import refuse_huge
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL
from netsvm.study.costs import Cost, model_costs
from netsvm.study.engine.resources import Shape, machine_megabytes
from netsvm.study.steps.cohort import Cohort, ReadCohort
from netsvm.study.steps.gene_list import KeepListedGenes
from netsvm.study.store import Store
from netsvm.study.task import Result, Task

MOST_CATEGORIES = 15


@dataclass(frozen=True)
class Findings:
    """The logbooks of all the inputs, by heading, and the size of each cohort on each network."""

    logbooks: dict[str, Logbook]
    shapes: dict[tuple[str, str], Shape]
    costs: list[Cost]

    def shape(self, task: Task[object]) -> Shape:
        case = (task.names.get("cohort", ""), task.names.get("network", ""))
        return self.shapes.get(case, Shape())

    def require_memory(self) -> None:
        """Refuse, where the models would be fitted on this machine, one that it cannot hold."""
        for cost in self.costs:
            if cost.megabytes > machine_megabytes():
                gigabytes = machine_megabytes() / 1000
                raise NetsvmError(f"this machine has {gigabytes:.1f} GB of memory. {cost.text}")

    @property
    def warnings(self) -> list[str]:
        return [f"{key}: {text}" for key, part in self.logbooks.items() for text in part.warnings]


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
        genes: dict[str, dict[str, pd.Index]] = {name: {} for name in config.training_cohorts}
        for (name, network), task in self.datasets.items():
            data = store.peek(task).data.with_outcome()
            expression = data.expression
            shapes[name, network] = Shape(*expression.shape)
            if name in config.training_cohorts:
                genes[name][network] = expression.columns
                with _about(f"{name} on {network}"):
                    _check_genes(config, expression)
            elif name in config.pools():
                with _about(f"{name} on {network}"):
                    _check_splits(config, data, by_batch=True, repeats=0)
        for listed in self.prepared:
            if isinstance(listed, KeepListedGenes):
                same = [model for model in config.models.values() if model.genes == listed.genes]
                with _about(listed.title):
                    sizes = [model.select.size for model in same if model.select]
                    _check_size(sizes, store.peek(listed).data.expression)
        logbooks = {task.title: store.peek(task).logbook for task in self.prepared}
        logbooks |= _transfers(config, cohorts)
        logbooks["Models"] = Logbook(warnings=config.cautions())
        logbooks["Follow-up of the cohorts"] = Logbook(warnings=endpoint_warnings(cohorts))
        if "networks" not in config.common_genes:
            logbooks |= {f"{name}, across networks": _coverage(genes[name]) for name in genes}
        costs = model_costs(config, shapes)
        logbooks["Memory and time"] = Logbook(warnings=[cost.text for cost in costs])
        return Findings(logbooks, shapes, costs)


def _coverage(genes: dict[str, pd.Index]) -> Logbook:
    """Warn if a difference between networks could come from their genes, and not their edges."""
    logbook = Logbook()
    common = reduce(pd.Index.intersection, genes.values())
    if any(len(own) > len(common) for own in genes.values()):
        counts = ", ".join(f"{len(own):,} on {network}" for network, own in genes.items())
        logbook.warn(
            f"The networks cover different genes: {counts}, and {len(common):,} on all. To compare "
            "the networks on the same genes, set `common_genes: networks`."
        )
    return logbook


def _outcomes(cohort: Cohort) -> Dataset:
    """Drop the genes, so that the cohorts are never all in memory."""
    return cohort.data.with_genes(cohort.data.expression.columns[:0])


def _transfers(config: Config, cohorts: dict[str, Dataset]) -> Iterator[tuple[str, Logbook]]:
    for train, test in product(config.training_cohorts, cohorts):
        if train != test:
            doubts = [
                text
                for spec in config.models.values()
                for text in compare_cohorts(
                    cohorts[train], cohorts[test], spec.covariates, spec.categorical
                )
            ]
            yield f"{test}, for models of {train}", Logbook(warnings=list(dict.fromkeys(doubts)))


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
    if validation.leave_one_batch_out and data.samples["batch"].nunique() < 2:
        raise NetsvmError("leave_one_batch_out needs two batches, and there is one.")
    for model in config.models.values():
        _check_covariates(data, model.covariates, model.categorical)
    _check_splits(config, data, validation.leave_one_batch_out, validation.repeat_count)
    if config.stability:
        _check_stability(config.stability, data, config.seed)


def _check_stability(spec: Stability, data: Dataset, seed: int) -> None:
    viewed = data.viewed_as(spec.view_of(data.outcome))
    for perturbation in spec.perturbations:
        with _about(f"for the {perturbation} perturbation"):
            check_subsets(viewed, spec.views_of(data.outcome), perturbation, seed)


def _check_splits(config: Config, data: Dataset, by_batch: bool, repeats: int) -> None:
    """Make every split that the models will, under each view of the outcome that one learns."""
    validation = config.validation
    scheme = Scheme(config.seed, validation.folds, validation.inner_folds, by_batch)
    views = dict.fromkeys(model.view_of(data.outcome) for model in config.models.values())
    for view in views:
        viewed = data.without_tables().viewed_as(view)
        if missing := view.what_is_missing(viewed.labelled().samples):
            raise NetsvmError(
                f"the outcome has {missing}: one class or value only cannot be learned. Check the "
                "outcome, the filter, and that any horizon is in the unit of the time column."
            )
        for repeat in range(1, repeats + 1):
            for fold, (train, _) in enumerate(scheme.outer(viewed, repeat), start=1):
                with _about("in a training fold"):
                    labelled = viewed.take(train).labelled()
                    scheme.split(labelled, scheme.inner_folds, "inner", repeat, fold)
        scheme.split(viewed.labelled(), scheme.folds, "calibration", "final")


def _check_covariates(data: Dataset, names: list[str], categorical: list[str]) -> None:
    for name in names:
        values = covariate_columns(data.tables[CLINICAL], [name])[name].dropna()
        numbers = pd.to_numeric(values, errors="coerce")
        refuse_huge(numbers.astype(float).to_frame(), "a covariate")
        text = values[numbers.isna()]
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
    _check_size(sizes + (config.stability.size if config.stability else []), expression)
    for model in config.models.values():
        if model.sample_kernel.on_raw_values and (expression < 0).any(axis=None):
            raise NetsvmError(
                f"the {model.kernel} kernel needs non-negative values; the expression has others."
            )


def _check_size(sizes: list[int], expression: pd.DataFrame) -> None:
    size = max(sizes, default=0)
    if size >= expression.shape[1]:
        raise NetsvmError(
            f"a signature of {size} genes needs more than {expression.shape[1]} genes."
        )
