"""What the Snakefile's rules ask: their files, their commands and their resources.

netsvm, and not Snakemake's dates or its hidden folder, decides what is out of date: it compares
fingerprints under `output`, and forces the jobs that must run. On one machine the job `analyse`
runs all the tasks. On a cluster each step is a rule of small jobs, and `analyse` finds their
results there. The job `publish` then moves the files into place.
"""

import os
import pkgutil
import re
import shlex
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsvm.config.inputs import sources
from netsvm.config.run import parse_config, read_yaml
from netsvm.errors import NetsvmError
from netsvm.io.downloads import is_remote, local_path
from netsvm.study import steps
from netsvm.study.inputs import Input
from netsvm.study.output.files import REPORT, foreseen_files, require_room
from netsvm.study.output.folder import LOGS, WORK, OutputFolder
from netsvm.study.request import Request

if TYPE_CHECKING:
    from netsvm.study.jobs import JobName, Jobs

STEPS = [module.name for module in pkgutil.iter_modules(steps.__path__)]
CHECK = ("check", "check")


@contextmanager
def one_message() -> Iterator[None]:
    """Keep Snakemake from showing a user's fault as a traceback."""
    try:
        yield
    except (NetsvmError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


class Rules:
    """Paths that the rules declare are as in the config. Snakemake adds a module's prefix."""

    def __init__(self, settings: dict[str, Any], workflow: Any) -> None:
        self.workflow = workflow
        self.settings = dict(settings)
        self.imported = len(workflow.modifier_stack) > 1
        # There Snakemake reads the workflow again, only to start a job that has all it needs.
        self._on_a_node = workflow.remote_exec
        self._token = ""
        self._begun = False
        self._paths = workflow.modifier.path_modifier
        with one_message():
            for file in [] if self.imported else workflow.configfiles:
                read_yaml(file)  # Snakemake's own reading lets a repeated key pass.
            self.config = parse_config(settings)
        self._output = Path(os.path.normpath(self.config.output))
        self.cache = Path(os.path.normpath(self.config.downloads))
        self.folder = OutputFolder(self._actual(self._output / REPORT).parent)
        self.sources = {name: local_path(name, self.cache) for name in sources(self.config)}
        self.downloads = {
            path.relative_to(self.cache).as_posix(): source
            for source, path in self.sources.items()
            if is_remote(source) and not self._actual(path).is_file()
        }

    def file(self, name: str) -> str:
        return str(self._output / name)

    def published(self) -> list[str]:
        return [self.file(name) for name in foreseen_files(self.config)]

    def stamp(self, rule: str, job: str = "{job}") -> str:
        return self.file(f"{WORK}/jobs/{rule}/{job}.done")

    def log(self, name: str) -> str:
        return self.file(f"{LOGS}/{name}.log")

    @property
    def download_pattern(self) -> str:
        """Match only what the config names and the cache lacks, so that no file is lost."""
        return "|".join(map(re.escape, self.downloads)) or "(?!)"

    def analyse_inputs(self) -> list[str]:
        self._begin()
        if not self._current:
            self._force(self.stamp("analyse", "all"))
        if not self.small_jobs:
            return [str(path) for path in self.sources.values()]
        last = (job for job in self.jobs.small if job[0] in ("fit", "summarize", "report"))
        return [self.stamp(*job) for job in last]

    def step_inputs(self, job: "JobName") -> list[str]:
        if self._on_a_node:
            return []
        tasks = self.jobs.small[job]
        if not self._current and self.jobs.missing(tasks):
            self._force(self.stamp(*job))
        read = {file.path for task in tasks for file in task.inputs}
        files = [str(path) for path in self.sources.values() if self._actual(path) in read]
        return files + [self.stamp(*need) for need in self.jobs.needs(job)]

    def checks_to_wait_for(self, job: "JobName") -> list[str]:
        if self._on_a_node or self.jobs.small[job][0] in self.jobs.checks:
            return []
        return [self.stamp(*CHECK)]

    def megabytes(self, job: "JobName") -> int:
        return 1 if self._on_a_node else self.jobs.megabytes(job)

    def minutes(self, job: "JobName") -> int:
        return 1 if self._on_a_node else self.jobs.minutes(job)

    def command(self, rule: str, job: str = "") -> str:
        """Give a job's arguments. The request goes to standard input, which takes any length."""
        words = [rule, f"--output={self.folder.path}"]
        if self.imported:  # Snakemake runs no `onerror` of a module's.
            words.append("--print-errors")
        if rule == "download":
            cache = self._actual(self.cache / job).parents[1]
            return shlex.join([*words, f"--job={self.downloads[job]}", f"--downloads={cache}"])
        words += [f"--job={job}", f"--token={self._token}"]
        if rule == "publish":
            return shlex.join(words)
        asked = self.workflow.dag_settings
        whole = asked.forceall and not (rule == "analyse" and self.small_jobs)
        if whole or rule in asked.forcerun:
            words.append("--again")
        return f"{shlex.join(words)} <<< {shlex.quote(self.request.as_text())}"

    def stop_when_terminated(self) -> None:
        """Snakemake answers `kill` by waiting for its jobs, and `analyse` may take hours."""
        wait_for_jobs = signal.getsignal(signal.SIGTERM)

        def stop(number: int, frame: Any) -> None:
            self.folder.stop()
            if callable(wait_for_jobs):
                wait_for_jobs(number, frame)

        if self._token and callable(wait_for_jobs):  # It has no handler outside the main thread.
            signal.signal(signal.SIGTERM, stop)

    def what_is_left(self) -> str:
        """Tell a dry run which tasks `analyse` would compute."""
        if not self.workflow.dryrun or self.small_jobs:
            return "Running the analysis"
        missing = self.jobs.missing(self.jobs.tasks)
        counts = Counter((task.step, " / ".join(task.names.values())) for task in missing)
        lines = [f"{count:6} × {step} {names}".rstrip() for (step, names), count in counts.items()]
        return "\n".join([f"{len(missing)} of {len(self.jobs.tasks)} tasks to compute", *lines])

    @cached_property
    def small_jobs(self) -> bool:
        """A cluster takes small jobs, and so do flags that name a step, such as --until kernel."""
        asked = self.workflow.dag_settings
        named = {*asked.until, *asked.omit_from, *asked.forcerun}
        return bool(self.config.small_jobs or self.workflow.non_local_exec or named & set(STEPS))

    @cached_property
    def request(self) -> Request:
        look = Input if self._on_a_node else Input.at
        files = {name: look(self._actual(path)) for name, path in self.sources.items()}
        return Request(self.settings, files)

    @cached_property
    def jobs(self) -> "Jobs":
        from netsvm.study.jobs import Jobs  # It imports all the steps.

        return Jobs(self.request, self.folder)

    def _begin(self) -> None:
        """Refuse what cannot end well, before Snakemake clears the way for any output."""
        if self._begun:
            return
        self._begun = True
        with one_message():
            local = [file.path for name, file in self.request.files.items() if not is_remote(name)]
            for path in [] if self.imported else local:
                if not path.exists():
                    raise NetsvmError(f"{path}: there is no such file.")
            require_room(self.config, self.folder, self.request.files)
            if self.workflow.executor_plugin is not None and not self.workflow.dryrun:
                self._token = self.folder.begin()

    @cached_property
    def _current(self) -> bool:
        return self.folder.is_current(self.request.fingerprint)

    def _force(self, output: str) -> None:
        self.workflow.dag.forcefiles.add(str(self._actual(output)))

    def _actual(self, declared: str | Path) -> Path:
        return Path(self._paths.replace_prefix(str(declared), "output"))
