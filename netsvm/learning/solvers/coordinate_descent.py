"""The compiled inner loop of the sparse models: a quadratic with an L1 penalty."""

from typing import NamedTuple

import numpy as np

from netsvm.arrays import Floats, Ints
from netsvm.graph.compiled import compiled
from netsvm.learning.solvers.vectors import add_multiple, dot

_MAX_ROUNDS = 200
_REDUCTION = 1e-3
"""The rounds end when a sweep gains this share of what the first did; Newton does the rest."""


class Quadratic(NamedTuple):
    """slopeᵀd + ½ dᵀ(XᵀHX + l2 S)d, of a step d.

    `rows` is Xᵀ and `products` is XᵀH. `block` is S, or empty for the identity.
    """

    rows: Floats
    products: Floats
    block: Floats
    l2: float
    slope: Floats


class _Image(NamedTuple):
    """HXd and Sd, from which any gene's gradient follows in O(samples)."""

    moved: Floats
    pulled: Floats


@compiled(fastmath=True)
def descend(quadratic: Quadratic, l1: float, start: Floats) -> Floats:
    """Give the start + d that minimises the quadratic plus l1 ‖start + d‖₁.

    Sweeps of coordinate descent find which genes are in, and their signs. They would creep along
    the valleys that correlated genes make, so conjugate gradients follow each sweep.
    """
    coef = start.copy()
    bend = np.empty(len(coef))
    for gene in range(len(coef)):
        own = quadratic.block[gene, gene] if len(quadratic.block) else 1.0
        bend[gene] = dot(quadratic.rows[gene], quadratic.products[gene]) + quadratic.l2 * own
    image = _empty_image(quadratic)
    target = max(_REDUCTION * _sweep(quadratic, l1, bend, coef, image), 1e-14)
    for _ in range(_MAX_ROUNDS):
        inside = np.flatnonzero(coef)
        step = _step_inside(quadratic, l1, bend, coef, image, inside, target / 2)
        _advance(quadratic, l1, coef, image, inside, step)
        if _sweep(quadratic, l1, bend, coef, image) <= target:
            break
    return coef


@compiled(fastmath=True)
def _sweep(quadratic: Quadratic, l1: float, bend: Floats, coef: Floats, image: _Image) -> float:
    """Give each gene in turn its best weight, and return about twice the gain."""
    gain = 0.0
    for gene in range(len(coef)):
        if bend[gene] > 0:
            aim = bend[gene] * coef[gene] - quadratic.slope[gene] - _bent(quadratic, image, gene)
            best = np.sign(aim) * max(abs(aim) - l1, 0.0) / bend[gene]
            if best != coef[gene]:
                gain += bend[gene] * (best - coef[gene]) ** 2
                _move(quadratic, image, gene, best - coef[gene])
                coef[gene] = best
    return gain


@compiled(fastmath=True)
def _step_inside(
    quadratic: Quadratic,
    l1: float,
    bend: Floats,
    coef: Floats,
    image: _Image,
    inside: Ints,
    target: float,
) -> Floats:
    """Give the best step of the non-zero genes if their signs held, by conjugate gradients."""
    step = np.zeros(len(inside))
    direction = np.zeros(len(inside))
    residual = np.empty(len(inside))
    product = np.empty(len(inside))
    for place, gene in enumerate(inside):
        gradient = quadratic.slope[gene] + _bent(quadratic, image, gene)
        residual[place] = -gradient - l1 * np.sign(coef[gene])
    previous = 1.0
    for _ in range(len(inside)):
        norm = 0.0
        crossings = 0
        for place, gene in enumerate(inside):
            norm += residual[place] ** 2 / bend[gene]
            crossings += (coef[gene] + step[place]) * coef[gene] < 0
        if norm <= target or crossings > 2 + len(inside) // 20:
            break
        along = _empty_image(quadratic)
        for place, gene in enumerate(inside):
            direction[place] = residual[place] / bend[gene] + norm / previous * direction[place]
            _move(quadratic, along, gene, direction[place])
        for place, gene in enumerate(inside):
            product[place] = _bent(quadratic, along, gene)
        curvature = dot(direction, product)
        if curvature <= 0:
            break
        add_multiple(step, norm / curvature, direction)
        add_multiple(residual, -norm / curvature, product)
        previous = norm
    return step


@compiled(fastmath=True)
def _advance(
    quadratic: Quadratic, l1: float, coef: Floats, image: _Image, inside: Ints, step: Floats
) -> None:
    """Take the longest of the halved steps that gains, with genes stopping at 0."""
    change = np.empty(len(inside))
    length = 1.0
    for _ in range(20):
        along = _empty_image(quadratic)
        for place, gene in enumerate(inside):
            crosses = (coef[gene] + length * step[place]) * coef[gene] < 0
            change[place] = -coef[gene] if crosses else length * step[place]
            _move(quadratic, along, gene, change[place])
        growth = 0.0
        for place, gene in enumerate(inside):
            gradient = quadratic.slope[gene] + _bent(quadratic, image, gene)
            midway = gradient + _bent(quadratic, along, gene) / 2
            growth += change[place] * (midway + l1 * np.sign(coef[gene]))
        if growth <= 0:
            for place, gene in enumerate(inside):
                coef[gene] += change[place]
            add_multiple(image.moved, 1.0, along.moved)
            add_multiple(image.pulled, 1.0, along.pulled)
            return
        length /= 2


@compiled(inline="always")
def _empty_image(quadratic: Quadratic) -> _Image:
    return _Image(np.zeros(quadratic.rows.shape[1]), np.zeros(len(quadratic.rows)))


@compiled(fastmath=True, inline="always")
def _move(quadratic: Quadratic, image: _Image, gene: int, change: float) -> None:
    for sample in range(len(image.moved)):
        image.moved[sample] += change * quadratic.products[gene, sample]
    for other in range(len(quadratic.block)):
        image.pulled[other] += change * quadratic.block[gene, other]
    if not len(quadratic.block):
        image.pulled[gene] += change


@compiled(fastmath=True, inline="always")
def _bent(quadratic: Quadratic, image: _Image, gene: int) -> float:
    """Give one gene's entry of (XᵀHX + l2 S)d."""
    total = quadratic.l2 * image.pulled[gene]
    for sample in range(len(image.moved)):
        total += quadratic.rows[gene, sample] * image.moved[sample]
    return total
