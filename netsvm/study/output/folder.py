"""A run's `output`: one run at a time, files that appear together, and none of the user's harmed.

Results wait under work/netsvm until the run is whole. Only the newest run may then publish them,
and it replaces only the files that the manifest shows to be netsvm's own.
"""

import contextlib
import fcntl
import hashlib
import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from netsvm.errors import NetsvmError, examples
from netsvm.io.atomic import write_text
from netsvm.study.output.manifest import MANIFEST, Manifest

WORK = "work/netsvm"
LOGS = "logs/netsvm"


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.work = path / WORK
        self.results = self.work / "results"
        self.failures = self.work / "failures"
        self._newest = self.work / "newest_run"

    def is_current(self, fingerprint: str) -> bool:
        manifest = Manifest.of(self.path)
        whole = all((self.path / name).is_file() for name in manifest.replaceable)
        return whole and manifest.fingerprint == fingerprint

    def require_room(self, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse to go on if writing these files would fail, or harm a file of the user's."""
        manifest = Manifest.of(self.path)
        names = list(dict.fromkeys([*names, *manifest.replaceable]))
        for folder in {(self.path / name).parent for name in [*names, f"{WORK}/*", f"{LOGS}/*"]}:
            _require_writable(folder)
        present = [name for name in names if os.path.lexists(self.path / name)]
        theirs = [name for name in present if not manifest.owns(self.path, name)]
        if theirs:
            raise NetsvmError(
                f"output: {self.path} holds {examples(theirs)}, which netsvm did not write, or "
                "which changed since it did. A run would replace them. Move them, or choose "
                "another output."
            )
        replaced = {(self.path / name).resolve() for name in present}
        for path in inputs:
            if path.resolve() in replaced:
                raise NetsvmError(
                    f"The input {path} is a result in {self.path}, which a run would replace. "
                    "Use a copy of it, or choose another output."
                )

    def begin(self) -> str:
        """Take a lock that ends with this process, however it ends. Give the new run's token."""
        self.work.mkdir(parents=True, exist_ok=True)
        lock = self.work / "lock"
        self._lock = lock.open("a")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NetsvmError(f"another run is writing to {self.path}: it holds {lock}.") from None
        except OSError as error:
            print(
                f"Warning: this file system cannot lock {lock} ({error.strerror}). If another "
                "run is writing there, it will stop.",
                file=sys.stderr,
            )
        token = secrets.token_hex(8)
        write_text(self._newest, token)
        for leftover in [self.failures, *self.work.glob("staged-*")]:
            shutil.rmtree(leftover, ignore_errors=True)
        return token

    @contextlib.contextmanager
    def running(self) -> Iterator[str]:
        """Hold the lock for a block only, in a process that goes on afterwards."""
        token = self.begin()
        with self._lock:
            yield token

    def require_newest(self, token: str) -> None:
        """Stop a job that has outlived its run."""
        newest = self._newest.read_text(encoding="utf-8")
        if not newest:
            raise SupersededError("the run was stopped. Run again to resume.")
        if newest != token:
            raise SupersededError(f"a newer run has taken over {self.path}.")

    def stop(self) -> None:
        """Have the run's jobs end when their next task does."""
        write_text(self._newest, "")

    def stage(self, token: str, fingerprint: str, bundles: Iterable[Mapping[str, bytes]]) -> None:
        """Write all the files aside, so that a full disk leaves the earlier results as they are."""
        staged = self.work / f"staged-{token}"
        listed = {}
        for bundle in bundles:
            for name, content in bundle.items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(content)
                listed[name] = [hashlib.sha256(content).hexdigest()]
        Manifest(fingerprint, listed).save(staged)
        self.require_room(listed)
        if not (self.path / MANIFEST).exists():
            # Snakemake is about to clear the files by which those of release 0.1.0 are known.
            Manifest.of(self.path).save(self.path)

    def publish(self, token: str) -> None:
        """Put the staged files in place of the earlier run's. A stop on the way loses nothing."""
        self.require_newest(token)
        staged = self.work / f"staged-{token}"
        if not (staged / MANIFEST).is_file():
            raise NetsvmError(f"{staged} is missing, so there is nothing to publish. Run again.")
        old = Manifest.of(self.path)
        new = Manifest.of(staged)
        self.require_room(new.files)
        old.joined(new).save(self.path)
        kept = {}
        for name in old.files:
            if not old.owns(self.path, name):
                continue
            if name in new.files or name in old.replaceable:
                self._remove(name)
            else:
                kept[name] = old.files[name]
        for name in new.files:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staged / name, self.path / name)
        Manifest(new.fingerprint, new.files | kept).save(self.path)
        shutil.rmtree(staged)

    def keep_only(self, results: Collection[Path]) -> None:
        """Delete the intermediate results that the present config has no use for."""
        for path in self.results.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path not in results:
                path.unlink(missing_ok=True)

    def record_failure(self, cause: str, *, users: bool) -> None:
        """Leave a job's cause, as on a cluster it has no terminal. `users` can mend theirs."""
        digest = hashlib.sha256(cause.encode()).hexdigest()[:12]
        write_text(self.failures / f"{digest}.{'user' if users else 'crash'}", cause)

    def report_failures(self) -> int:
        """Print the causes, and give the exit code: 2 if the user can mend them all, else 1."""
        files = sorted(self.failures.glob("[!.]*"))
        for file in files:
            print(file.read_text(encoding="utf-8"), file=sys.stderr)
        if not files:
            # A job that found the disk full could leave nothing, and has said so itself.
            return 1 if self._takes_a_file() else 2
        return 2 if all(file.suffix == ".user" for file in files) else 1

    def _takes_a_file(self) -> bool:
        try:
            write_text(self.failures / ".trial", "room")
        except OSError:
            return False
        return True

    def _remove(self, name: str) -> None:
        (self.path / name).unlink()
        with contextlib.suppress(OSError):
            for parent in Path(name).parents[:-2]:
                (self.path / parent).rmdir()


class SupersededError(NetsvmError):
    """This job's run is over, and its failure is no concern of the newer one."""


def _require_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise NetsvmError(f"output: {nearest} is a file, so it cannot hold the results.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise NetsvmError(f"output: {nearest} cannot be written to. Choose another folder.")
