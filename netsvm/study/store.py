"""Where tasks find the results of others: in memory, or in files named by fingerprint.

The files are pickles, private to the installation that made them. What is meant to be kept or
shared (models, tables, the report) never is.
"""

import logging
import pickle
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from netsvm.errors import NetsvmError, TaskError
from netsvm.io.atomic import replacing
from netsvm.study.task import Task

R = TypeVar("R")
IDLE_BYTES = 100e6
"""How much a worker keeps in memory of the results that its present task does not rest on."""


class Store:
    """Keeps results in memory, and computes each when it is first asked for.

    Attributes
    ----------
    map : callable
        Like the built-in, but on all the cores for a task that `spreads`.
    """

    def __init__(self) -> None:
        self.map: Callable[..., Iterable[Any]] = map
        self._held: dict[Any, Any] = {}

    def get(self, task: Task[R]) -> R:
        if task not in self._held:
            self._held[task] = self.compute(task)
        result: R = self._held[task]
        return result

    def peek(self, task: Task[R]) -> R:
        """Give a result that is needed once, and need not stay in memory."""
        return self.get(task)

    def forget(self, task: Task[Any]) -> None:
        del self._held[task]

    def compute(self, task: Task[R]) -> R:
        try:
            result = task.run(self)
        except TaskError:
            raise
        except NetsvmError as error:
            raise TaskError(f"{task.label}: {error}") from error
        except MemoryError as error:
            raise TaskError(f"{task.label}: there is not enough memory. {error}") from error
        for file in task.inputs:
            file.require_unchanged()
        return result

    def files(self, write: Callable[[Path], object]) -> dict[str, bytes]:
        """Give what a function writes into a folder, to be published when the run is whole."""
        with tempfile.TemporaryDirectory(prefix=".part-", dir=self._scratch()) as name:
            folder = Path(name)
            write(folder)
            written = sorted(path for path in folder.rglob("*") if path.is_file())
            return {path.relative_to(folder).as_posix(): path.read_bytes() for path in written}

    def _scratch(self) -> Path | None:
        return None


class FileStore(Store):
    """Shares results between processes and between runs."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._sizes: dict[str, int] = {}

    def path(self, task: Task[Any]) -> Path:
        return self.folder / f"{task.step}-{task.fingerprint}.pickle"

    def has(self, task: Task[Any]) -> bool:
        return self.path(task).is_file()

    def get(self, task: Task[R]) -> R:
        if task.fingerprint not in self._held:
            self._hold(task, self.peek(task))
        result: R = self._held[task.fingerprint]
        return result

    def peek(self, task: Task[R]) -> R:
        result: R
        if task.fingerprint in self._held:
            result = self._held[task.fingerprint]
            return result
        try:
            with self.path(task).open("rb") as file:
                fingerprint, result = pickle.load(file)
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):
            fingerprint = None
        if fingerprint != task.fingerprint:
            logging.getLogger("netsvm").debug("%s: its file is missing or damaged", task.label)
            result = self._compute_and_save(task)
        return result

    def make(self, task: Task[Any]) -> None:
        """Compute a result and save it."""
        self._make_room(task)
        self._hold(task, self._compute_and_save(task))

    def _compute_and_save(self, task: Task[R]) -> R:
        result = self.compute(task)
        with replacing(self.path(task)) as scratch, scratch.open("wb") as file:
            pickle.dump((task.fingerprint, result), file, protocol=pickle.HIGHEST_PROTOCOL)
        return result

    def _hold(self, task: Task[Any], result: object) -> None:
        self._held[task.fingerprint] = result
        self._sizes[task.fingerprint] = self.path(task).stat().st_size

    def _make_room(self, task: Task[Any]) -> None:
        """Forget the oldest results that the task does not read."""
        wanted = set() if task.presents else {need.fingerprint for need in task.needs}
        idle = [key for key in self._held if key not in wanted]
        excess = sum(self._sizes[key] for key in idle) - IDLE_BYTES
        for key in idle:
            if excess > 0:
                excess -= self._sizes.pop(key)
                del self._held[key]

    def _scratch(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder
