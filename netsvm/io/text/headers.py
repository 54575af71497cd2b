"""Telling a table's header from the titles and comments around it, by its first rows."""

import re
from collections import Counter
from collections.abc import Sequence

from netsvm.io.text.cells import MISSING, is_number

_SAMPLE_COLUMN = re.compile(r"sample[ ._]?(id|name)?", re.IGNORECASE)
_NAME_COLUMN = re.compile(r"((gene|probe|patient)[ ._]?)?(id|symbol|name)?|id_ref", re.IGNORECASE)
_CORNER = re.compile(r"(sample|patient|gene|probe)[ ._]?(id|name)?|source|from", re.IGNORECASE)


def find_header(rows: list[list[str]], separator: str) -> int:
    """Give the position of the first row that is neither a comment nor a title.

    >>> find_header([["Table S1", "", ""], ["gene", "a", "b"], ["TP53", "1", "2"]], ",")
    1
    """
    body = [i for i, cells in enumerate(rows) if not is_comment(cells)]
    if not body:
        return 0
    fullest = max(_filled(rows[i]) for i in body)
    width = Counter(len(rows[i]) for i in reversed(body)).most_common(1)[0][0]
    # STRING and BioGRID start their header with #. cBioPortal has several such lines above its own.
    marked = [i for i in range(body[0]) if _filled(rows[i]) >= max(fullest, 2)]
    if len(marked) == 1 and (separator in ("\t", "") or _is_marked_header(rows[marked[0]], width)):
        return marked[0]
    for i, following in zip(body, [*body[1:], body[-1]], strict=True):
        if not _is_title(rows[i], rows[following], fullest):
            return i
    return body[0]


def _is_marked_header(cells: list[str], width: int) -> bool:
    return len(cells) == width and cells[0] != "#" and not cells[0].startswith("# ")


def _is_title(cells: list[str], following: list[str], fullest: int) -> bool:
    filled = _filled(cells)
    # A title may hold the separator, and so pass for a row.
    if filled <= 3 and _is_plain_header(following, fullest) and not _CORNER.fullmatch(cells[0]):
        return True
    if filled > 1 or fullest != 2:
        return filled <= 3 and 2 * filled < fullest
    # Above rows of a gene and a value, a lone name may be the header of a single sample.
    if len(cells) > 1:
        return first_filled(cells) <= first_filled(following)
    return len(following) != 2 or not (is_number(following[1]) or following[1].lower() in MISSING)


def _is_plain_header(cells: list[str], fullest: int) -> bool:
    words = not any(map(is_number, cells))
    return bool(_CORNER.fullmatch(cells[0])) and _filled(cells) == fullest and words


def is_one_short(header: list[str], rows: list[list[str]]) -> bool:
    """Tell R's header, with no cell above the row names, from a separator at each row's end."""
    longer = [cells for cells in rows if len(cells) == len(header) + 1]
    return 2 * len(longer) > len(rows) and any(cells[-1] for cells in longer)


def may_be_one_short(header: list[str], rows: list[list[str]]) -> bool:
    """Tell whether rows that end in an extra, empty cell may be R's, with an empty last column."""
    if 2 * sum(len(cells) == len(header) + 1 for cells in rows) <= len(rows):
        return False
    named = _CORNER.fullmatch(header[0]) or _NAME_COLUMN.fullmatch(header[0])
    return bool(header[0]) and (not named or counts_rows([cells[0] for cells in rows]))


def names_first_column(header: list[str], rows: list[list[str]]) -> bool:
    """Tell whether a short header lacks some name other than the first, which would shift all."""
    first, second = zip(*(cells[:2] for cells in rows if len(cells) > 1), strict=True)
    if first == second or first == tuple(str(i + 1) for i in range(len(first))):
        return False
    if _SAMPLE_COLUMN.fullmatch(header[0]):
        return not counts_rows(first)
    return bool(_NAME_COLUMN.fullmatch(header[0])) and any(map(is_number, second))


def counts_rows(cells: Sequence[str]) -> bool:
    """Tell whether a column holds the ascending row numbers that R and pandas write."""
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    return [int(cell) for cell in cells] == sorted({int(cell) for cell in cells})


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#")


def is_remark(cells: list[str]) -> bool:
    """Below the header, tell a comment from a row with a name such as '#12' or '#N/A'."""
    return is_comment(cells) and not re.fullmatch(r"#\s?\d+|#[A-Z/0]+[!?]|#N/A", cells[0].strip())


def first_filled(cells: list[str]) -> int:
    return next(i for i, cell in enumerate(cells) if cell)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
