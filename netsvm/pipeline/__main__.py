"""Runs one step: ``python -m netsvm.pipeline STEP``, with its job as JSON on standard input."""

import argparse
import json
import logging
import os
import resource
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from netsvm.errors import NetsvmError
from netsvm.pipeline.guard import Guard

BLAS_THREADS = ("OMP", "OPENBLAS", "MKL", "BLIS")


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a job without a traceback.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--label", required=True)
    parser.add_argument("--threads", required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--results", type=Path, required=True)
    options = parser.parse_args()
    _limit_threads(options.threads)
    _start_log(options.log, options.label)
    started = time.monotonic()
    try:
        _run(options.step, options.output)
    except Exception as error:
        users = isinstance(error, NetsvmError)
        cause = f"{options.label}: {error if users else traceback.format_exc()}"
        Guard(options.results).record(cause, users)
        logging.getLogger("netsvm").error("failed: %s", cause.removeprefix(f"{options.label}: "))
        return 2 if users else 1
    seconds = time.monotonic() - started
    logging.getLogger("netsvm").info("done in %.0f s, %.0f MB", seconds, _peak_megabytes())
    return 0


def _peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _limit_threads(threads: str) -> None:
    """Give the granted threads to the sparse solvers, whose results do not depend on their number.

    BLAS rounds differently on more threads, so it always gets one. Both are read at import.
    """
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in BLAS_THREADS})
    os.environ.update(VECLIB_MAXIMUM_THREADS="1", NUMBA_NUM_THREADS=threads)


def _start_log(path: Path, label: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(
        format="%(asctime)s {}: %(message)s".format(label.replace("%", "%%")),
        datefmt="%H:%M:%S",
        handlers=[logging.FileHandler(path, "w", encoding="utf-8"), logging.StreamHandler()],
    )
    logging.getLogger("netsvm").setLevel(logging.INFO)
    logging.captureWarnings(True)


def _run(step: str, output: Path) -> None:
    from pydantic import validate_call

    function = import_module(f"netsvm.pipeline.steps.{step}").run
    product = validate_call(function)(**json.load(sys.stdin)["arguments"])
    if product is not None:
        from netsvm.io import work

        work.save(product, output)


if __name__ == "__main__":
    sys.exit(main())
