"""How a run and its jobs talk: which run may go on, and why a job failed.

Both are files under work/netsvm, since a job on a cluster has no terminal, and one that outlives
its run has no parent.
"""

import contextlib
import hashlib
import os
import secrets
import shutil
import sys
import time
from pathlib import Path

from netsvm.io.atomic import write_text

TOKEN = "NETSVM_RUN"
"""The environment variable that tells a job its run. A module's jobs have none."""


class RunState:
    def __init__(self, work: Path) -> None:
        self._newest = work / "newest_run"
        self._failures = work / "failures"

    def begin(self) -> None:
        os.environ[TOKEN] = secrets.token_hex(8)
        write_text(self._newest, os.environ[TOKEN])
        shutil.rmtree(self._failures, ignore_errors=True)

    def stop(self) -> None:
        write_text(self._newest, "")

    def end_with_run(self) -> None:
        """End this process once its run has been stopped, or a newer one has begun."""
        newest = os.environ[TOKEN]
        while newest == os.environ[TOKEN]:
            time.sleep(0.5)
            with contextlib.suppress(OSError):
                newest = self._newest.read_text(encoding="utf-8")
        if newest:
            print("Error: a newer run has taken over this output.", file=sys.stderr, flush=True)
        else:
            self.record_failure("Error: the run was stopped. Run again to resume.", mendable=True)
        os._exit(2)

    def record_failure(self, cause: str, *, mendable: bool) -> None:
        """Leave a cause to be printed as the run's last words, or else print it now."""
        name = hashlib.sha256(cause.encode()).hexdigest()[:12]
        if TOKEN in os.environ:
            with contextlib.suppress(OSError):
                write_text(self._failures / f"{name}.{'user' if mendable else 'crash'}", cause)
                return
        print(cause, file=sys.stderr, flush=True)

    def report_failures(self) -> int:
        """Print the causes, and give the exit code: 2 if the user can mend them all, else 1."""
        files = sorted(self._failures.glob("[!.]*"))
        for file in files:
            print(file.read_text(encoding="utf-8"), file=sys.stderr)
        if not files:
            # A job that found the disk full could leave nothing, and has said so itself.
            return 1 if self._has_room() else 2
        return 2 if all(file.suffix == ".user" for file in files) else 1

    def _has_room(self) -> bool:
        try:
            write_text(self._failures / ".trial", "room")
        except OSError:
            return False
        return True
