"""The memory and the time that tasks need, for a cluster and for `netsvm check`.

They are upper estimates; the Slurm profile retries a failed job with twice and thrice as much.
"""

import contextlib
import math
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from netsvm.config.models import ModelSpec
from netsvm.learning.sources import allows_primal, prefers_primal
from netsvm.study.store import FileStore
from netsvm.study.task import Task

BASE_MEGABYTES = 700
COPIES = 12
"""Of a dataset, that reading it or its folds may make."""
UNPACKED = 5
"""About how much larger a compressed file is once it is read."""
_PACKED = (".gz", ".bz2", ".xz", ".zip", ".xlsx", ".parquet", ".h5ad")


class Shape(NamedTuple):
    """The size of a dataset."""

    samples: int = 0
    genes: int = 0


def megabytes(task: Task[Any], store: FileStore, shape: Shape) -> int:
    """Give the peak memory of a process that runs the task, once its needs are there."""
    data, blocks = _sizes(task, store)
    return math.ceil(BASE_MEGABYTES + COPIES * data + 3 * blocks + task.megabytes(shape))


def minutes(task: Task[Any], store: FileStore, shape: Shape) -> int:
    """Scale with the inputs, and with the number of times that the task goes through them."""
    data, _ = _sizes(task, store)
    return math.ceil(10 + (data + task.megabytes(shape)) * task.passes / 200)


def training_megabytes(model: ModelSpec, shape: Shape) -> float:
    """Give the memory of the samples × samples matrices, or of the features in their place."""
    features = model.random_features or shape.genes
    solvable = allows_primal(model.sample_kernels()[0], model.losses()) and not model.kernels
    on_features = model.random_features or (solvable and prefers_primal(shape.samples, features))
    width = features if on_features or model.is_sparse else shape.samples
    return (6 + len(model.sources)) * 8 * shape.samples * width / 1e6


def kernel_count(model: ModelSpec) -> int:
    """Count the Gram matrices of one training set."""
    graphs = len(model.graph_kernel.kernels()) if model.graph_kernel else 1
    others = len(model.sample_kernels()) * len(model.l1_ratio or [0])
    resamples = model.select.bootstraps if model.select and model.select.ensemble != "single" else 1
    return graphs * others * resamples * len(model.sources)


def _sizes(task: Task[Any], store: FileStore) -> tuple[float, float]:
    """Give the megabytes of data and of dense blocks that a task reads."""
    data = sum(file.size * (UNPACKED if file.path.suffix in _PACKED else 1) for file in task.inputs)
    blocks = 0
    for need in filter(store.has, task.needs):
        if need.step == "kernel":
            blocks += store.path(need).stat().st_size
        else:
            data += store.path(need).stat().st_size
    return data / 1e6, blocks / 1e6


@cache
def machine_megabytes() -> float:
    """Give the memory of this machine, or that of its container if it has less."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with contextlib.suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="ascii")))
    return total / 1e6
