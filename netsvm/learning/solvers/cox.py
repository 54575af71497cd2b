"""Cox regression with a quadratic penalty, along rising costs C.

`y` has the columns time, event and stratum. `free` holds the unpenalised covariates, if any.
"""

from collections.abc import Sequence

import numpy as np

from netsvm.arrays import Floats
from netsvm.graph.compiled import compiled
from netsvm.learning.solvers.coordinate_descent import add_multiple, dot
from netsvm.learning.solvers.free import Elimination, FreeColumns
from netsvm.outcomes import newton
from netsvm.outcomes.partial_likelihood import PartialLikelihood
from netsvm.outcomes.risk_sets import WeightedSets, hessian_product

_MOST_DENSE_COLUMNS = 50
"""With more features than this, forming their Hessian costs more than the dual does."""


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
    alpha = np.zeros(len(gram))
    coef = columns.fit_alone()
    solutions = []
    for cost in costs:
        alpha, coef = _dual_newton(gram, columns, likelihood, float(cost), alpha, coef)
        solutions.append((alpha, columns.gamma(coef)))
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


def _dual_newton(
    gram: Floats,
    columns: FreeColumns,
    likelihood: PartialLikelihood,
    cost: float,
    alpha: Floats,
    coef: Floats,
) -> tuple[Floats, Floats]:
    """Minimise the objective divided by C, which puts the tolerance in units of likelihood."""
    # G + jitter I stands for G: it is positive definite despite the rounding errors in G.
    jitter = 1e-14 * float(np.trace(gram))
    fitted = gram @ alpha + jitter * alpha
    scores = fitted + columns.design @ coef
    local = likelihood.expand(scores)
    for _ in range(newton.MAX_STEPS):
        free = Elimination(columns, coef, local)
        residual = -(alpha + cost * free.gradient)
        step, moved = _conjugate_gradients(gram, jitter, cost, local.sets, free.coupling, residual)
        free_step = free.step(moved)
        slope = fitted @ step / cost
        promised = -(slope + local.gradient @ moved + free.slope @ free_step)
        if promised <= newton.TOLERANCE:
            return alpha + step, coef + free_step
        penalty = newton.parabola(
            slope + coef @ (columns.ridge * free_step),
            step @ moved / cost + free_step @ (columns.ridge * free_step),
        )
        change = moved + columns.design @ free_step
        length, local = newton.backtrack(
            likelihood.expand, local, scores, change, penalty, promised
        )
        alpha = alpha + length * step
        coef = coef + length * free_step
        fitted = fitted + length * moved
        scores = scores + length * change
    raise newton.no_convergence()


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
        residual_image = _symmetric_product(gram, jitter, residual)
        norm = dot(residual, residual_image)
        if iteration == 0:
            target = norm * min(max(norm / cost, 1e-4), 1e-3)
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


@compiled(fastmath=True)
def _symmetric_product(matrix: Floats, jitter: float, vector: Floats) -> Floats:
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
