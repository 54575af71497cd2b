"""Read all inputs as a run would, and find what would stop it, without fitting anything."""

from collections.abc import Iterator
from contextlib import contextmanager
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
from netsvm.io.downloads import fetch
from netsvm.io.names.identifiers import read_identifiers
from netsvm.names import CLINICAL
from netsvm.pipeline.plan import Plan
from netsvm.pipeline.steps import cohort, network
from netsvm.pipeline.steps.align import align
from netsvm.pipeline.steps.gene_sets import analysed_sets
from netsvm.pipeline.steps.headings import heading
from netsvm.pipeline.steps.shared_patients import find_shared

MOST_CATEGORIES = 15


def check(config: Config) -> Iterator[tuple[str, Account]]:
    """Yield each heading and its account, and raise at the first fault."""
    plan = Plan(config)
    nearest = next(path for path in (plan.output, *plan.output.parents) if path.exists())
    if not nearest.is_dir():
        raise NetsvmError(f"output: {nearest} is a file, so it cannot hold the results.")
    files = {source: fetch(source, plan.cache) for source in plan.files(config)}
    identifiers = read_identifiers(files[config.identifiers.path]) if config.identifiers else None
    cohorts, networks = {}, {}
    for name, spec in config.cohorts.items():
        with _about(f"cohort {name}"):
            cohorts[name] = cohort.run(**plan.cohort(name))
        yield heading("cohort", {"cohort": name}), cohorts[name].account
        with _about(f"cohort {name} ({(spec.samples or spec.expression).path})"):
            _check_cohort(config, name, cohorts[name].value.with_outcome())
    for name in config.networks:
        networks[name] = network.run(**plan.network(name))
        yield heading("network", {"network": name}), networks[name].account
    for name, graph in product(cohorts, networks):
        keep_outside, names = (
            config.networks[graph].keep_outside_genes,
            {"cohort": name, "network": graph},
        )
        aligned = align(cohorts[name], networks[graph], identifiers, keep_outside)
        yield heading("align", names), aligned.account
        if name in config.training_cohorts:
            genes, account = aligned.value.expression.columns, Account()
            with _about(f"{name} on {graph}"):
                _check_genes(config, aligned.value.expression)
            if config.gene_sets:
                analysed_sets(config.gene_sets, files, genes, identifiers, account)
                yield heading("gene_sets", names), account
    datasets = {name: part.value for name, part in cohorts.items()}
    yield from _transfers(config, datasets)
    yield heading("shared_patients", {}), find_shared(datasets, identifiers).account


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
    outcomes = data.with_genes(data.expression.columns[:0])
    for train, _ in scheme.outer(outcomes, 1):
        with _about("in a training fold"):
            scheme.split(outcomes.take(train).labelled(), scheme.inner_folds, "inner")
    for kind in FOLDS.keys() & set(config.stability.perturbations if config.stability else []):
        with _about(f"for the {kind} perturbation"):
            assign_folds(outcomes.labelled(), FOLDS[kind], stream(config.seed))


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
