"""How well two signatures agree."""

import numpy as np

from netsvm.arrays import Floats, Ints


def overlap(first: Ints, second: Ints) -> float:
    """Give the genes in common, as a share of the signatures' mean length."""
    common = np.intersect1d(first, second, assume_unique=True)
    return 2 * len(common) / (len(first) + len(second) or 1)


def nogueira(first: Ints, second: Ints, genes: int) -> float:
    """Give Nogueira's index for two signatures out of `genes`: 0 by chance, 1 when equal.

    It is 1 - (mean variance of a gene's selection) / (q(1 - q)), with q the share selected.
    """
    share = (len(first) + len(second)) / (2 * genes)
    variance = len(np.setxor1d(first, second)) / (2 * genes)
    return 1 - variance / (share * (1 - share)) if 0 < share < 1 else np.nan


def replication(chosen: Floats, elsewhere: Floats) -> float:
    """Give the mean of some genes' own statistics in other patients, signed as when `chosen`.

    >>> replication(np.array([3.0, -4]), np.array([2.0, 1]))
    0.5
    """
    return float(np.mean(np.sign(chosen) * elsewhere)) if len(chosen) else np.nan
