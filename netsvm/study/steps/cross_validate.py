"""Run a model's nested cross-validation, on the real network and on the draws of a control."""

from functools import partial

import pandas as pd

from netsvm.evaluation import nested
from netsvm.study.cores import ONE_CORE, Cores
from netsvm.study.plan import ModelSettings
from netsvm.study.steps.kernel import Kernel
from netsvm.study.steps.model_setup import grid_of, model_data
from netsvm.study.steps.outputs import Cohort, StepOutput

DRAWS_AT_ONCE = 4
"""Draws that run together share each fold's scaling and splits. More would need more memory."""


def cross_validate(
    model: ModelSettings,
    repeats: list[int],
    cohort: Cohort,
    kernel: Kernel,
    cores: Cores = ONE_CORE,
) -> StepOutput:
    grid = grid_of(model, kernel)
    run = partial(nested.cross_validate, grid, model_data(model, cohort, kernel), model.scheme)
    tables = nested.concatenate(cores.map(run, cores.batches(repeats, 1)))
    return StepOutput(names=cohort.names | {"model": model.name}, tables=tables)


def control(
    model: ModelSettings,
    repeats: list[int],
    kind: str,
    draws: list[int],
    cohort: Cohort,
    kernel: Kernel,
    cores: Cores = ONE_CORE,
) -> StepOutput:
    """Repeat the whole cross-validation, on the same folds, for each draw."""
    grid = grid_of(model, kernel)
    data = model_data(model, cohort, kernel)
    run = partial(nested.control_means, grid, data, model.scheme, repeats, kind)
    means = pd.concat(cores.map(run, cores.batches(draws, DRAWS_AT_ONCE)))
    return StepOutput(names=cohort.names | {"model": model.name}, tables={"control_draws": means})
