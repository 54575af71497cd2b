"""PSI-MI TAB (MITAB) 2.5 to 2.8, in which IntAct and its partners list interactions."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from netsvm.errors import NetsvmError
from netsvm.io.networks.databases import one_organism
from netsvm.io.networks.edges import Edges, NetworkRequest, attribute_weights
from netsvm.io.text.limits import check_limit

# The first interactor's columns, counted from 0. The second's is the next one in each case.
_OTHER_IDS = 2
_ALIASES = 4
_TAXON = 9
_CONFIDENCE = 14
_NEGATIVE = 35

_USUAL_SCORE = "intact-miscore"
_GENE_NAME = re.compile(r':"?([^|"]+?)"?\(gene name\)')
# BioGRID marks no alias as the gene's name, and lists the symbol first among the other identifiers.
_BIOGRID_SYMBOL = re.compile(r"entrez gene/locuslink:([^|(]*[^\d|(][^|(]*)(?:\||$)")
_ORGANISM = re.compile(r'taxid:(-?\d+)(?:\("?([^|"]*)"?\))?')


class _Interaction(NamedTuple):
    genes: tuple[str, str]
    taxa: set[str]
    scores: dict[str, str]
    disproved: bool


def is_mitab(line: str) -> bool:
    cells = line.split("\t")
    return len(cells) > _CONFIDENCE and "taxid:" in cells[_TAXON]


def read_mitab(request: NetworkRequest) -> Edges:
    """Read the interactions within one organism, between interactors that have a gene name."""
    path = request.path
    organisms: Counter[tuple[str, str]] = Counter()
    rows = [_interaction(cells, organisms) for cells in _rows(request)]
    named = [row for row in rows if all(row.genes)]
    if not named:
        raise NetsvmError(
            f"{path} is MITAB, but no interaction has a '(gene name)' among the aliases of both "
            "partners. To use other names, set `source_column` and `target_column`."
        )
    taxon = one_organism(request.organism, organisms, path)
    kept = [row for row in named if row.taxa == {taxon} and not row.disproved]
    request.logbook.note(
        f"{path.name}: {len(kept):,} interactions were kept, and {len(rows) - len(kept):,} were "
        "left out that have another organism, no gene name, or a negative result."
    )
    if request.weight_column is None and kept and all(_USUAL_SCORE in row.scores for row in kept):
        request = replace(request, weight_column=_USUAL_SCORE)
        request.logbook.note(f"The edges of {path.name} are weighted by {_USUAL_SCORE!r}.")
    pairs = [row.genes for row in kept]
    return Edges.from_names(pairs, attribute_weights(pairs, [row.scores for row in kept], request))


def _rows(request: NetworkRequest) -> Iterator[list[str]]:
    # Quotation marks belong to the fields inside a cell, so the line is split at every tab.
    for count, (number, line) in enumerate(request.lines()):
        check_limit(request.path, "edge rows", count)
        cells = [cell.strip(' "') for cell in line.split("\t")]
        is_header = len(cells) > _TAXON and "interactor" in cells[_TAXON].casefold()
        if line.startswith("#") or is_header or not any(cells):
            continue
        if len(cells) <= _CONFIDENCE:
            raise NetsvmError(
                f"{request.path}, line {number} has {len(cells)} cells between tabs, and a row of "
                "MITAB has at least 15. Check that the file is not cut off."
            )
        yield cells


def _interaction(cells: list[str], organisms: Counter[tuple[str, str]]) -> _Interaction:
    """Read a row, and count the organisms of those of its interactors that are genes."""
    genes = _gene(cells, 0), _gene(cells, 1)
    taxa = set()
    for end, gene in enumerate(genes):
        found = _ORGANISM.findall(cells[_TAXON + end]) or [("none", "")]
        taxa.add(found[0][0])
        if gene:
            organisms.update(found)
    fields = (field.partition(":") for field in cells[_CONFIDENCE].split("|"))
    scores = {name: value.partition("(")[0] for name, colon, value in fields if colon}
    disproved = len(cells) > _NEGATIVE and cells[_NEGATIVE].casefold() == "true"
    return _Interaction(genes, taxa, scores, disproved)


def _gene(cells: list[str], end: int) -> str:
    other_ids = cells[_OTHER_IDS + end]
    names = f"{cells[_ALIASES + end]}|{other_ids}"
    found = _GENE_NAME.search(names) or _BIOGRID_SYMBOL.search(other_ids)
    return found[1] if found else ""
