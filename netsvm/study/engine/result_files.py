"""The files in which jobs leave their results, under work/netsvm/results.

They are pickles, private to the installation that made them. What is meant to be kept or shared
(models, tables, the report) never is.
"""

import contextlib
import os
import pickle
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from netsvm.io.atomic import replacing

_END = b"the end of a netsvm result"
"""The last bytes of each file, by which one that was cut off is known."""


def save(result: object, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        pickle.dump(result, file, protocol=pickle.HIGHEST_PROTOCOL)
        file.write(_END)


def load(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def is_whole(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(_END)))
        return file.read() == _END


def mend_after_copying(folder: Path, date: float) -> None:
    """Delete the results that were cut off, and give the others one date.

    A copy can leave a result older than what it was made from, and Snakemake would make it again.
    """
    for path in folder.rglob("[!.]*.pickle"):
        with contextlib.suppress(OSError):  # The folder may be read-only, or in use by a run.
            if is_whole(path):
                os.utime(path, (date, date))
            else:
                path.unlink()


def delete_unused(folder: Path, unused: Callable[[str], bool]) -> None:
    """Delete the files whose paths from the folder are `unused`, and the folders left empty."""
    for path in sorted(folder.rglob("*"), reverse=True):
        with contextlib.suppress(OSError):
            if path.is_dir():
                path.rmdir()
            elif unused(path.relative_to(folder).as_posix()):
                path.unlink()


def spans(count: int, size: int, finished: Collection[str]) -> Iterator[str]:
    """Divide repeats or draws among jobs of at most `size`, and reuse the `finished` spans.

    >>> list(spans(9, 4, {"1-2", "1-3", "8-12"}))
    ['1-3', '4-7', '8-9']
    """
    done = [numbers_in(span) for span in finished]
    first = 1
    while first <= count:
        ends = [span[-1] for span in done if span[0] == first and span[-1] <= count]
        last = max(ends, default=min(first + size - 1, count))
        yield f"{first}-{last}"
        first = last + 1


def numbers_in(span: str) -> list[int]:
    first, last = map(int, span.split("-"))
    return list(range(first, last + 1))
