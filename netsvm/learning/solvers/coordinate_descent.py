"""The compiled inner loop of the sparse models: a quadratic with an L1 penalty."""

import numpy as np

from netsvm.arrays import Floats
from netsvm.graph.compiled import compiled

_MAX_SWEEPS = 2000


@compiled(fastmath=True)
def descend(
    rows: Floats,
    products: Floats,
    slope: Floats,
    block: Floats,
    l1: float,
    l2: float,
    start: Floats,
) -> Floats:
    """Minimise slopeᵀd + ½ dᵀ(XᵀHX + l2 S)d + l1 ‖start + d‖₁, and give start + d.

    `rows` is Xᵀ and `products` is XᵀH. `block` is S, or empty for the identity. The sweeps end
    when one gains a small share of what the first did; Newton's next step mends the rest.
    """
    genes, samples = rows.shape
    coef = start.copy()
    bend = np.empty(genes)
    for gene in range(genes):
        own = block[gene, gene] if len(block) else 1.0
        bend[gene] = dot(rows[gene], products[gene]) + l2 * own
    moved = np.zeros(samples)
    pulled = np.zeros(genes)
    target = 0.0
    everyone = True
    for sweep in range(_MAX_SWEEPS):
        gain = 0.0
        for gene in range(genes):
            if bend[gene] <= 0 or not (everyone or coef[gene] != 0):
                continue
            gradient = slope[gene] + dot(rows[gene], moved) + l2 * pulled[gene]
            aim = bend[gene] * coef[gene] - gradient
            best = np.sign(aim) * max(abs(aim) - l1, 0.0) / bend[gene]
            change = best - coef[gene]
            if change == 0:
                continue
            coef[gene] = best
            gain += bend[gene] * change**2
            add_multiple(moved, change, products[gene])
            if len(block):
                add_multiple(pulled, change, block[gene])
            else:
                pulled[gene] += change
        if sweep == 0:
            target = max(1e-4 * gain, 1e-14)
        if gain <= target and everyone:
            break
        everyone = gain <= target
    return coef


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
