"""A graph for each sample, as counts of subtrees: GraphML files, or TU Dortmund's format."""

import re
import warnings
from dataclasses import replace
from pathlib import Path

from netsvm.data.features import NO_LABEL, LabelledGraph, count_subtrees
from netsvm.errors import NetsvmError, about, examples
from netsvm.io.counted.matrix import counted_matrix
from netsvm.io.expression.request import ExpressionRequest
from netsvm.io.expression.sample_files import sample_files
from netsvm.io.folders import SAMPLE_FILES, existing_members
from netsvm.io.text.files import InputFile, existing, extension, open_bytes, reading_as
from netsvm.io.text.matrices import Matrix

_INDICATOR = "_graph_indicator.txt"
_USUAL_ROUNDS = 3
_UNLABELLED = "none"


def are_graphs(files: list[Path]) -> bool:
    return any(extension(file) == ".graphml" or file.name.endswith(_INDICATOR) for file in files)


def read_subtrees(request: ExpressionRequest) -> Matrix:
    rounds = _USUAL_ROUNDS if request.rounds is None else request.rounds
    files = existing_members(request.path, SAMPLE_FILES)
    indicators = [file for file in files if file.name.endswith(_INDICATOR)]
    if len(indicators) > 1:
        raise NetsvmError(f"{request.path} has several sets of graphs: {examples(indicators)}.")
    if indicators and not request.path.is_dir():
        # A run notices changes only in the files that its config covers.
        raise NetsvmError(f"{indicators[0]} is one of several files. Give its folder as the path.")
    if indicators:
        graphs = _read_dortmund(replace(request, path=indicators[0]))
    else:
        graphs = {
            name: _read_graphml(file, request) for name, file in sample_files(request).items()
        }
    with about(request.path):
        counts = count_subtrees(graphs, rounds)
    options = {"rounds": rounds, "node_label": request.node_label}
    return counted_matrix(request, list(graphs), counts, "subtrees", options, "Lower `rounds`.")


def _read_graphml(path: Path, request: ExpressionRequest) -> LabelledGraph:
    import networkx as nx

    with reading_as(path, "GraphML"), open_bytes(path) as stream:
        with warnings.catch_warnings(action="ignore"):  # about ports and untyped keys
            graph = nx.read_graphml(stream)
        for _, data in graph.nodes(data=True):
            data |= graph.graph.get("node_default", {}) | data
    attribute = None if request.node_label == _UNLABELLED else request.node_label or "label"
    return LabelledGraph.from_networkx(graph, attribute, str(path))


def _read_dortmund(indicator: ExpressionRequest) -> dict[str, LabelledGraph]:
    """Read the files that list each node's graph, each node's label, and all the edges."""
    owners = [line.strip() for _, line in indicator.lines()]
    labels = _dortmund_labels(indicator, len(owners))
    nodes: dict[str, list[int]] = {}
    for node, owner in enumerate(owners):
        nodes.setdefault(owner, []).append(node)
    neighbours: list[set[int]] = [set() for _ in owners]
    edges = _beside(indicator, "_A.txt")
    for number, line in replace(edges, path=existing(edges.path)).lines():
        ends = [
            int(end) - 1 if end.isdecimal() else -1 for end in re.split(r"[,\s]+", line.strip())
        ]
        are_nodes = len(ends) == 2 and all(0 <= end < len(owners) for end in ends)
        if not are_nodes or owners[ends[0]] != owners[ends[1]]:
            raise NetsvmError(
                f"{edges.path}, line {number}: {line[:30]!r} is not two nodes of one graph, "
                f"numbered from 1 to {len(owners):,} as the lines of {indicator.path.name} are."
            )
        neighbours[ends[0]].add(ends[1])
        neighbours[ends[1]].add(ends[0])
    return {
        owner: LabelledGraph({i: labels[i] for i in members}, {i: neighbours[i] for i in members})
        for owner, members in nodes.items()
    }


def _dortmund_labels(indicator: ExpressionRequest, count: int) -> list[str]:
    file = _beside(indicator, "_node_labels.txt")
    if indicator.node_label == _UNLABELLED or not file.path.exists():
        indicator.logbook.note("The nodes have no labels, so only the graphs' shapes count.")
        return [NO_LABEL] * count
    labels = [line.strip() for _, line in file.lines()]
    if len(labels) != count:
        raise NetsvmError(
            f"{file.path} has {len(labels):,} labels for the {count:,} nodes of "
            f"{indicator.path.name}. Check that neither is cut off."
        )
    return labels


def _beside(indicator: InputFile, ending: str) -> InputFile:
    name = indicator.path.name.removesuffix(_INDICATOR) + ending
    return replace(indicator, path=indicator.path.with_name(name))
