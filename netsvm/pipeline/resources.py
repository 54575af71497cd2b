"""A job's memory and time on a cluster, from the size of its inputs.

They are upper estimates; the Slurm profile retries a failed job with twice and thrice as much.
"""

import math
from collections.abc import Iterable
from pathlib import Path

from netsvm.config.models import ModelSpec
from netsvm.pipeline.plan import Job

BASE_MEGABYTES = 700
UNPACKED = 5
"""About how much larger a compressed file is once it is read."""
_PACKED = (".gz", ".bz2", ".xz", ".zip", ".xlsx", ".parquet", ".h5ad", ".netsvm")


def megabytes(step: str, inputs: Iterable[str]) -> int:
    """Allow for the copies that folds make of a dataset, and for the dense blocks."""
    copies = sum(_size(path) * (3 if "/kernels/" in path else 12) for path in inputs)
    return math.ceil(BASE_MEGABYTES + copies + (1200 if step == "kernel" else 0))


def minutes(step: str, job: Job, inputs: Iterable[str]) -> int:
    """Scale with the inputs, and with the number of times that the job goes through them."""
    size = sum(_size(path) for path in inputs if "/kernels/" not in path)
    return math.ceil(10 + size * _passes(step, job) / 200)


def _passes(step: str, job: Job) -> float:
    task = job.get("task", {})
    if "model" in task:
        folds = task["scheme"]["folds"] * len(job.get("repeats", [1])) * len(job.get("draws", [1]))
        refits = job["spec"].permutations / 20 if step == "gene_sets" else 0
        return float((folds + refits) * _kernel_count(task["model"]))
    if "spec" in task:
        spec = task["spec"]
        if step == "stability":
            return float(len(job["pairs"]) * len(spec.selectors) * (1 + spec.bootstraps))
        return float(len(job["draws"]) * spec.pairs * 2)
    return 100 if step == "kernel" else 5


def _kernel_count(model: ModelSpec) -> int:
    graphs = len(model.graph_kernel.kernels()) if model.graph_kernel else 1
    others = math.prod(len(grid or [0]) for grid in (model.gamma, model.degree, model.coef0))
    resamples = model.select.bootstraps if model.select and model.select.ensemble != "single" else 1
    return graphs * others * resamples * len(model.sources)


def _size(name: str) -> float:
    """Give megabytes; 0 for a file that a dry run has not made."""
    path = Path(name)
    size = path.stat().st_size / 1e6 if path.exists() else 0.0
    return size * UNPACKED if path.suffix in _PACKED else size
