"""Estimates of the memory that a model needs, made before anything is fitted."""

import contextlib
import os
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from netsvm.config.models import ModelSpec
from netsvm.config.run import Config
from netsvm.learning.sources import allows_primal, prefers_primal

BASE_MEGABYTES = 700
WORTH_A_WARNING_MEGABYTES = 2000


class Shape(NamedTuple):
    """The size of a dataset."""

    samples: int = 0
    genes: int = 0


class Cost(NamedTuple):
    """The peak memory of one model's training, and the sentence that says so."""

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
        text = (
            f"The model {name} on the {shape.samples:,} samples of {cohort} needs about "
            f"{megabytes / 1000:.1f} GB for each core at work. {_remedy(model)}"
        )
        costs.append(Cost(megabytes, text))
    return costs


def training_megabytes(model: ModelSpec, shape: Shape) -> float:
    """Give the memory of the samples × samples matrices, or of the features in their place."""
    features = model.random_features or shape.genes
    solvable = allows_primal(model.sample_kernels()[0], model.losses()) and not model.kernels
    on_features = model.random_features or (solvable and prefers_primal(shape.samples, features))
    width = features if on_features or not model.learner.uses_gram else shape.samples
    return (6 + len(model.sources)) * 8 * shape.samples * width / 1e6


def kernel_count(model: ModelSpec) -> int:
    """Count the Gram matrices of one training set."""
    graphs = len(model.graph_kernel.kernels()) if model.graph_kernel else 1
    others = len(model.sample_kernels()) * len(model.learner.grid())
    resamples = model.select.bootstraps if model.select and model.select.ensemble != "single" else 1
    return graphs * others * resamples * len(model.sources)


@cache
def machine_megabytes() -> float:
    """Give the memory of this machine, or that of its container if it has less."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with contextlib.suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="ascii")))
    return total / 1e6


def _remedy(model: ModelSpec) -> str:
    if model.random_features:
        return "Fewer random_features need less."
    if model.sample_kernel.has_random_features:
        return "`random_features: 1000` approximates the kernel in far less."
    return "Fewer samples or genes need less, and so does `kernel: rbf` with `random_features`."
