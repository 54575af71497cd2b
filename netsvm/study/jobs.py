"""What Snakemake's jobs do with a plan: all of it at once, or one small part on a cluster."""

import logging
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any

from netsvm.config.inputs import sources
from netsvm.config.run import parse_config
from netsvm.errors import NetsvmError, examples
from netsvm.study.engine.resources import Shape, megabytes, minutes
from netsvm.study.output.folder import OutputFolder
from netsvm.study.plan import Plan
from netsvm.study.request import Request
from netsvm.study.runner import Runner, Tasks
from netsvm.study.store import FileStore
from netsvm.study.task import Task, with_needs

JobName = tuple[str, str]
"""A small job's rule, and the value of its wildcard."""


def job_of(task: Task[Any]) -> JobName:
    return task.step, "/".join(task.subject) or task.step


class Jobs:
    def __init__(self, request: Request, folder: OutputFolder) -> None:
        self.request = request
        self.folder = folder
        self.config = parse_config(request.settings)
        self._require_same_files()
        self.plan = Plan(self.config, request.files)
        self.store = FileStore(folder.results)
        self.checks = set(with_needs([self.plan.check]))
        self.tasks = with_needs(self.plan.published)

    def missing(self, tasks: Tasks) -> Tasks:
        return [task for task in tasks if not self.store.has(task)]

    def run_all(self, cores: int, token: str, *, again: bool = False) -> None:
        """Check the inputs, compute what is missing, and stage the files for publishing."""
        todo = self.tasks if again else self.missing(self.tasks)
        checks = [task for task in todo if task in self.checks]
        analyses = [task for task in todo if task not in self.checks]
        runner = self._runner(cores, lambda: self.folder.require_newest(token))
        logging.getLogger("netsvm").info(
            "%d of %d tasks to compute, on %d core(s)", len(todo), len(self.tasks), cores
        )
        runner.run(checks, then=analyses)
        self._require_same_files()
        self._warn()
        if any(task.megabytes(self._shape(task)) for task in analyses):
            self.store.get(self.plan.check).require_memory()
        runner.run(analyses)
        bundles = map(self.store.peek, self.plan.published)
        self.folder.stage(token, self.request.fingerprint, bundles)
        self.folder.require_newest(token)
        self.folder.keep_only({self.store.path(task) for task in self.tasks})

    def run_small(self, job: JobName, *, again: bool = False) -> None:
        tasks = self.small[job]
        self._runner(1, lambda: None).run(tasks if again else self.missing(tasks))
        if self.plan.check in tasks:
            self._warn()

    @cached_property
    def small(self) -> dict[JobName, Tasks]:
        """The tasks of each small job. Those of one step with one subject share a job."""
        jobs = defaultdict(list)
        for task in self.tasks:
            jobs[job_of(task)].append(task)
        return dict(jobs)

    def needs(self, job: JobName) -> list[JobName]:
        found = (job_of(need) for task in self.small[job] for need in task.needs)
        return [other for other in dict.fromkeys(found) if other != job]

    def megabytes(self, job: JobName) -> int:
        return max(megabytes(task, self.store, self._shape(task)) for task in self.small[job])

    def minutes(self, job: JobName) -> int:
        return max(minutes(task, self.store, self._shape(task)) for task in self.small[job])

    def _require_same_files(self) -> None:
        """A folder or a pattern may stand for other files than when the run began."""
        changed = self.request.files.keys() ^ set(sources(self.config))
        if changed:
            raise NetsvmError(f"{examples(changed)} came or went during the run. Run again.")

    def _runner(self, cores: int, between_tasks: Callable[[], None]) -> Runner:
        return Runner(self.store, cores, between_tasks, self._shape)

    def _shape(self, task: Task[Any]) -> Shape:
        if not self.store.has(self.plan.check):
            return Shape()
        return self.store.get(self.plan.check).shape(task)

    def _warn(self) -> None:
        for text in self.store.get(self.plan.check).warnings:
            print(f"Warning: {text}", file=sys.stderr, flush=True)
