"""Placing a few dozen labelled genes so that a person can read them.

Genes sit in the cells of a brick-like grid, so labels cannot overlap. A layout that keeps the
graph's distances gives the start, and then each gene moves to the free cell where its lines do
least harm. A line that would pass behind a third gene is never drawn, since it would read as two.
"""

import math
from functools import cache

import networkx as nx
import numpy as np

from netsvm.arrays import Floats, Ints, Mask

COLUMNS, ROW_HEIGHT = 7, 0.48
BOX_WIDTH, BOX_HEIGHT = 0.84, 0.27
CLEARANCE = 0.03
CELLS_PER_GENE = 2.3
HIDDEN_COST, CROSSING_COST = 12.0, 2.0
_SWEEPS, _CANDIDATES = 6, 12


def arrange(adjacency: Floats) -> tuple[Floats, Mask]:
    """Give x and y for each gene, and the matrix of the edges to draw.

    Genes without edges are listed underneath the others.
    """
    places = np.zeros((len(adjacency), 2))
    drawn = np.zeros(adjacency.shape, dtype=bool)
    linked = adjacency.any(axis=1)
    top = 0.0
    if linked.any():
        part = np.ix_(linked, linked)
        places[linked], drawn[part] = _arrange_linked(adjacency[part])
        top = places[:, 1].max() + 1.5 * ROW_HEIGHT
    rows, columns = np.divmod(np.arange((~linked).sum()), COLUMNS)
    places[~linked] = np.column_stack([columns + 0.25, top + 0.75 * ROW_HEIGHT * rows])
    return places, drawn


def backbone(adjacency: Floats) -> Mask:
    """Keep the strongest spanning forest, and a few strong edges more where there is room."""
    graph = nx.from_numpy_array(adjacency)
    kept = nx.to_numpy_array(nx.maximum_spanning_tree(graph)) > 0
    edges = sorted(graph.edges, key=lambda edge: -adjacency[edge])
    for first, second in edges:
        if max(kept[first].sum(), kept[second].sum()) < 3:
            kept[first, second] = kept[second, first] = True
    return kept


def _arrange_linked(adjacency: Floats) -> tuple[Floats, Mask]:
    rows = math.ceil(CELLS_PER_GENE * len(adjacency) / COLUMNS) + 1
    cells, hides = _grid(rows)
    wanted = backbone(adjacency)
    chosen = _improve(wanted, cells, hides, _nearest_cells(_spread_out(wanted), cells))
    visible = ~hides[np.ix_(chosen, chosen, chosen)].any(axis=2)
    # Where a wanted edge is still hidden, another real one may take its place.
    drawn = backbone((adjacency + adjacency.max() * wanted) * visible)
    return cells[chosen] - [0, cells[chosen, 1].min()], drawn


@cache
def _grid(rows: int) -> tuple[Floats, Mask]:
    """Give the cells, and for a line between any two, which others' boxes it passes behind."""
    row, column = np.divmod(np.arange(rows * COLUMNS), COLUMNS)
    cells = np.column_stack([column + row % 2 / 2, ROW_HEIGHT * row])
    # In these units a box reaches 1 from its centre, both ways.
    x, y = (cells / [BOX_WIDTH / 2 + CLEARANCE, BOX_HEIGHT / 2 + CLEARANCE]).T.astype(np.float32)
    dx, dy = x - x[:, None], y - y[:, None]
    # A segment misses a box only if the x axis, the y axis or its own normal separates them.
    line_x, line_y, box_x, box_y = dx[:, :, None], dy[:, :, None], dx[:, None], dy[:, None]
    hides = np.abs(line_x * box_y - line_y * box_x) < np.abs(line_x) + np.abs(line_y)
    hides &= np.abs(box_x - line_x / 2) < 1 + np.abs(line_x) / 2
    hides &= np.abs(box_y - line_y / 2) < 1 + np.abs(line_y) / 2
    own = np.arange(len(cells))
    hides[own, :, own] = hides[:, own, own] = False
    return cells, hides


def _spread_out(edges: Mask) -> Floats:
    """Give points in the unit square that keep neighbours together."""
    plane = np.array(list(nx.spring_layout(nx.from_numpy_array(edges), seed=0).values()))
    return np.asarray((plane - plane.min(axis=0)) / np.maximum(np.ptp(plane, axis=0), 1e-9))


def _nearest_cells(points: Floats, cells: Floats) -> Ints:
    distances = _squared_distances(points * cells.max(axis=0), cells).round(6)
    chosen = np.zeros(len(points), dtype=int)
    for gene in range(len(points)):
        chosen[gene] = distances[gene].argmin()
        distances[:, chosen[gene]] = np.inf
    return chosen


def _improve(edges: Mask, cells: Floats, hides: Mask, chosen: Ints) -> Ints:
    pairs = np.argwhere(np.triu(edges))
    length = _squared_distances(cells, cells)
    points = cells @ [1, 1j]
    for _ in range(_SWEEPS):
        before = chosen.copy()
        for gene in range(len(edges)):
            ends = chosen[edges[gene]]
            taken = np.delete(chosen, gene)
            others = chosen[pairs[(pairs != gene).all(axis=1)]]
            hidden = hides[ends][:, :, taken].sum(axis=(0, 2))
            hidden += hides[others[:, 0], others[:, 1]].sum(axis=0)
            cost = length[:, ends].sum(axis=1) + HIDDEN_COST * hidden
            cost[taken] = np.inf
            # Crossings are dear to count, so they only decide among the best cells.
            best = cost.argsort(kind="stable")[:_CANDIDATES]
            crossings = _crossings(points[best], points[ends], points[others])
            chosen[gene] = best[(cost[best] + CROSSING_COST * crossings).argmin()]
        if (chosen == before).all():
            break
    return chosen


def _squared_distances(first: Floats, second: Floats) -> Floats:
    return np.asarray(((first[:, None] - second) ** 2).sum(axis=2))


def _crossings(starts: np.ndarray, ends: np.ndarray, segments: np.ndarray) -> Ints:
    """Count, for each start, the crossings of its lines to `ends` with the segments."""

    def turn(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> Floats:
        return np.asarray(((b - a).conj() * (c - a)).imag)

    a, b = starts[:, None, None], ends[None, :, None]
    c, d = segments.T
    crossed = (turn(a, b, c) * turn(a, b, d) < -1e-9) & (turn(c, d, a) * turn(c, d, b) < -1e-9)
    return np.asarray(crossed.sum(axis=(1, 2)))
