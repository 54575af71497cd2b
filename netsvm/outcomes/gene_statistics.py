"""Statistics that compare two classes one gene at a time, vectorised over genes.

Each takes values of shape (samples, genes) and labels 0 or 1. With d the difference of the
class means and v₀, v₁ their variances, a constant gene gets 0.
"""

import numpy as np

from netsvm.arrays import Floats, Ints, Mask, mean_ranks, ratio, spread


def welch_t(values: Floats, y: Ints) -> Floats:
    """d / √(v₀/n₀ + v₁/n₁), positive where class 1 is higher."""
    d, v0, v1 = _moments(values, y)
    return d / np.sqrt(v0 / (y == 0).sum() + v1 / (y == 1).sum())


def wilcoxon_z(values: Floats, y: Ints) -> Floats:
    """The standardised rank sum of class 1, corrected for ties."""
    ranks = mean_ranks(values) - (len(y) + 1) / 2
    variance = ranks.var(axis=0, ddof=1) * (y == 0).sum() * (y == 1).sum() / len(y)
    return ratio(ranks[y == 1].sum(axis=0), np.sqrt(variance))


def relative_entropy(values: Floats, y: Ints) -> Floats:
    """½[v₀/v₁ + v₁/v₀ - 2 + d²(1/v₀ + 1/v₁)]."""
    d, v0, v1 = _moments(values, y)
    return (v0 / v1 + v1 / v0 - 2 + d**2 * (1 / v0 + 1 / v1)) / 2


def bhattacharyya(values: Floats, y: Ints) -> Floats:
    """d²/(4(v₀ + v₁)) + ½ ln((v₀ + v₁)/(2√(v₀v₁)))."""
    d, v0, v1 = _moments(values, y)
    return d**2 / (4 * (v0 + v1)) + np.log((v0 + v1) / (2 * np.sqrt(v0 * v1))) / 2


def slope_t(values: Floats, y: Floats) -> Floats:
    """The t statistic of each gene's correlation with a continuous outcome."""
    r = ratio((y - y.mean()) @ (values - values.mean(axis=0)), len(y) * y.std() * spread(values))
    return r * np.sqrt((len(y) - 2) / np.maximum(1 - r**2, 1e-12))


def _moments(values: Floats, y: Ints) -> tuple[Floats, Floats, Floats]:
    n0, mean0, squares0 = _sums(values, y == 0)
    n1, mean1, squares1 = _sums(values, y == 1)
    d = mean1 - mean0
    total = (squares0 + squares1 + d**2 * n0 * n1 / len(y)) / len(y)
    varies = np.sqrt(total) > 1e-12 * np.abs(mean0 + d * n1 / len(y))
    # The floor keeps a gene that is constant within one class finite.
    floor = np.where(varies, 1e-12 * total, 1.0)
    v0 = np.maximum(squares0 / max(n0 - 1, 1), floor)
    v1 = np.maximum(squares1 / max(n1 - 1, 1), floor)
    return np.where(varies, d, 0.0), v0, v1


def _sums(values: Floats, rows: Mask) -> tuple[int, Floats, Floats]:
    """Give the number of some rows, their mean, and their sum of squares around it."""
    part = values[rows].astype(float, copy=False)
    mean = part.mean(axis=0)
    part -= mean
    return len(part), mean, np.einsum("ij,ij->j", part, part)
