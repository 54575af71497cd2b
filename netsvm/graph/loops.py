"""The compiled inner loops. Each works on one panel: genes in rows, `WIDTH` vectors in columns.

A column's result never depends on its neighbours in the panel or on the number of threads.
"""

from typing import Any

import numpy as np
from numba import njit

from netsvm.arrays import Floats, Ints
from netsvm.graph.lanes import WIDTH, load, splat, store

Csr = tuple[Ints, Ints, Floats]

_compiled = njit(cache=True, nogil=True)


@_compiled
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


@_compiled
def multiply(matrix: Csr, panel: Floats, product: Floats) -> None:
    """Write matrix @ panel into `product`."""
    for row in range(len(panel)):
        store(product, row, _row_product(matrix, row, panel))


@_compiled
def conjugate_gradients(matrix: Csr, right: Floats, target: Floats, max_steps: int) -> Floats:
    """Solve matrix @ x = right, until each column's squared residual is under its target."""
    size = len(right)
    solution, residual = new_panel(size), new_panel(size)
    direction, product = new_panel(size), new_panel(size)
    residual[:] = right
    direction[:] = right
    norm = (right * right).sum(axis=0)
    scratch = new_panel(1)
    for _ in range(max_steps):
        active = norm > target
        if not active.any():
            break
        total = splat(0.0)
        for row in range(size):
            image = _row_product(matrix, row, direction)
            store(product, row, image)
            total = total + image * load(direction, row)
        store(scratch, 0, total)
        # A converged column stands still: on a singular system further steps would diverge.
        scratch[0] = np.where(active, norm / scratch[0], 0.0)
        step, total = load(scratch, 0), splat(0.0)
        for row in range(size):
            rest = load(residual, row) - step * load(product, row)
            store(residual, row, rest)
            total = total + rest * rest
        store(scratch, 0, total)
        previous, norm = norm, scratch[0].copy()
        scratch[0] = np.where(active, norm / previous, 0.0)
        momentum = load(scratch, 0)
        for row in range(size):
            old = load(direction, row)
            store(solution, row, load(solution, row) + step * old)
            store(direction, row, load(residual, row) + momentum * old)
    return solution


@_compiled
def chebyshev(matrix: Csr, panel: Floats, coefficients: Floats) -> Floats:
    """Give Σ_k coefficients[k] T_k(matrix) @ panel, by Clenshaw's recurrence."""
    current, later = new_panel(len(panel)), new_panel(len(panel))
    for order in range(len(coefficients) - 1, -1, -1):
        coefficient, factor = splat(coefficients[order]), splat(2.0 if order else 1.0)
        for row in range(len(panel)):
            image = factor * _row_product(matrix, row, current)
            store(later, row, coefficient * load(panel, row) + image - load(later, row))
        current, later = later, current
    return current
