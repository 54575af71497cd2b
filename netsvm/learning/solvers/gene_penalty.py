"""A quadratic penalty βᵀQβ over a whole network, as the measured genes see it."""

import numpy as np
from scipy import sparse

from netsvm.arrays import Floats, Ints
from netsvm.graph.lanes import WIDTH
from netsvm.graph.solvers import definite_inverse

_CACHE_BYTES = 300e6


class GenePenalty:
    """The penalty βᵀSβ that is left when the unmeasured genes take their best weights.

    With m for the measured genes and u for the others, S = Q_mm - Q_mu Q_uu⁻¹ Q_um. It is dense,
    but a sparse model needs only the rows of the genes that it tries. Each costs one solve and
    is kept, so use one object for all fits on the same genes.

    Parameters
    ----------
    matrix : sparse (nodes, nodes) array
        Q, symmetric and positive definite.
    measured : int
        The number of measured genes, which come first in Q.
    """

    def __init__(self, matrix: sparse.sparray, measured: int) -> None:
        matrix = sparse.csr_array(matrix, dtype=float)
        self._own = matrix[:measured, :measured]
        self._links = matrix[:measured, measured:]
        self._solve = definite_inverse(matrix[measured:, measured:])
        self._rows: dict[int, Floats] = {}

    def block(self, genes: Ints) -> Floats:
        """Give S among these genes."""
        block = np.empty((len(genes), len(genes)))
        for position, row in enumerate(self._rows_of(genes)):
            block[position] = row[genes]
        return block

    def times(self, coef: Floats) -> Floats:
        """Give S @ coef, for weights that are mostly 0."""
        genes = np.flatnonzero(coef)
        product = np.zeros(len(coef))
        for weight, row in zip(coef[genes], self._rows_of(genes), strict=True):
            product += weight * row
        return product

    def _rows_of(self, genes: Ints) -> list[Floats]:
        wanted = genes.tolist()
        if 8 * len(self._rows) * self._own.shape[0] > _CACHE_BYTES:
            self._rows = {gene: self._rows[gene] for gene in wanted if gene in self._rows}
        missing = [gene for gene in wanted if gene not in self._rows]
        for start in range(0, len(missing), WIDTH):
            batch = missing[start : start + WIDTH]
            through_unmeasured = self._links @ self._solve_rows(self._links[batch].toarray())
            rows = self._own[batch].toarray() - through_unmeasured.T
            self._rows.update(zip(batch, map(np.copy, rows), strict=True))
        return [self._rows[gene] for gene in wanted]

    def _solve_rows(self, rows: Floats) -> Floats:
        """Give Q_uu⁻¹ @ rows.T, for at most one panel of rows."""
        panel = np.zeros((rows.shape[1], WIDTH))
        panel[:, : len(rows)] = rows.T
        return self._solve(panel)[:, : len(rows)]
