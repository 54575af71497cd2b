"""Opening a user's file: compression, text, and one clear error when that fails."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar

from netsvm.account import Account
from netsvm.errors import NetsvmError, examples
from netsvm.io.text.limits import LIMITS, check_limit

Line = tuple[int, str]
Choice = TypeVar("Choice")

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


@contextmanager
def accounting(account: Account | None) -> Iterator[Account]:
    """Give the caller's account, or one whose warnings become Python's at the end."""
    own = Account() if account is None else account
    yield own
    if account is None:
        own.issue_warnings(stacklevel=4)  # Past contextlib and the reader, to its caller.


def choose(option: str, value: str, choices: Mapping[str, Choice]) -> Choice:
    """Look up the value of an option."""
    if value not in choices:
        raise NetsvmError(f"`{option}` must be one of {examples(choices, 20)}, not {value!r}.")
    return choices[value]


def existing(path: str | Path) -> Path:
    """Give the path of a file that is there."""
    file = Path(path)
    if not file.is_file():
        problem = "is a folder, not a file" if file.is_dir() else "does not exist"
        raise NetsvmError(f"{file} {problem}. Relative paths start from {Path.cwd()}.")
    return file


def extension(path: Path) -> str:
    """Give the suffix that tells what a file holds.

    >>> extension(Path("network.SIF.gz"))
    '.sif'
    """
    packed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
    return (path.with_suffix("") if packed else path).suffix.lower()


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file, through its compression if it has one."""
    with path.open("rb") as stream:
        start = stream.read(6)
    if start.startswith(b"PK\x03\x04"):
        return _only_member(path)
    opener = next((call for magic, call in _COMPRESSIONS.items() if start.startswith(magic)), open)
    return opener(path, "rb")


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        names = [name for name in names if not name.endswith("/")]
        if len(names) != 1:
            raise NetsvmError(
                f"{path} is an archive of {len(names)} files ({examples(names, 3)}). Unpack the "
                "one you need or, if it is a workbook, save it with the suffix .xlsx."
            )
        try:
            return archive.open(names[0])
        except RuntimeError as error:
            raise NetsvmError(f"{path} cannot be unpacked ({error}). Unpack it first.") from error


def read_lines(path: Path) -> Iterator[Line]:
    """Give the lines that are not blank, with their numbers and without their ends."""
    longest = LIMITS["characters in a line"]
    try:
        with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(longest + 1), ""), 1):
                if len(line) > longest or "\0" in line:
                    check_limit(path, "characters in a line", len(line))
                    raise _not_text(path, f"line {number} has the byte 0x00")
                if not line.isspace():
                    yield number, line.rstrip("\n")
    except UnicodeDecodeError as error:
        raise _not_text(path, f"it has the byte {error.object[error.start]:#04x}") from error
    except PermissionError as error:
        raise NetsvmError(f"{path} cannot be opened: {error.strerror}.") from error
    except DAMAGE as error:
        raise NetsvmError(
            f"{path} is cut off or damaged ({error}). Download or copy it again."
        ) from error


def first_lines(path: Path, count: int = 10) -> list[str]:
    """Give the start of a text file, by which to tell its format."""
    return [line.strip() for _, line in islice(read_lines(path), count)]


def _not_text(path: Path, evidence: str) -> NetsvmError:
    return NetsvmError(
        f"{path} is not UTF-8 text: {evidence}. Save it with the encoding UTF-8 "
        "(in Excel, as 'CSV UTF-8' or .xlsx)."
    )


@contextmanager
def reading_as(path: Path, kind: str) -> Iterator[None]:
    """Reword the failure of another library's parser, which may raise anything on a bad file."""
    try:
        yield
    except (NetsvmError, MemoryError):
        raise
    except Exception as error:
        raise NetsvmError(
            f"{path} cannot be read as {kind} ({error}). It may be cut off or of another "
            "format: download or save it again."
        ) from error
