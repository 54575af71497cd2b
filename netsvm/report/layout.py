"""Placing a few dozen labelled genes so that a person can read them.

Genes sit in the cells of a brick-like grid, so labels cannot overlap. A force-directed layout
gives the start, and then each gene moves to the free cell where its lines do least harm.
"""

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from netsvm.arrays import Floats, Ints

COLUMNS, ROW_HEIGHT = 7, 0.48
BOX_WIDTH, BOX_HEIGHT = 0.84, 0.27
CELLS_PER_GENE = 2.3
HIDDEN_COST, CROSSING_COST = 8.0, 2.0


def backbone(graph: nx.Graph) -> nx.Graph:
    """Keep the strongest spanning forest, and a few strong edges more where there is room."""
    kept = nx.maximum_spanning_tree(graph)
    for gene in graph:
        for other in sorted(graph[gene], key=lambda end: -graph[gene][end]["weight"])[:2]:
            if max(kept.degree[gene], kept.degree[other]) < 3:
                kept.add_edge(gene, other)
    return kept


def place(graph: nx.Graph) -> Floats:
    """Give x and y for the nodes 0, 1, ...; those without edges are listed underneath."""
    result, alone = np.zeros((len(graph), 2)), list(nx.isolates(graph))
    linked = [node for node in graph if graph.degree[node]]
    top = 0.0
    if linked:
        cells = _cells(int(np.ceil(CELLS_PER_GENE * len(linked) / COLUMNS)) + 1)
        part = nx.convert_node_labels_to_integers(graph.subgraph(linked), ordering="sorted")
        chosen = _improve(part, cells, _start(part, cells))
        result[sorted(linked)] = cells[chosen] - [0, cells[chosen, 1].min()]
        top = result[:, 1].max() + 1.5 * ROW_HEIGHT
    rows, columns = np.divmod(np.arange(len(alone)), COLUMNS)
    result[alone] = np.column_stack([columns + 0.25, top + 0.75 * ROW_HEIGHT * rows])
    return result


def _cells(rows: int) -> Floats:
    row, column = np.divmod(np.arange(rows * COLUMNS), COLUMNS)
    return np.column_stack([column + row % 2 / 2, ROW_HEIGHT * row])


def _start(graph: nx.Graph, cells: Floats) -> Ints:
    nodes = range(len(graph))
    hops = nx.floyd_warshall_numpy(graph, nodes, weight=None)
    hops[np.isinf(hops)] = max(hops[np.isfinite(hops)].max() / 2 + 2, 4)
    distances = {a: dict(zip(nodes, hops[a], strict=True)) for a in nodes}
    layout = nx.kamada_kawai_layout(graph, distances)
    points = np.array([layout[node] for node in nodes])
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    return np.asarray(
        linear_sum_assignment(cdist(points * cells.max(axis=0), cells, "sqeuclidean"))[1]
    )


def _improve(graph: nx.Graph, cells: Floats, chosen: Ints) -> Ints:
    edges, hides = np.array(graph.edges), _hidden_cells(cells)
    length = cdist(cells, cells, "sqeuclidean")
    for _ in range(8):
        before = chosen.copy()
        for node in range(len(graph)):
            ends, taken = chosen[list(graph[node])], np.delete(chosen, node)
            others = chosen[edges[(edges != node).all(axis=1)]]
            hidden = hides[:, ends][:, :, taken].sum(axis=(1, 2))
            hidden += hides[others[:, 0], others[:, 1]].sum(axis=0)
            cost = length[:, ends].sum(axis=1) + HIDDEN_COST * hidden
            cost += CROSSING_COST * _crossings(cells, cells[ends], cells[others])
            cost[taken] = np.inf
            chosen[node] = cost.argmin()
        if (chosen == before).all():
            break
    return chosen


def _hidden_cells(cells: Floats) -> np.ndarray:
    """Tell, for a line between any two cells, which other cells' boxes it passes behind."""
    scaled = cells / [BOX_WIDTH / 2, BOX_HEIGHT / 2]
    step = scaled[None] - scaled[:, None]
    along = (
        np.einsum("abk,ack->abc", step, step) / np.maximum((step**2).sum(axis=2), 1e-9)[..., None]
    )
    squared = (step**2).sum(axis=2)
    off_line = squared[:, None, :] - along**2 * squared[:, :, None]
    return np.asarray((along > 0.01) & (along < 0.99) & (off_line < 1.6))


def _crossings(starts: Floats, ends: Floats, segments: Floats) -> Ints:
    """Count, for each start, the crossings of its lines to `ends` with the segments."""

    def turn(a: Floats, b: Floats, c: Floats) -> Floats:
        return (b - a)[..., 0] * (c - a)[..., 1] - (b - a)[..., 1] * (c - a)[..., 0]

    a, b, c, d = starts[:, None, None], ends[None, :, None], segments[:, 0], segments[:, 1]
    crossed = (turn(a, b, c) * turn(a, b, d) < -1e-9) & (turn(c, d, a) * turn(c, d, b) < -1e-9)
    return np.asarray(crossed.sum(axis=(1, 2)))
