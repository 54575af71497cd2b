"""Products of short vectors for compiled loops, where a call to BLAS would cost more than they."""

import numpy as np

from netsvm.arrays import Floats
from netsvm.graph.compiled import compiled


@compiled(fastmath=True)
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@compiled(fastmath=True)
def add_multiple(total: Floats, factor: float, vector: Floats) -> None:
    for index in range(len(total)):
        total[index] += factor * vector[index]


@compiled
def plus_multiple(start: Floats, factor: float, vector: Floats) -> Floats:
    total = start.copy()
    add_multiple(total, factor, vector)
    return total


@compiled
def plus_rows(start: Floats, sign: float, factors: Floats, rows: Floats) -> Floats:
    """Give start + sign × factors @ rows."""
    total = start.copy()
    for row in range(len(rows)):
        add_multiple(total, sign * factors[row], rows[row])
    return total


@compiled
def dots(rows: Floats, vector: Floats) -> Floats:
    """Give rows @ vector."""
    result = np.empty(len(rows))
    for row in range(len(rows)):
        result[row] = dot(rows[row], vector)
    return result


@compiled(fastmath=True)
def symmetric_product(matrix: Floats, jitter: float, vector: Floats) -> Floats:
    """Give (matrix + jitter I) @ vector from one triangle, as reading memory is the cost."""
    result = np.zeros(len(vector))
    for row in range(len(vector)):
        entries = matrix[row]
        own = vector[row]
        total = (entries[row] + jitter) * own
        for column in range(row):
            total += entries[column] * vector[column]
            result[column] += entries[column] * own
        result[row] = total
    return result
