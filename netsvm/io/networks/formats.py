"""The file formats of a network, and how to tell them apart."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from netsvm.errors import NetsvmError
from netsvm.io.folders import is_collection
from netsvm.io.names.samples import spelling
from netsvm.io.networks.cx import read_cx
from netsvm.io.networks.databases import read_biogrid, read_hippie, read_reactome, read_string
from netsvm.io.networks.edge_lists import read_edge_list
from netsvm.io.networks.edges import Edges, NetworkRequest, attribute_weights, refuse_weight_column
from netsvm.io.networks.kgml import read_kgml
from netsvm.io.networks.mitab import is_mitab, read_mitab
from netsvm.io.text.cells import MISSING, is_number
from netsvm.io.text.files import InputFile, extension, open_bytes, reading_as, xml_root
from netsvm.io.text.limits import check_limit
from netsvm.io.text.matrices import read_square
from netsvm.io.text.rows import find_separator, split_lines
from netsvm.io.text.tables import UNREAD_TABLES, WORKBOOKS, Table, open_table
from netsvm.logbook import Logbook

_SIF_HEADER = re.compile(r"(interaction|relation(ship)?|edge)[ _]?type$|(interaction|type)$", re.I)


def _read_sif(request: NetworkRequest) -> Edges:
    """Read lines of a gene, a kind of interaction and any number of partners, or a gene alone."""
    refuse_weight_column(request)
    positions: dict[str, int] = {}
    sources: list[int] = []
    targets: list[int] = []
    for names in _sif_lines(request):
        source, *partners = (positions.setdefault(name, len(positions)) for name in names)
        sources += [source] * len(partners)
        targets += partners
        check_limit(request.path, "edge rows", len(sources))
    return Edges(list(positions), np.array(sources, dtype=int), np.array(targets, dtype=int))


def _sif_lines(file: InputFile) -> Iterator[list[str]]:
    """Give the genes of each line. Below a header, the cells after the third are annotations."""
    path = file.path
    lines = (line for line in file.lines() if not line[1].startswith("#"))
    end = None
    for position, (number, row) in enumerate(split_lines(path, lines, _sif_separator(file))):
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


def _sif_separator(file: InputFile) -> str:
    # As in Cytoscape, names may hold spaces if the file has any tab.
    if any("\t" in line.strip() for _, line in file.lines()):
        return "\t"
    return find_separator(file.first_lines() or [""]).replace("|", " ")


def _read_graphml(request: NetworkRequest) -> Edges:
    import networkx as nx

    path = request.path
    with reading_as(path, "GraphML"), open_bytes(path) as stream:
        with warnings.catch_warnings(action="ignore"):  # about ports and untyped keys
            graph = nx.read_graphml(stream, force_multigraph=True)
        position = {node: i for i, node in enumerate(graph)}
        pairs = np.array([(position[a], position[b]) for a, b in graph.edges()], dtype=int)
        sources, targets = pairs.reshape(-1, 2).T
        return Edges(_node_names(graph, request), sources, targets, _edge_weights(graph, request))


def _node_names(graph: Any, request: NetworkRequest) -> list[str]:
    """Cytoscape and igraph number the nodes, and keep the gene in an attribute."""
    if all(re.fullmatch(r"n?\d+", node) for node in graph):
        for key in ("display name", "name", "shared name", "label", "symbol"):
            names = [str(name).strip() for _, name in graph.nodes(data=key, default="")]
            if all(names):
                request.logbook.note(f"The genes of {request.path.name} are its nodes' {key!r}.")
                return names
    return [node.strip() for node in graph]


def _edge_weights(graph: Any, request: NetworkRequest) -> np.ndarray | None:
    defaults = graph.graph.get("edge_default", {})
    attributes = [defaults | data for *_, data in graph.edges(data=True)]
    return attribute_weights(list(graph.edges()), attributes, request)


def _read_adjacency(request: NetworkRequest) -> Edges:
    refuse_weight_column(request)
    frame = read_square(open_table(request), "genes")
    values, name = frame.to_numpy(), request.path.name
    missing = np.isnan(values)
    if missing.any():
        request.logbook.note(f"The {missing.sum():,} empty cells of {name} count as no edge.")
    sources, targets = np.nonzero((values != 0) & ~missing)
    weights = values[sources, targets]
    if (weights != values[targets, sources]).any():
        request.logbook.note(f"{name} is not symmetric: each pair takes its larger entry.")
    return Edges(list(frame.index), sources, targets, None if request.weight_column else weights)


FORMATS: dict[str, Callable[[NetworkRequest], Edges]] = {
    "edge_list": read_edge_list,
    "string": read_string,
    "biogrid": read_biogrid,
    "reactome": read_reactome,
    "hippie": read_hippie,
    "mitab": read_mitab,
    "kgml": read_kgml,
    "cx": read_cx,
    "sif": _read_sif,
    "graphml": _read_graphml,
    "adjacency": _read_adjacency,
}
_SUFFIXES = {".sif": "sif", ".graphml": "graphml", ".kgml": "kgml", ".cx": "cx", ".cx2": "cx"}
_XML_ROOTS = {"graphml": "graphml", "pathway": "kgml"}
# Formats that are not read, by their outermost XML element or by how their text starts.
_OTHER_XML = {"graph": "XGMML", "gexf": "GEXF", "RDF": "BioPAX", "entrySet": "PSI-MI XML"}
_OTHER_XML |= {"Pathway": "GPML", "sbml": "SBML", "html": "a web page"}
_OTHER_TEXT = {
    "GML": r"((Creator|Version|#).*\n)*graph\s*\[",
    "DOT": r"(strict )?(di)?graph( \S+)?\s*\{",
    "Pajek's format": r"\*[Vv]ertices \d",
    "JSON, but not CX": r'\{\s*"',
}
_HIPPIE_ROW = re.compile(r'_HUMAN"?[\t,;]"?\d+\W.*[\t,;]"?(experiments|pmids|sources):')
_HEADERS = (
    ("string", ("protein1", "protein2", "combined_score")),
    ("string", ("node1", "node2", "combined_score")),
    ("biogrid", ("Official Symbol Interactor A",)),
    ("reactome", ("Gene1", "Gene2", "Annotation", "Direction", "Score")),
)


def detect_format(file: InputFile) -> str:
    """Name a file's format, by its suffix and else by how it starts."""
    path = file.path
    if is_collection(path):
        return "kgml"
    if extension(path) in _SUFFIXES:
        return _SUFFIXES[extension(path)]
    if extension(path) in (*WORKBOOKS, *UNREAD_TABLES):
        return _table_format(file)
    root = xml_root(path)
    if root and root not in _XML_ROOTS:
        raise _not_read(file, _OTHER_XML.get(root, f"XML of the kind <{root}>"))
    if root or extension(path) == ".xml":
        return _XML_ROOTS.get(root, "graphml")
    return _text_format(file) or _table_format(file)


def _text_format(file: InputFile) -> str | None:
    lines = file.first_lines()
    start = "\n".join(lines)
    if re.match(r'\[\s*\{\s*"', start):
        return "cx"
    for name, form in _OTHER_TEXT.items():
        if re.match(form, start):
            raise _not_read(file, name)
    if any(map(is_mitab, lines)):
        return "mitab"
    return "hippie" if any(map(_HIPPIE_ROW.search, lines)) else None


def _not_read(file: InputFile, kind: str) -> NetsvmError:
    return NetsvmError(
        f"{file.path} is {kind}, which netsvm does not read. Export the network as GraphML, CX, "
        "SIF or a table of edges, as Cytoscape can."
    )


def _table_format(file: InputFile) -> str:
    table = open_table(replace(file, logbook=Logbook()))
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
