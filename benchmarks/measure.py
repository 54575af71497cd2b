"""Clocks, memory, and running the pipeline."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import yaml
from threadpoolctl import threadpool_limits

T = TypeVar("T")
CORES = len(os.sched_getaffinity(0))


def timed(work: Callable[..., T], *arguments: Any) -> tuple[float, T]:
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def fastest(work: Callable[..., object], *arguments: Any, runs: int = 20) -> float:
    """Give the least of several times, for work so short that other processes disturb it."""
    return min(timed(work, *arguments)[0] for _ in range(runs))


def gigaflops() -> float:
    """Give one core's speed in a large matrix product, which no dense step can exceed."""
    size = 2000
    matrix = np.random.default_rng(0).random((size, size))
    with threadpool_limits(1):
        return 2 * size**3 / fastest(np.matmul, matrix, matrix.copy(), runs=5) / 1e9


def alone(work: Callable[..., T], *arguments: Any) -> tuple[float, float, T]:
    """Run in a fresh process, and give the seconds, the peak gigabytes and the result."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()


def _with_peak(work: Callable[..., T], *arguments: Any) -> tuple[float, float, T]:
    seconds, result = timed(work, *arguments)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, result


def run_pipeline(config: dict[str, Any], output: Path) -> None:
    path = output.with_suffix(".yaml")
    path.write_text(yaml.safe_dump({**config, "output": str(output)}, sort_keys=False))
    command = [sys.executable, "-m", "netsvm", "run", str(path), "--cores", str(CORES)]
    subprocess.run(command, check=True)


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"The answers do not agree: {failure}")
