"""Input files, known by their contents."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from netsvm.errors import NetsvmError


@dataclass(frozen=True)
class Input:
    """A file, or a folder of files, as it was when the run began.

    Attributes
    ----------
    checksum : str
        The SHA-256. It is empty if nothing can be read there, which the file's reader reports.
    state : str
        Sizes and dates. While they stay the same, the file need not be hashed again.
    """

    path: Path
    checksum: str = ""
    state: str = ""

    @classmethod
    def at(cls, path: Path) -> "Input":
        try:
            state = _state(path)
            return cls(path, checksum(path), state)
        except OSError:
            return cls(path)

    def refreshed(self) -> "Input":
        try:
            untouched = _state(self.path) == self.state
        except OSError:
            untouched = False
        return self if untouched else Input.at(self.path)

    def require_unchanged(self) -> None:
        """Keep what was read from new contents from being filed under the old ones."""
        if self.refreshed().checksum != self.checksum:
            raise NetsvmError(f"{self.path} changed while the run was going. Run again.")

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in _files(self.path) if file.exists())


Inputs = dict[str, Input]
"""Files, under the names that the config has for them."""


def paths(files: Inputs) -> dict[str, Path]:
    return {source: file.path for source, file in files.items()}


def checksums(files: Inputs) -> dict[str, str]:
    return {source: file.checksum for source, file in files.items()}


def checksum(path: Path) -> str:
    """Give the SHA-256 of a file, or that of a folder's names and contents."""
    if path.is_dir():
        listing = [(file.relative_to(path).as_posix(), checksum(file)) for file in _files(path)]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file())
    return [path]


def _state(path: Path) -> str:
    # Unlike the date of modification, that of the last change cannot be set back.
    facts = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, _files(path))]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
