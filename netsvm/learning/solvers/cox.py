"""Cox regression with a quadratic penalty, along rising costs C.

`y` has the columns time, event and stratum. `free` holds the unpenalised covariates, if any.
"""

from collections.abc import Sequence

import numpy as np

from netsvm.arrays import Floats
from netsvm.graph.compiled import compiled
from netsvm.learning.solvers.free import FreeColumns, eliminate, free_step
from netsvm.learning.solvers.vectors import (
    add_multiple,
    dot,
    plus_multiple,
    plus_rows,
    symmetric_product,
)
from netsvm.outcomes import newton
from netsvm.outcomes.newton import ENOUGH, FREE_RIDGE, MAX_STEPS, ROUNDING, SHORTEST_STEP, TOLERANCE
from netsvm.outcomes.partial_likelihood import PartialLikelihood
from netsvm.outcomes.risk_sets import (
    RiskSets,
    WeightedSets,
    hessian_product,
    hessian_products,
    weigh,
)

_MOST_DENSE_COLUMNS = 50
"""With more features than this, forming their Hessian costs more than the dual does."""
_NEGLIGIBLE = 1e-12
"""A gain in the log likelihood that is not worth another step of conjugate gradients."""


def cox_dual(
    gram: Floats, free: Floats, y: Floats, costs: Sequence[float] | Floats
) -> list[tuple[Floats, Floats]]:
    """Give (α, γ) that minimise ½ αᵀGα - C log PL(Gα + free γ), for each C.

    Each Newton step is found by conjugate gradients, which need only products with G and with
    the likelihood's Hessian. G may be singular.
    """
    likelihood = PartialLikelihood(y)
    columns = FreeColumns(free, likelihood.expand)
    gram = np.require(gram, float, ["C", "W"])
    # G + jitter I stands for G: it is positive definite despite the rounding errors in G.
    jitter = 1e-14 * float(np.trace(gram))
    alpha: Floats = np.zeros(len(gram))
    coef = columns.fit_alone()
    solutions: list[tuple[Floats, Floats]] = []
    for cost in costs:
        if not _dual_newton(gram, jitter, columns.rows, likelihood.sets, float(cost), alpha, coef):
            raise newton.no_convergence()
        solutions.append((alpha.copy(), columns.gamma(coef)))
    return solutions


def cox_primal(
    features: Floats, free: Floats, y: Floats, costs: Sequence[float] | Floats
) -> list[tuple[Floats, Floats]]:
    """Give (w, γ) that minimise ½ ‖w‖² - C log PL(features w + free γ), for each C."""
    centred = features - features.mean(axis=0, dtype=float)
    count = centred.shape[1]
    if count > _MOST_DENSE_COLUMNS:
        path = cox_dual(centred @ centred.T, free, y, costs)
        return [(alpha @ centred, gamma) for alpha, gamma in path]
    likelihood = PartialLikelihood(y)
    columns = FreeColumns(free, likelihood.expand)
    design = np.hstack([centred, columns.design])
    coef: Floats = np.zeros(design.shape[1])
    solutions = []
    for cost in costs:
        ridge = np.append(np.full(count, 1 / cost), columns.ridge)
        coef = newton.minimise(design, likelihood.expand, ridge, coef)
        solutions.append((coef[:count], columns.gamma(coef[count:])))
    return solutions


@compiled
def _dual_newton(
    gram: Floats,
    jitter: float,
    rows: Floats,
    sets: RiskSets,
    cost: float,
    alpha: Floats,
    coef: Floats,
) -> bool:
    """Move `alpha` and the free `coef` to the optimum, and say whether they got there.

    It is `newton.minimise` for the objective divided by C, compiled because the calls from Python
    would take longer than the arithmetic.
    """
    fitted = symmetric_product(gram, jitter, alpha)
    scores = plus_rows(fitted, 1.0, coef, rows)
    likelihood, weighted = weigh(sets, scores)
    for _ in range(MAX_STEPS):
        gradient = plus_multiple(weighted.expected, -1.0, sets.event)
        free = eliminate(rows, hessian_products(weighted, rows), gradient, coef)
        residual = plus_multiple(-alpha, -cost, free.gradient)
        step, moved = _conjugate_gradients(gram, jitter, cost, weighted, free.coupling, residual)
        follow = free_step(free, moved)
        change = plus_rows(moved, 1.0, follow, rows)
        slope = dot(fitted, step) / cost + FREE_RIDGE * dot(coef, follow)
        bend = dot(step, moved) / cost + FREE_RIDGE * dot(follow, follow)
        promised = -(slope + dot(gradient, change))
        length = 1.0
        before = likelihood
        while promised > TOLERANCE and length > SHORTEST_STEP:
            likelihood, weighted = weigh(sets, plus_multiple(scores, length, change))
            gain = likelihood - before - length * slope - length**2 * bend / 2
            if gain >= ENOUGH * length * promised - ROUNDING * (1 + abs(before)):
                break
            length /= 2
        add_multiple(alpha, length, step)
        add_multiple(coef, length, follow)
        add_multiple(fitted, length, moved)
        add_multiple(scores, length, change)
        if not (promised > TOLERANCE and length > SHORTEST_STEP):
            return promised <= TOLERANCE
    return False


@compiled(fastmath=True)
def _conjugate_gradients(
    gram: Floats, jitter: float, cost: float, sets: WeightedSets, coupling: Floats, residual: Floats
) -> tuple[Floats, Floats]:
    """Solve (I + C H G) step = residual, and give the step and G @ step.

    The system is symmetric in the inner product uᵀGv, where its eigenvalues are at least 1 and
    few are large. It is solved only as closely as the distance from the optimum warrants.
    """
    size = len(residual)
    step = np.zeros(size)
    moved = np.zeros(size)
    direction = np.zeros(size)
    image = np.zeros(size)
    previous = 1.0
    target = 0.0
    for iteration in range(20 * size + 100):
        residual_image = symmetric_product(gram, jitter, residual)
        norm = dot(residual, residual_image)
        if iteration == 0:
            reduction = min(max(norm / cost, 1e-4), 1e-3)
            target = max(reduction * norm, min(norm / 2, _NEGLIGIBLE * cost))
        if norm <= target:
            break
        for row in range(size):
            direction[row] = residual[row] + norm / previous * direction[row]
            image[row] = residual_image[row] + norm / previous * image[row]
        product = hessian_product(sets, image)
        for column in coupling:
            add_multiple(product, -dot(column, image), column)
        bend = dot(image, direction) + cost * dot(image, product)
        if bend <= 0:
            break
        for row in range(size):
            step[row] += norm / bend * direction[row]
            moved[row] += norm / bend * image[row]
            residual[row] -= norm / bend * (direction[row] + cost * product[row])
        previous = norm
    return step, moved
