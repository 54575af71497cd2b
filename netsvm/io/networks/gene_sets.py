"""Gene sets in the GMT format."""

import re
from pathlib import Path

from netsvm.errors import NetsvmError, examples
from netsvm.io.text.files import InputFile, existing, keeping_log
from netsvm.io.text.rows import split_lines
from netsvm.logbook import Logbook

_LAYOUT = "Each line of a GMT file has a name, a description and genes, separated by tabs."


def read_gene_sets(path: str | Path, *, logbook: Logbook | None = None) -> dict[str, list[str]]:
    """Read a GMT file: on each line a name, a description and the genes, separated by tabs.

    Returns
    -------
    dict
        The distinct genes of each set, in the file's order. A set without genes is left out.
    """
    with keeping_log(logbook) as logbook:
        file = InputFile(existing(path), logbook)
        sets = _all_sets(file)
        empty = [name for name, genes in sets.items() if not genes]
        if len(empty) == len(sets):
            raise NetsvmError(f"{file.path}: {empty[0][:60]!r} is not a gene set. {_LAYOUT}")
        if empty:
            logbook.note(
                f"{file.path.name}: sets without a gene were left out ({examples(empty)})."
            )
    return {name: genes for name, genes in sets.items() if genes}


def _all_sets(file: InputFile) -> dict[str, list[str]]:
    path = file.path
    sets: dict[str, list[str]] = {}
    lines = (line for line in file.lines() if not line[1].startswith("#"))
    for number, cells in split_lines(path, lines, "\t"):
        name = cells[0].strip()
        genes = list(dict.fromkeys(filter(None, map(str.strip, cells[2:]))))
        has_other_separator = len(cells) == 1 and re.search(r"[ ,;]", name)
        if not name or has_other_separator:
            raise NetsvmError(f"{path}, line {number}: {name[:60]!r} is not a gene set. {_LAYOUT}")
        if sets.setdefault(name, genes) != genes:
            raise NetsvmError(f"{path}, line {number}: a second set is named {name!r}. Rename it.")
    if not sets:
        raise NetsvmError(f"{path} is empty. Check that it was saved or downloaded in full.")
    return sets
