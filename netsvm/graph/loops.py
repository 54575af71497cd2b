"""The compiled inner loops. Each works on one panel: genes in rows, `WIDTH` vectors in columns.

A column's result never depends on its neighbours in the panel or on the number of threads.
"""

from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from netsvm.arrays import Floats, Ints
from netsvm.graph.compiled import compiled
from netsvm.graph.lanes import WIDTH, load, splat, store

Csr = tuple[Ints, Ints, Floats]


def as_csr(matrix: sparse.sparray) -> Csr:
    rows = sparse.csr_array(matrix)
    rows.sort_indices()
    # Unsigned indices spare Numba its check for negative ones.
    return rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32), rows.data


@compiled
def new_panel(rows: int) -> Floats:
    """Give zeros whose rows start on cache lines; a row that straddles one costs a third more."""
    raw = np.zeros(rows * WIDTH + 8)
    skip = (64 - np.int64(raw.ctypes.data) % 64) % 64 // 8
    return raw[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


@njit(inline="always")
def _row_product(matrix: Csr, row: int, panel: Floats) -> Any:
    starts, columns, values = matrix
    total = splat(0.0)
    for entry in range(starts[row], starts[row + 1]):
        total = total + splat(values[entry]) * load(panel, columns[entry])
    return total


@compiled
def subtract_product(matrix: Csr, panel: Floats, rest: Floats) -> None:
    """Take matrix @ panel from `rest`, in place."""
    for row in range(len(panel)):
        store(rest, row, load(rest, row) - _row_product(matrix, row, panel))


@compiled
def conjugate_gradients(
    lower: Csr, upper: Csr, right: Floats, target: Floats, steps: int
) -> Floats:
    """Solve (I + lower + upper) x = right, until each column's squared residual meets its target.

    The preconditioner is symmetric Gauss-Seidel. By Eisenstat's trick, its two triangular sweeps
    also give the product with the matrix, so a step costs what an unpreconditioned one does.
    """
    size, scratch = len(right), new_panel(1)
    solution, residual, direction = new_panel(size), new_panel(size), new_panel(size)
    back, forth = new_panel(size), new_panel(size)
    for row in range(size):
        store(residual, row, load(right, row) - _row_product(lower, row, residual))
    norm, momentum = (residual * residual).sum(axis=0), splat(0.0)
    for _ in range(steps):
        active = norm > target
        if not active.any():
            break
        for row in range(size - 1, -1, -1):
            along = load(residual, row) + momentum * load(direction, row)
            store(direction, row, along)
            store(back, row, along - _row_product(upper, row, back))
        total = splat(0.0)
        for row in range(size):
            image = load(direction, row) - _row_product(lower, row, forth)
            store(forth, row, image - load(back, row))
            total = total + image * load(direction, row)
        store(scratch, 0, total)
        # A converged column stands still: on a singular system further steps would diverge.
        scratch[0] = np.where(active, norm / scratch[0], 0.0)
        step, total = load(scratch, 0), splat(0.0)
        for row in range(size):
            store(solution, row, load(solution, row) + step * load(back, row))
            rest = load(residual, row) - step * (load(back, row) + load(forth, row))
            store(residual, row, rest)
            total = total + rest * rest
        store(scratch, 0, total)
        previous, norm = norm, scratch[0].copy()
        scratch[0] = np.where(active, norm / previous, 0.0)
        momentum = load(scratch, 0)
    return solution


@compiled
def chebyshev(matrix: Csr, panel: Floats, coefficients: Floats) -> Floats:
    """Give Σ_k coefficients[k] T_k(matrix) @ panel, by Clenshaw's recurrence."""
    current, later = new_panel(len(panel)), new_panel(len(panel))
    for row in range(len(panel)):
        store(current, row, splat(coefficients[-1]) * load(panel, row))
    for order in range(len(coefficients) - 2, -1, -1):
        coefficient, factor = splat(coefficients[order]), splat(2.0 if order else 1.0)
        for row in range(len(panel)):
            image = factor * _row_product(matrix, row, current)
            store(later, row, coefficient * load(panel, row) + image - load(later, row))
        current, later = later, current
    return current


@compiled
def chebyshev_sums(matrix: Csr, panel: Floats, coefficients: Floats, rows: Ints) -> Floats:
    """Give some rows of several such series, one for each column of `coefficients`.

    They share the terms T_k(matrix) @ panel, which Clenshaw's recurrence never forms. The panel
    is overwritten.
    """
    orders, series = coefficients.shape
    sums = np.zeros((series, len(rows), WIDTH))
    current, earlier = panel, new_panel(len(panel))
    for order in range(orders):
        if order:
            factor = splat(2.0 if order > 1 else 1.0)
            for row in range(len(panel)):
                image = factor * _row_product(matrix, row, current)
                store(earlier, row, image - load(earlier, row))
            current, earlier = earlier, current
        for one in np.flatnonzero(coefficients[order]):
            total, coefficient = sums[one], splat(coefficients[order, one])
            for place, row in enumerate(rows):
                store(total, place, load(total, place) + coefficient * load(current, row))
    return sums
