"""Warning of a model that is too large for the machine, before anything is fitted."""

from itertools import product
from typing import NamedTuple

from netsvm.config.models import ModelSpec
from netsvm.config.run import Config
from netsvm.study.engine.resources import BASE_MEGABYTES, Shape, kernel_count, training_megabytes

WORTH_A_WARNING_MEGABYTES = 2000
SECONDS_PER_MEGABYTE = 0.0005
"""Of one fit, for each megabyte of its matrices."""


class Cost(NamedTuple):
    """The peak memory of one model's task, and the sentence that says so."""

    megabytes: float
    text: str


def model_costs(config: Config, shapes: dict[tuple[str, str], Shape]) -> list[Cost]:
    """Estimate the models whose samples × samples matrices are large, on each cohort and pool."""
    costs = []
    cohorts = [*config.training_cohorts, *config.pools()]
    for cohort, name in product(cohorts, config.models):
        model = config.variants()[name].spec
        shape = max(shape for case, shape in shapes.items() if case[0] == cohort)
        matrices = training_megabytes(model, shape)
        megabytes = BASE_MEGABYTES + matrices
        if megabytes < WORTH_A_WARNING_MEGABYTES:
            continue
        seconds = matrices * SECONDS_PER_MEGABYTE * _fits(config, model, cohort)
        text = (
            f"The model {name} on the {shape.samples:,} samples of {cohort} needs about "
            f"{megabytes / 1000:.1f} GB for each core at work, and roughly {_duration(seconds)} "
            f"of one core in all. {_remedy(model)}"
        )
        costs.append(Cost(megabytes, text))
    return costs


def _fits(config: Config, model: ModelSpec, cohort: str) -> int:
    validation = config.validation
    trainings = 1
    if cohort in config.cohorts:
        draws = config.controls.draws()
        # A network model is cross-validated again as its twin, and on each null network.
        runs = 2 + draws["shuffled"] + draws["rewired"] if model.graph_kernel else 1
        trainings += runs * validation.repeat_count * validation.folds
    return trainings * kernel_count(model) * (validation.inner_folds * len(model.losses()) + 1)


def _duration(seconds: float) -> str:
    """Round to what an estimate can tell.

    >>> _duration(30), _duration(1000), _duration(50_000)
    ('1 min', '17 min', '14 h')
    """
    return f"{max(seconds / 60, 1):.0f} min" if seconds < 7200 else f"{seconds / 3600:,.0f} h"


def _remedy(model: ModelSpec) -> str:
    if model.random_features:
        return "Fewer random_features need less."
    if model.sample_kernel.has_random_features:
        return "`random_features: 1000` approximates the kernel in far less."
    return "Fewer samples or genes need less, and so does `kernel: rbf` with `random_features`."
