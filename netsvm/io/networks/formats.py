"""The file formats of a network, and how to tell them apart."""

import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from netsvm.account import Account
from netsvm.errors import NetsvmError, examples
from netsvm.io.names.samples import spelling
from netsvm.io.networks.databases import read_biogrid, read_reactome, read_string
from netsvm.io.networks.edge_lists import read_edge_list
from netsvm.io.networks.edges import UNWEIGHTED, Edges, Request
from netsvm.io.text.cells import MISSING, is_number
from netsvm.io.text.files import extension, first_lines, open_bytes, read_lines, reading_as
from netsvm.io.text.limits import check_limit
from netsvm.io.text.matrices import read_square
from netsvm.io.text.rows import find_separator, split_lines
from netsvm.io.text.tables import Table, open_table

_SIF_HEADER = re.compile(r"(interaction|relation(ship)?|edge)[ _]?type$|(interaction|type)$", re.I)


def _read_sif(request: Request) -> Edges:
    """Read lines of a gene, a kind of interaction and any number of partners, or a gene alone."""
    _refuse_weight_column(request)
    positions: dict[str, int] = {}
    sources: list[int] = []
    targets: list[int] = []
    for names in _sif_lines(request.path):
        source, *partners = (positions.setdefault(name, len(positions)) for name in names)
        sources += [source] * len(partners)
        targets += partners
        check_limit(request.path, "edge rows", len(sources))
    return Edges(list(positions), np.array(sources, dtype=int), np.array(targets, dtype=int))


def _sif_lines(path: Path) -> Iterator[list[str]]:
    """Give the genes of each line. Below a header, the cells after the third are annotations."""
    lines = (line for line in read_lines(path) if not line[1].startswith("#"))
    end = None
    for position, (number, row) in enumerate(split_lines(path, lines, _sif_separator(path))):
        cells = [cell.strip() for cell in row if cell.strip()]
        if position == 0 and len(cells) > 2 and _SIF_HEADER.match(cells[1]):
            end = 3
        elif end and cells[0] == "PARTICIPANT":  # Pathway Commons goes on to describe the nodes.
            end = 0
        elif len(cells) == 2 or (len(cells) == 1 and len(cells[0].split()) > 2):
            raise NetsvmError(
                f"{path}, line {number}: {' '.join(cells)[:60]!r} is not 'gene, interaction, gene' "
                "with the file's separator. For pairs of genes, set `format: edge_list`."
            )
        elif end != 0:
            yield cells[:1] + cells[2:end]


def _sif_separator(path: Path) -> str:
    # As in Cytoscape, names may hold spaces if the file has any tab.
    if any("\t" in line.strip() for _, line in read_lines(path)):
        return "\t"
    return find_separator(first_lines(path) or [""]).replace("|", " ")


def _read_graphml(request: Request) -> Edges:
    import networkx as nx

    path = request.path
    with reading_as(path, "GraphML"), open_bytes(path) as stream:
        with warnings.catch_warnings(action="ignore"):  # about ports and untyped keys
            graph = nx.read_graphml(stream, force_multigraph=True)
        position = {node: i for i, node in enumerate(graph)}
        pairs = np.array([(position[a], position[b]) for a, b in graph.edges()], dtype=int)
        sources, targets = pairs.reshape(-1, 2).T
        return Edges(_node_names(graph, request), sources, targets, _edge_weights(graph, request))


def _node_names(graph: Any, request: Request) -> list[str]:
    """Cytoscape and igraph number the nodes, and keep the gene in an attribute."""
    if all(re.fullmatch(r"n?\d+", node) for node in graph):
        for key in ("display name", "name", "shared name", "label", "symbol"):
            names = [str(name).strip() for _, name in graph.nodes(data=key, default="")]
            if all(names):
                request.account.note(f"The genes of {request.path.name} are its nodes' {key!r}.")
                return names
    return [node.strip() for node in graph]


def _edge_weights(graph: Any, request: Request) -> np.ndarray | None:
    keys = sorted({key for *_, data in graph.edges(data=True) for key in data})
    asked = request.weight_column or "weight"
    key = next((key for key in keys if key.casefold() == asked.casefold()), None)
    if asked == UNWEIGHTED or (key is None and request.weight_column is None):
        return None
    default = graph.graph.get("edge_default", {}).get(key)
    values = list(graph.edges(data=key, default=default))
    for source, target, value in values:
        if not is_number(str(value)):
            raise NetsvmError(
                f"{request.path}: the edge {source} - {target} has no number as its {asked!r}. Set "
                f"`weight_column` to one of {examples([*keys, UNWEIGHTED], 20)}."
            )
    return np.array([float(value) for *_, value in values])


def _read_adjacency(request: Request) -> Edges:
    _refuse_weight_column(request)
    frame = read_square(open_table(request.path, request.account), "genes")
    values, name = frame.to_numpy(), request.path.name
    missing = np.isnan(values)
    if missing.any():
        request.account.note(f"The {missing.sum():,} empty cells of {name} count as no edge.")
    sources, targets = np.nonzero((values != 0) & ~missing)
    weights = values[sources, targets]
    if (weights != values[targets, sources]).any():
        request.account.note(f"{name} is not symmetric: each pair takes its larger entry.")
    return Edges(list(frame.index), sources, targets, None if request.weight_column else weights)


def _refuse_weight_column(request: Request) -> None:
    if request.weight_column not in (None, UNWEIGHTED):
        raise NetsvmError(f"{request.path} has no column of weights. Remove `weight_column`.")


FORMATS: dict[str, Callable[[Request], Edges]] = {
    "edge_list": read_edge_list,
    "string": read_string,
    "biogrid": read_biogrid,
    "reactome": read_reactome,
    "sif": _read_sif,
    "graphml": _read_graphml,
    "adjacency": _read_adjacency,
}
_SUFFIXES = {".sif": "sif", ".graphml": "graphml", ".xml": "graphml"}
_HEADERS = (
    ("string", ("protein1", "protein2", "combined_score")),
    ("string", ("node1", "node2", "combined_score")),
    ("biogrid", ("Official Symbol Interactor A",)),
    ("reactome", ("Gene1", "Gene2", "Annotation", "Direction", "Score")),
)


def detect_format(path: Path) -> str:
    """Name a file's format, by its suffix and else by its first rows."""
    if extension(path) in _SUFFIXES:
        return _SUFFIXES[extension(path)]
    table = open_table(path, Account())
    for name, columns in _HEADERS:
        if None not in map(table.find, columns):
            return name
    if _is_adjacency(table):
        return "adjacency"
    return "sif" if _is_sif(table) else "edge_list"


def _is_adjacency(table: Table) -> bool:
    cells = [cell for row in table.preview for cell in row[1:20]]
    if is_number(table.header[0]) or len(table.header) < 3 or not cells:
        return False
    if not all(is_number(cell) or cell.casefold() in MISSING for cell in cells):
        return False
    across = set(map(spelling, table.header[1:]))
    return any(spelling(row[0]) in across for row in table.preview)


def _is_sif(table: Table) -> bool:
    """Tell 'A pp B' by its middle column, which holds a few words in lower case."""
    if table.find("PARTICIPANT_A") == 0:
        return True
    if len(table.header) != 3 or len(table.preview) < 2 or table.find("target") is not None:
        return False
    _, middle, last = (set(cells) for cells in zip(table.header, *table.preview, strict=True))
    words = all(re.fullmatch(r"[a-z][a-z _-]+", word) for word in middle)
    return words and len(middle) < len(last) and not any(map(is_number, last))
