"""A study as the Snakemake rules see it: its files, its tags, and the settings of each job."""

import contextlib
import os
import re
import secrets
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from netsvm.config.inputs import sources
from netsvm.config.run import parse_config
from netsvm.errors import NetsvmError
from netsvm.io.atomic import write_text
from netsvm.io.downloads import is_remote, local_path
from netsvm.study.engine import result_files
from netsvm.study.engine.run_state import RunState
from netsvm.study.engine.tags import Tags
from netsvm.study.inputs import Input, Inputs
from netsvm.study.output.files import foreseen_files, require_room
from netsvm.study.output.folder import OutputFolder
from netsvm.study.output.manifest import MANIFEST
from netsvm.study.plan import Plan
from netsvm.study.steps.costs import Shape


@contextlib.contextmanager
def one_message() -> Iterator[None]:
    """Keep Snakemake from showing a user's fault as a traceback."""
    try:
        yield
    except (NetsvmError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


class Study:
    """The rules declare `output`, `downloads` and `inputs` as the config has them.

    Snakemake may put a module's prefix before those, so the rules call `locate` with the result.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        config = parse_config(settings)
        self.small_jobs = config.small_jobs
        # How the work is divided changes no result, so it is in no tag and no provenance.
        self.config = config.model_copy(update={"small_jobs": False})
        self.plan = Plan(self.config)
        self.output = Path(os.path.normpath(config.output))
        self.downloads = Path(os.path.normpath(config.downloads))
        self.inputs = {name: local_path(name, self.downloads) for name in sources(config)}
        self.published = [self.output / name for name in foreseen_files(config)]
        self._shapes: dict[tuple[str, str], Shape] = {}

    def locate(self, inputs: Sequence[str], work: Path) -> None:
        """Take the real paths of the `inputs`, and of work/netsvm."""
        self._paths = dict(zip(self.inputs, map(Path, inputs), strict=True))
        self.missing = [name for name, path in self._paths.items() if not path.exists()]
        self.folder = OutputFolder(work.parents[1])
        self.state = RunState(work)

    @cached_property
    def to_download(self) -> dict[str, dict[str, Any]]:
        """The settings of each download, by its file. Snakemake never touches a finished one."""
        return {
            self.inputs[name].relative_to(self.downloads).as_posix(): {
                "source": name,
                "cache": self._paths[name].parents[1],
            }
            for name in filter(is_remote, self.missing)
        }

    @property
    def download_pattern(self) -> str:
        return "|".join(map(re.escape, self.to_download)) or "(?!)"

    @cached_property
    def files(self) -> Inputs:
        """The inputs with their checksums. They must all be there by now."""
        return {name: Input.at(path) for name, path in self._paths.items()}

    @cached_property
    def tags(self) -> Tags:
        return Tags(self.plan, self.files)

    def declared(self, section: object) -> list[Path]:
        """Give the files that a part of the config names, as a rule's input."""
        return [self.inputs[name] for name in sources(section)]

    def shape(self, findings: Path, cohort: str, network: str) -> Shape:
        """Give the size of a dataset, once the checks have found it."""
        if not self._shapes and findings.is_file():
            self._shapes = result_files.load(findings).shapes
        return self._shapes.get((cohort, network), Shape())

    def refuse_early(self, *, rules_may_make_inputs: bool) -> None:
        """Stop a run that cannot end well, before any job starts."""
        for name in [] if rules_may_make_inputs else self.missing:
            if not is_remote(name):
                raise NetsvmError(f"{self._paths[name]}: there is no such file.")
        require_room(self.config, self.folder, self._paths.values())

    def set_dates(self, stamp: Path) -> None:
        """Make the dates under `output` tell Snakemake what the tags say.

        The published files have no tags in their names. If they are another study's, the `stamp`
        that they rest on gets new contents and today's date. All else gets one date, no later
        than theirs.
        """
        published = [self.folder.path / name for name in (MANIFEST, *foreseen_files(self.config))]
        date = min([time.time(), *(path.stat().st_mtime for path in published if path.is_file())])
        result_files.mend_after_copying(self.folder.results, date)
        if self.folder.is_current(self.tags.study):
            with contextlib.suppress(OSError):
                os.utime(stamp, (date, date))
        elif published[0].is_file():
            write_text(stamp, secrets.token_hex(8))

    def begin(self) -> None:
        """Hold the folder's lock for as long as this process lives."""
        self._lock = self.folder.lock()
        self.state.begin()
