"""Guards a results folder: one run at a time, and each failure's cause reaches the terminal."""

import hashlib
import shutil
import sys
from pathlib import Path


class Guard:
    """Jobs leave their causes in files, since on a cluster they have no terminal."""

    def __init__(self, results: Path) -> None:
        self.results, self.failures = results, results / "logs" / "failures"

    def start(self) -> None:
        """Take a lock that ends with this process, however it ends, and forget old failures."""
        from filelock import FileLock, Timeout

        self.failures.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self.failures.parent / "lock")
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            print(f"Error: another run is writing to {self.results}.", file=sys.stderr)
            sys.exit(2)
        shutil.rmtree(self.failures, ignore_errors=True)

    def record(self, cause: str, users: bool) -> None:
        """Leave a job's cause. `users` marks a fault that the user can mend."""
        self.failures.mkdir(parents=True, exist_ok=True)
        name = f"{hashlib.sha256(cause.encode()).hexdigest()[:12]}.{'user' if users else 'crash'}"
        (self.failures / name).write_text(cause, encoding="utf-8")

    def report(self) -> int:
        """Print the causes, and give the exit code: 2 if the user can mend them all, else 1."""
        files = sorted(self.failures.glob("*.*"))
        for file in files:
            print(f"Error in {file.read_text(encoding='utf-8')}", file=sys.stderr)
        return 2 if files and all(file.suffix == ".user" for file in files) else 1
