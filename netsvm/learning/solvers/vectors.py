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
    """Give (matrix + jitter I) @ vector from one triangle, as reading memory is the cost.

    Four rows at a time share each read of the vector and of the result, which halves the time.
    """
    result = jitter * vector
    for top in range(0, len(vector), 4):
        end = min(top + 4, len(vector))
        done = top if end == top + 4 else 0
        if done:
            a, b, c, d = matrix[top], matrix[top + 1], matrix[top + 2], matrix[top + 3]
            va, vb, vc, vd = vector[top], vector[top + 1], vector[top + 2], vector[top + 3]
            ra = rb = rc = rd = 0.0
            for k in range(done):
                ra += a[k] * vector[k]
                rb += b[k] * vector[k]
                rc += c[k] * vector[k]
                rd += d[k] * vector[k]
                result[k] += a[k] * va + b[k] * vb + c[k] * vc + d[k] * vd
            for offset, total in enumerate((ra, rb, rc, rd)):
                result[top + offset] += total
        for row in range(top, end):
            result[row] += matrix[row, row] * vector[row]
            for column in range(done, row):
                result[row] += matrix[row, column] * vector[column]
                result[column] += matrix[row, column] * vector[row]
    return result
