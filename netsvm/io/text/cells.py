"""Turning cells into numbers: missing values, and decimal points or commas."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netsvm.arrays import Floats
from netsvm.errors import examples

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "#n/a", "#na", "nan", "null", "--", "'--", "---", "?", "."}
    | {"unknown", "missing", "not available", "not reported", "[not available]", "[unknown]"}
    | {"[not applicable]", "[not evaluated]", "[discrepancy]", "[pending]", "[not reported]"}
)
# Among words these may be values: receptor status '-', treatment 'none'.
_NO_NUMBER = pa.array(sorted(MISSING | {"-", "–", "—", "none", "nd", "n.d."}), pa.large_string())
_NUMBER = r"^[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity)$"
_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


class NotANumberError(ValueError):
    """A cell that cannot be read as a number, for the caller to put in its place."""

    def __init__(self, position: int, text: str) -> None:
        super().__init__(f"{text[:60]!r} is not a number")
        self.position = position


class NumberReader:
    """Reads the numbers of one matrix or column, in parts, and then judges its decimal mark.

    >>> reader = NumberReader()
    >>> reader.read(pa.array(["1,5", "NA", "2"])).tolist(), reader.ambiguity()
    ([1.5, nan, 2.0], '')
    """

    def __init__(self, separator: str | None = "") -> None:
        """Without the file's `separator`, neither mark is taken for granted."""
        self._examples: dict[str, str] = {}
        # Spreadsheets separate with semicolons where the comma is their decimal mark.
        self._decimal_marks = set() if separator is None else {"," if separator == ";" else "."}

    def read(self, cells: pa.Array) -> Floats:
        """Convert cells that have no surrounding spaces; missing ones give NaN."""
        self._observe(cells, ".")
        try:
            return _cast(cells)
        except pa.ArrowInvalid:
            return self._read_untidy(cells)

    def _read_untidy(self, cells: pa.Array) -> Floats:
        texts = pc.ascii_lower(cells)
        texts = pc.if_else(pc.is_in(texts, _NO_NUMBER), None, texts)
        try:
            return _cast(texts)
        except pa.ArrowInvalid:
            texts = pc.replace_substring(texts, "−", "-")
        wrong = pc.index(pc.match_substring_regex(texts, _NUMBER), False).as_py()
        if wrong >= 0:
            raise NotANumberError(wrong, cells[wrong].as_py())
        self._observe(texts, ",")
        return _cast(pc.replace_substring(texts, ",", "."))

    def _observe(self, cells: pa.Array, mark: str) -> None:
        """Remember a number with this mark, and whether any shows that it marks decimals."""
        if mark in self._examples and mark in self._decimal_marks:
            return
        marked = cells.filter(pc.match_substring(cells, mark))
        marked = marked.filter(pc.match_substring_regex(marked, r"\d"))
        if len(marked):
            self._examples.setdefault(mark, marked[0].as_py())
            if not pc.all(pc.match_substring_regex(marked, _THOUSANDS)).as_py():
                self._decimal_marks.add(mark)

    def ambiguity(self) -> str:
        """Say why the numbers read so far cannot be trusted, if they cannot."""
        remedy = "Save the file with tabs, decimal points and no thousands separator"
        if len(self._examples) > 1:
            return f"both commas and points occur ({examples(self._examples.values())}). {remedy}"
        for mark, number in self._examples.items():
            if mark not in self._decimal_marks:
                return f"the {mark!r} in {number!r} may mark decimals or thousands. {remedy}"
        return ""


def is_number(text: str) -> bool:
    """Tell whether a cell is a number, with either decimal mark."""
    try:
        return bool(np.isfinite(float(text.replace(",", ".")))) and "_" not in text
    except ValueError:
        return False


def is_fraction(text: str) -> bool:
    """Tell a measurement, which cannot be a name, from a whole number, which can."""
    return is_number(text) and not float(text.replace(",", ".")).is_integer()


def _cast(cells: pa.Array) -> Floats:
    # Arrow is slow to fail on many cells, so let it fail on a few.
    pc.cast(cells[:: max(1, len(cells) // 100)], pa.float64())
    return np.asarray(pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False))
