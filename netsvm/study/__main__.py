"""Runs one of Snakemake's jobs: ``python -m netsvm.study RULE``, with a request as its input."""

import argparse
import errno
import gc
import logging
import os
import signal
import sys
import traceback
from pathlib import Path

from netsvm.errors import NetsvmError, TaskError
from netsvm.study.output.folder import OutputFolder, SupersededError

BLAS_THREADS = ("OMP", "OPENBLAS", "MKL", "BLIS")


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a job without a traceback.
    options = _options()
    folder = OutputFolder(options.output)
    limit_threads(1 if options.rule == "analyse" else options.threads)
    try:
        _start_log(options.log)
        _run(options, folder)
    except SupersededError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except Exception as error:
        message = _message(error, folder)
        cause = message or traceback.format_exc()
        logging.getLogger("netsvm").debug(cause)
        _tell(cause, message is not None, folder, now=options.print_errors)
        return 2 if message else 1
    return 0


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rule")
    parser.add_argument("--job", default="", help="a small job's name, or a download's source")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--downloads", type=Path)
    parser.add_argument("--token", default="")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--again", action="store_true", help="compute what is there already")
    parser.add_argument("--print-errors", action="store_true")
    return parser.parse_args()


def limit_threads(threads: int) -> None:
    """Give the granted threads to the sparse solvers, whose results do not depend on their number.

    BLAS rounds differently on more threads, so it always gets one. Both are read at import.
    """
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in BLAS_THREADS})
    os.environ.update(VECLIB_MAXIMUM_THREADS="1", NUMBA_NUM_THREADS=str(threads))


def _start_log(path: Path) -> None:
    """The file gets a line for each task, and the terminal only the progress."""
    path.parent.mkdir(parents=True, exist_ok=True)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    file = logging.FileHandler(path, "w", encoding="utf-8")
    logging.basicConfig(
        format="%(asctime)s %(message)s", datefmt="%H:%M:%S", handlers=[file, terminal]
    )
    logging.getLogger("netsvm").setLevel(logging.DEBUG)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A full disk is reported once, by the task that meets it.


def _run(options: argparse.Namespace, folder: OutputFolder) -> None:
    if options.rule == "publish":
        folder.publish(options.token)
    elif options.rule == "download":
        from netsvm.io.downloads import fetch

        fetch(options.job, options.downloads)
    else:
        gc.disable()  # Imports make many objects and no garbage.
        from netsvm.study.jobs import Jobs
        from netsvm.study.request import Request

        gc.freeze()
        gc.enable()
        jobs = Jobs(Request.from_text(sys.stdin.read()), folder)
        if options.rule == "analyse":
            jobs.run_all(options.threads, options.token, again=options.again)
        else:
            jobs.run_small((options.rule, options.job), again=options.again)


def _message(error: Exception, folder: OutputFolder) -> str | None:
    """Word a fault that the user can mend. Any other is netsvm's, and gets its traceback."""
    if isinstance(error, TaskError):
        return f"Error in {error}"
    if isinstance(error, NetsvmError):
        return f"Error: {error}"
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        where = folder.path if full else error.filename or folder.path
        remedy = "Make room" if full else "Mend that"
        return f"Error: {where}: {error.strerror or error}. {remedy}, and run again to resume."
    return None


def _tell(cause: str, users: bool, folder: OutputFolder, *, now: bool) -> None:
    """Leave the cause to be printed when the run ends, as its last words."""
    try:
        folder.record_failure(cause, users=users)
    except OSError:
        now = True
    if now:
        print(cause, file=sys.stderr)


if __name__ == "__main__":
    code = main()
    sys.stderr.flush()
    os._exit(code)  # Everything is written, and taking the libraries apart is slow.
