"""Opening a user's file: compression, text, and one clear error when that fails."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar
from xml.etree import ElementTree

from netsvm.errors import NetsvmError, examples
from netsvm.io.text.limits import LIMITS, check_limit
from netsvm.logbook import Logbook

Line = tuple[int, str]
Choice = TypeVar("Choice")

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
_BYTE_ORDER_MARK = "\ufeff"
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


@contextmanager
def keeping_log(logbook: Logbook | None) -> Iterator[Logbook]:
    """Give the caller's logbook, or one whose warnings become Python's at the end."""
    own = Logbook() if logbook is None else logbook
    yield own
    if logbook is None:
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
    return Path(unpacked_name(path)).suffix.lower()


def unpacked_name(path: Path) -> str:
    return path.stem if path.suffix.lower() in COMPRESSED else path.name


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


@dataclass(frozen=True)
class InputFile:
    """A user's file, how it is to be opened, and the logbook of what becomes of it.

    `encoding` is None for a kind of file that has no such option, and is always UTF-8.
    """

    path: Path
    logbook: Logbook
    encoding: str | None = None
    sheet: str | int | None = None

    def lines(self, errors: str = "strict") -> Iterator[Line]:
        """Give the lines that are not blank, with their numbers and without their ends."""
        path = self.path
        try:
            with (
                open_bytes(path) as raw,
                io.TextIOWrapper(raw, self.encoding or "utf-8", errors) as stream,
            ):
                yield from self._numbered(stream)
        except LookupError as error:
            raise NetsvmError(
                f"{path}: `encoding` is {self.encoding!r}, which is not known. Usual ones are "
                "utf-8, utf-16, cp1252 and latin-1."
            ) from error
        except UnicodeDecodeError as error:
            raise self._not_text(f"it has the byte {error.object[error.start]:#04x}") from error
        except UnicodeError as error:
            raise self._not_text(str(error)) from error
        except PermissionError as error:
            raise NetsvmError(f"{path} cannot be opened: {error.strerror}.") from error
        except DAMAGE as error:
            raise NetsvmError(
                f"{path} is cut off or damaged ({error}). Download or copy it again."
            ) from error

    def first_lines(self, count: int = 10) -> list[str]:
        """Give the start of a text file, by which to tell its format."""
        return [line.strip() for _, line in islice(self.lines(errors="replace"), count)]

    def _numbered(self, stream: IO[str]) -> Iterator[Line]:
        longest = LIMITS["characters in a line"]
        for number, line in enumerate(iter(lambda: stream.readline(longest + 1), ""), 1):
            if len(line) > longest or "\0" in line:
                check_limit(self.path, "characters in a line", len(line))
                raise self._not_text(f"line {number} has the byte 0x00")
            if number == 1:
                line = line.removeprefix(_BYTE_ORDER_MARK)
            if line and not line.isspace():
                yield number, line.rstrip("\n")

    def _not_text(self, evidence: str) -> NetsvmError:
        remedy = "Save it with the encoding UTF-8 (in Excel, as 'CSV UTF-8' or .xlsx)"
        if self.encoding:
            remedy += (
                ", or set `encoding`: utf-16 for Excel's 'Unicode text', cp1252 or latin-1 for "
                "older Western European text"
            )
        expected = (self.encoding or "utf-8").upper()
        return NetsvmError(f"{self.path} is not {expected} text: {evidence}. {remedy}.")


def count_lines(path: Path) -> Iterator[int]:
    """Give a running count of the lines that are not empty, without decoding them."""
    import numpy as np

    count = 0
    # Whatever is wrong with the file is for its reader to report.
    with suppress(*DAMAGE), open_bytes(path) as stream:
        while chunk := stream.read(1 << 20):
            codes = np.frombuffer(chunk, dtype=np.uint8)
            ends = (codes == ord("\n")) | (codes == ord("\r"))
            count += int(np.count_nonzero(ends[1:] & ~ends[:-1]))
            yield count


def xml_root(path: Path) -> str:
    """Name the outermost element of an XML file, or give "" for any other file."""
    try:
        with open_bytes(path) as stream:
            _, root = next(ElementTree.iterparse(stream, events=("start",)))
    except (ElementTree.ParseError, ValueError, LookupError, *DAMAGE):
        return ""
    return str(root.tag).rpartition("}")[2]


@contextmanager
def reading_as(path: Path, kind: str) -> Iterator[None]:
    """Reword the failure of another library's parser, which may raise anything on a bad file."""
    try:
        yield
    except (NetsvmError, MemoryError):
        raise
    except Exception as error:
        raise NetsvmError(
            f"{path} cannot be read as {kind} ({error}). Check that it is whole and of that format."
        ) from error
