"""Run one step as a Snakemake job: ``python -m netsvm.study.engine MODULE.FUNCTION ...``.

The function is one of netsvm/study/steps. Its arguments are the settings, which come as JSON on
standard input, and the results of other jobs, which come as ``--input NAME FILE ...``.
"""

import argparse
import errno
import gc
import inspect
import json
import logging
import os
import resource
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, get_origin

from netsvm.errors import NetsvmError, examples
from netsvm.study.cores import Cores
from netsvm.study.engine.result_files import load, save
from netsvm.study.engine.run_state import TOKEN, RunState

log = logging.getLogger("netsvm")


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a job without a traceback.
    options = _options()
    state = RunState(options.work)
    if TOKEN in os.environ:
        threading.Thread(target=state.end_with_run, daemon=True).start()
    try:
        _start_log(options.log)
        _run(options)
    except Exception as error:
        message = _message(error, options)
        cause = message or traceback.format_exc()
        log.debug(cause)
        state.record_failure(cause, mendable=message is not None)
        return 2 if message else 1
    _log_usage(options.label)
    return 0


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step")
    parser.add_argument("--input", nargs="+", action="append", default=[])
    parser.add_argument("--output", type=Path, help="where the function's result goes")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--label", required=True)
    parser.add_argument("--threads", type=int, default=1)
    return parser.parse_args()


def limit_threads(threads: int) -> None:
    """Give threads to the sparse solvers alone, whose results do not depend on their number.

    BLAS rounds differently on more threads, so it always gets one. Both are read at import.
    """
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "BLIS")})
    os.environ.update(VECLIB_MAXIMUM_THREADS="1", NUMBA_NUM_THREADS=str(threads))


def _start_log(path: Path) -> None:
    """The terminal gets only the progress."""
    path.parent.mkdir(parents=True, exist_ok=True)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    file = logging.FileHandler(path, "w", encoding="utf-8")
    logging.basicConfig(
        format="%(asctime)s %(message)s", datefmt="%H:%M:%S", handlers=[file, terminal]
    )
    log.setLevel(logging.DEBUG)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A full disk is reported once, by the step that meets it.


def _run(options: argparse.Namespace) -> None:
    module, name = options.step.split(".")
    limit_threads(options.threads if module == "kernel" else 1)
    gc.disable()  # Imports make many objects and no garbage.
    step = getattr(import_module(f"netsvm.study.steps.{module}"), name)
    gc.freeze()
    gc.enable()
    settings = _settings(step, json.load(sys.stdin))
    inputs = _inputs(step, options.input)
    if "cores" in inspect.signature(step).parameters:
        inputs["cores"] = Cores(options.threads, options.label)
    result = step(**settings, **inputs)
    if "files" in settings:
        _require_unchanged(settings)
    if options.output:
        save(result, options.output)


def _settings(step: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    """Give each setting the type that the function declares for it."""
    from pydantic import TypeAdapter

    types = inspect.get_annotations(step)
    return {name: TypeAdapter(types[name]).validate_python(given[name]) for name in given}


def _inputs(step: Callable[..., Any], named: list[list[str]]) -> dict[str, Any]:
    """Load the results of other jobs. Those of an iterable are loaded one at a time."""
    types = inspect.get_annotations(step)
    inputs = {}
    for name, *paths in named:
        results = (load(Path(path)) for path in paths)
        inputs[name] = results if get_origin(types[name]) is Iterable else next(results, None)
    return inputs


def _require_unchanged(settings: dict[str, Any]) -> None:
    """Keep what was read from other contents from being filed under those that were hashed."""
    from netsvm.config.inputs import sources

    for file in settings["files"].values():
        file.require_unchanged()
    # A folder or a pattern may stand for more files than when the run began.
    if added := set(sources(settings.get("spec"))) - settings["files"].keys():
        raise NetsvmError(f"{examples(added)} came while the run was going. Run again.")


def _message(error: Exception, options: argparse.Namespace) -> str | None:
    """Word a fault that the user can mend. Any other is netsvm's, and gets its traceback."""
    if isinstance(error, NetsvmError):
        return f"Error in {options.label}: {error}"
    if isinstance(error, MemoryError):
        return f"Error in {options.label}: there is not enough memory. {error}"
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        output = options.work.parents[1]
        where = output if full else error.filename or output
        remedy = "Make room" if full else "Mend that"
        return f"Error: {where}: {error.strerror or error}. {remedy}, and run again to resume."
    return None


def _log_usage(label: str) -> None:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    peak = max(usage.ru_maxrss for usage in usages) * bytes_per_unit / 1e6
    log.debug("%s: done in %.2f s of CPU time, with %.0f MB", label, seconds, peak)


if __name__ == "__main__":
    code = main()
    sys.stderr.flush()
    os._exit(code)  # Everything is written, and taking the libraries apart is slow.
