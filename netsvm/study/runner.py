"""Running many tasks in one job, on all its cores.

Importing the libraries takes seconds, so it is done once, and the workers are forked afterwards.
Each takes the next task as it comes free, the most urgent first.
"""

import gc
import logging
import multiprocessing
import os
import resource
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path
from typing import Any

from netsvm.errors import NetsvmError
from netsvm.study.engine.resources import Shape, machine_megabytes, megabytes
from netsvm.study.progress import Progress
from netsvm.study.store import FileStore
from netsvm.study.task import Task

Tasks = list[Task[Any]]
Usage = tuple[float, float]
"""A task's CPU seconds, and the peak megabytes of its process so far."""
log = logging.getLogger("netsvm")


@dataclass(frozen=True)
class Runner:
    """Puts results in a store. `between_tasks` may raise to stop it, and `shape` sizes a task."""

    store: FileStore
    cores: int
    between_tasks: Callable[[], None]
    shape: Callable[[Task[Any]], Shape]

    def run(self, tasks: Tasks, then: Iterable[Task[Any]] = ()) -> None:
        """Run tasks, which come after their needs. Meanwhile get ready for those in `then`."""
        advance = Progress(len(tasks), "tasks", sum(task.passes for task in tasks))
        if self.cores == 1 or len(tasks) < 2:
            for task in tasks:
                self._finish(task, _measured(self.store, task), advance)
            return
        _import_libraries(tasks)
        with _workers(self.cores) as pool:
            # Workers must be forked before the thread starts, as it holds locks while it imports.
            pool.submit(int).result()
            importing = threading.Thread(target=_import_libraries, args=[then], daemon=True)
            importing.start()
            self._share(pool, tasks, advance)
        importing.join()

    def _share(self, pool: ProcessPoolExecutor, tasks: Tasks, advance: Progress) -> None:
        urgency = _urgency(tasks)
        order = TopologicalSorter({task: urgency.keys() & task.needs for task in tasks})
        order.prepare()
        ready: Tasks = []
        running: dict[Future[Usage], tuple[Task[Any], int]] = {}
        while order.is_active():
            ready = sorted([*ready, *order.get_ready()], key=urgency.__getitem__)
            while ready and len(running) < self.cores and not ready[-1].spreads:
                memory = megabytes(ready[-1], self.store, self.shape(ready[-1]))
                if running and memory + sum(m for _, m in running.values()) > machine_megabytes():
                    break
                task = ready.pop()
                running[pool.submit(_work, self.store.folder, task)] = (task, memory)
            if ready and ready[-1].spreads:
                task = ready.pop()
                self._finish(task, self._spread(pool, task), advance)
                order.done(task)
                continue
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if isinstance(future.exception(), BrokenProcessPool):
                    raise NetsvmError(_killed([task for task, _ in running.values()]))
                task, _ = running.pop(future)
                self._finish(task, future.result(), advance)
                order.done(task)

    def _spread(self, pool: ProcessPoolExecutor, task: Task[Any]) -> Usage:
        """Run a task in this process, with the workers at its service."""
        borrowed = 0.0

        def on_workers(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
            nonlocal borrowed
            timed = list(pool.map(partial(_timed, function), items))
            borrowed += sum(seconds for seconds, _ in timed)
            return [result for _, result in timed]

        self.store.map = on_workers
        seconds, peak = _measured(self.store, task)
        self.store.map = map
        return seconds + borrowed, peak

    def _finish(self, task: Task[Any], usage: Usage, advance: Progress) -> None:
        log.debug("%s: done in %.2f s, %.0f MB [%s]", task.label, *usage, task.step)
        self.between_tasks()
        advance(task.passes)


def _urgency(tasks: Tasks) -> dict[Task[Any], tuple[Any, ...]]:
    """Rank by the work that waits on a task, so that no long one is left for the end."""
    waiting: dict[Task[Any], float] = defaultdict(float)
    ranks = {}
    for position, task in enumerate(reversed(tasks)):
        chain = task.passes + waiting[task]
        for need in task.needs:
            waiting[need] = max(waiting[need], chain)
        ranks[task] = (not task.spreads, chain, position)
    return ranks


def _killed(tasks: Tasks) -> str:
    labels = ", ".join(task.label for task in tasks)
    return f"a worker was killed, most likely for want of memory, in: {labels}. Try fewer cores."


def _import_libraries(tasks: Iterable[Task[Any]]) -> None:
    for name in dict.fromkeys(name for task in tasks for name in task.libraries):
        import_module(name)
    gc.freeze()  # Or every collection in a worker would go through them, and copy their pages.


@contextmanager
def _workers(count: int) -> Iterator[ProcessPoolExecutor]:
    # Elsewhere the system's libraries do not survive a fork.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(count, context, initializer=_end_with_parent) as pool:
        try:
            yield pool
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _end_with_parent() -> None:
    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@cache
def _workers_store(folder: Path) -> FileStore:
    return FileStore(folder)


def _work(folder: Path, task: Task[Any]) -> Usage:
    return _measured(_workers_store(folder), task)


def _timed(function: Callable[[Any], Any], item: object) -> tuple[float, Any]:
    started = time.process_time()
    result = function(item)
    return time.process_time() - started, result


def _measured(store: FileStore, task: Task[Any]) -> Usage:
    started = time.process_time()
    with Progress.about(task.label):
        store.make(task)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    return time.process_time() - started, peak
