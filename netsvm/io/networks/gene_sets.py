"""Gene sets in the GMT format."""

from pathlib import Path

from netsvm.errors import NetsvmError
from netsvm.io.text.files import existing, read_lines
from netsvm.io.text.rows import split_lines


def read_gene_sets(path: str | Path) -> dict[str, list[str]]:
    """Read a GMT file: on each line a name, a description and the genes, separated by tabs.

    Returns
    -------
    dict
        The distinct genes of each set, in the file's order.
    """
    file = existing(path)
    sets: dict[str, list[str]] = {}
    lines = (line for line in read_lines(file) if not line[1].startswith("#"))
    for number, cells in split_lines(file, lines, "\t"):
        name = cells[0].strip()
        genes = list(dict.fromkeys(filter(None, map(str.strip, cells[2:]))))
        if not (name and genes):
            raise NetsvmError(
                f"{file}, line {number}: {name[:60]!r} is not a gene set. Each line of a GMT file "
                "has a name, a description and at least one gene, separated by tabs."
            )
        if sets.setdefault(name, genes) != genes:
            raise NetsvmError(f"{file}, line {number}: a second set is named {name!r}. Rename it.")
    if not sets:
        raise NetsvmError(f"{file} is empty. Check that it was saved or downloaded in full.")
    return sets
