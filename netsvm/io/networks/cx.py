"""NDEx's and Cytoscape's exchange formats, CX and CX2.

Both are a JSON list of fragments. A fragment adds elements to an aspect, such as the nodes.
"""

import json
from collections import defaultdict
from typing import Any

from netsvm.errors import NetsvmError, examples
from netsvm.io.networks.edges import Edges, NetworkRequest, attribute_weights
from netsvm.io.text.files import reading_as
from netsvm.io.text.limits import check_limit

Element = dict[str, Any]
Aspects = dict[str, list[Element]]


def read_cx(request: NetworkRequest) -> Edges:
    """Read the nodes by their names, and the edges whatever their kind of interaction."""
    path = request.path
    with reading_as(path, "CX"):
        aspects = _aspects(json.loads("\n".join(line for _, line in request.lines())))
        if any(status.get("success") is False for status in aspects["status"]):
            raise NetsvmError(f"{path} says that its export failed. Export the network again.")
        check_limit(path, "edge rows", len(aspects["edges"]))
        is_cx2 = any("id" in node for node in aspects["nodes"])
        names, attributes = _from_cx2(aspects) if is_cx2 else _from_cx(aspects)
        ends = [(edge["s"], edge["t"]) for edge in aspects["edges"]]
    genes = {node: str(name).strip() for node, name in names.items() if name}
    unnamed = sorted({str(node) for pair in ends for node in pair if node not in genes})
    if unnamed:
        raise NetsvmError(
            f"{path}: edges end at the nodes {examples(unnamed)}, which have no name. Give every "
            "node its gene as its name."
        )
    pairs = [(genes[source], genes[target]) for source, target in ends]
    return Edges.from_names(pairs, attribute_weights(pairs, attributes, request), genes.values())


def _aspects(fragments: list[dict[str, Any]]) -> Aspects:
    aspects: Aspects = defaultdict(list)
    for fragment in fragments:
        for name, elements in fragment.items():
            if isinstance(elements, list):
                aspects[name] += elements
    return aspects


def _from_cx(aspects: Aspects) -> tuple[dict[int, Any], list[Element]]:
    """Give each node's name and each edge's attributes, which CX lists apart from the edges."""
    names = {node["@id"]: node.get("n") for node in aspects["nodes"]}
    attributes: dict[int, Element] = defaultdict(dict)
    for attribute in aspects["edgeAttributes"]:
        owners = attribute["po"]
        for owner in owners if isinstance(owners, list) else [owners]:
            attributes[owner][attribute["n"]] = attribute.get("v")
    return names, [attributes[edge["@id"]] for edge in aspects["edges"]]


def _from_cx2(aspects: Aspects) -> tuple[dict[int, Any], list[Element]]:
    nodes = zip(aspects["nodes"], _declared_values(aspects, "nodes"), strict=True)
    names = {node["id"]: values.get("name") for node, values in nodes}
    return names, _declared_values(aspects, "edges")


def _declared_values(aspects: Aspects, aspect: str) -> list[Element]:
    """Give each element's attributes. CX2 may declare a short name and a default for each."""
    declared: dict[str, Element] = {}
    for declarations in aspects["attributeDeclarations"]:
        declared |= declarations.get(aspect, {})
    full_names = {entry["a"]: name for name, entry in declared.items() if "a" in entry}
    defaults = {name: entry["v"] for name, entry in declared.items() if "v" in entry}
    return [
        defaults | {full_names.get(key, key): value for key, value in element.get("v", {}).items()}
        for element in aspects[aspect]
    ]
