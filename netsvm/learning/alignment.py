"""Weights for several kernels, from how well each agrees with the outcome."""

from collections.abc import Sequence

import numpy as np

from netsvm.arrays import Floats, ratio
from netsvm.errors import NetsvmError


def alignment_weights(grams: Sequence[Floats], targets: Floats) -> Floats:
    """Give weights that sum to 1, in proportion to each kernel's alignment with targets targetsᵀ.

    The diagonal is left out. A kernel of many noise features is close to the identity, which
    agrees with any outcome there. A negative alignment counts as 0; if all do, weights are equal.
    """
    ideal = u_centre(targets @ targets.T)
    centred = (u_centre(gram) for gram in grams)
    products = np.array([(np.vdot(gram, ideal), np.linalg.norm(gram)) for gram in centred])
    alignment = np.maximum(ratio(products[:, 0], products[:, 1]), 0)
    return alignment / alignment.sum() if alignment.any() else np.full(len(grams), 1 / len(grams))


def u_centre(gram: Floats) -> Floats:
    """Centre a Gram matrix without its diagonal, so that inner products of two are unbiased."""
    size = len(gram)
    sums = gram.sum(axis=0) - gram.diagonal()
    centred = gram - (sums + sums[:, None] - sums.sum() / (size - 1)) / (size - 2)
    np.fill_diagonal(centred, 0)
    return centred


def check_kernel(gram: Floats, source: str) -> None:
    """Refuse a matrix that is not symmetric and positive semi-definite, up to printed digits."""
    largest = np.abs(gram).max()
    asymmetry = np.abs(gram - gram.T).max()
    worst = np.linalg.eigvalsh((gram + gram.T) / 2)[0]
    if asymmetry > 1e-6 * largest:
        raise NetsvmError(
            f"{source}: a kernel must be symmetric, but K[i, j] and K[j, i] differ by up to "
            f"{asymmetry:.3g}. The smallest eigenvalue of its symmetric part is {worst:.3g}."
        )
    if worst < -1e-5 * largest * np.sqrt(len(gram)):
        raise NetsvmError(
            f"{source}: a kernel must be positive semi-definite, but its smallest eigenvalue is "
            f"{worst:.3g}. It may hold distances, or have been saved with too few digits."
        )
