"""The lasso, the elastic net and the network elastic net, along rising costs C.

With ρ = `l1_ratio`, the objective is C Σ loss + ρ‖β‖₁ + (1 - ρ)/2 βᵀQβ. For Q = I that is glmnet's
with alpha = ρ and lambda = 1/(nC). The covariates in `free` are not penalised.

Each cost starts from the solutions before it. Proximal Newton steps solve the problem on a working
set of genes, which grows until no other gene would leave 0.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from netsvm.arrays import Floats, Ints
from netsvm.learning.solvers.coordinate_descent import Quadratic, descend
from netsvm.learning.solvers.datafits import CoxDatafit, Datafit
from netsvm.learning.solvers.free import FreeColumns, eliminate, free_step
from netsvm.learning.solvers.gene_penalty import GenePenalty
from netsvm.outcomes import newton
from netsvm.outcomes.logistic import LogisticDatafit

__all__ = [
    "CoxDatafit",
    "GenePenalty",
    "LogisticDatafit",
    "SparseSolution",
    "elastic_net_path",
    "first_cost",
]

_FEWEST_NEWCOMERS = 20
_SLACK = 1e-7
"""A gene enters when its gradient exceeds the L1 penalty by this share, and so not by rounding."""


class SparseSolution(NamedTuple):
    """The scores are values @ coef + free @ gamma + intercept."""

    coef: Floats
    gamma: Floats
    intercept: float


def first_cost(values: Floats, free: Floats, datafit: Datafit, l1_ratio: float) -> float:
    """Give the C above which the first gene enters; 1 if none ever does, as without events."""
    columns = FreeColumns(free, datafit.expand, datafit.has_intercept)
    gradient = datafit.expand(columns.design @ columns.fit_alone()).gradient
    steepest = np.abs(gradient @ values).max(initial=0.0)
    return float(l1_ratio / steepest) if steepest > 1e-12 else 1.0


def elastic_net_path(
    values: Floats,
    free: Floats,
    datafit: Datafit,
    costs: Sequence[float] | Floats,
    l1_ratio: float,
    penalty: GenePenalty | sparse.sparray | None = None,
    max_genes: int | None = None,
) -> list[SparseSolution]:
    """Give the solution at each cost.

    Parameters
    ----------
    values : (samples, genes) array
    free : (samples, covariates) array
    penalty : GenePenalty, sparse array or None
        Q, or None for the identity. Its rows after the first `genes` are unmeasured genes, which
        have no data and no L1 term. A `GenePenalty` keeps its work from one call to the next.
    max_genes : int, optional
        The list ends before the first solution with more non-zero genes than this.
    """
    if l1_ratio == 1:
        penalty = None
    if penalty is not None and not isinstance(penalty, GenePenalty):
        penalty = GenePenalty(penalty, values.shape[1])
    path = _Path(values, free, datafit, penalty)
    solutions = []
    for cost in costs:
        path.solve(l1_ratio / float(cost), (1 - l1_ratio) / float(cost))
        if max_genes is not None and np.count_nonzero(path.coef) > max_genes:
            break
        solutions.append(path.solution())
    return solutions


class _Path:
    """The latest solution of Σ loss + l1 ‖β‖₁ + l2/2 βᵀSβ, from which the next one starts."""

    def __init__(
        self, values: Floats, free: Floats, datafit: Datafit, penalty: GenePenalty | None
    ) -> None:
        self.datafit = datafit
        self.penalty = penalty
        self.means = values.mean(axis=0, dtype=float)
        self.rows = np.subtract(values.T, self.means[:, None], order="C")
        self.columns = FreeColumns(free, datafit.expand, datafit.has_intercept)
        self.coef = np.zeros(len(self.rows))
        self.coef_before = self.coef.copy()
        self.free_coef = self.columns.fit_alone()
        self.scores = self.columns.design @ self.free_coef
        self.local = datafit.expand(self.scores)
        self._update_gradients()

    def solution(self) -> SparseSolution:
        intercept = self.columns.intercept(self.free_coef)
        if self.datafit.has_intercept:
            intercept -= float(self.means @ self.coef)
        return SparseSolution(self.coef.copy(), self.columns.gamma(self.free_coef), intercept)

    def solve(self, l1: float, l2: float) -> None:
        working = np.union1d(np.flatnonzero(self.coef), self._newcomers(self.coef != 0, l1, l2))
        self._carry_on()
        while len(working):
            self._solve_on(working, l1, l2)
            self._update_gradients()
            newcomers = self._newcomers(working, l1, l2)
            if not len(newcomers):
                return
            working = np.union1d(working, newcomers)

    def _carry_on(self) -> None:
        """Repeat the path's last move, with genes stopping at 0, which saves Newton steps."""
        used = np.flatnonzero(self.coef)
        guess = 2 * self.coef[used] - self.coef_before[used]
        guess[guess * self.coef[used] < 0] = 0
        self.coef_before = self.coef.copy()
        self.scores = self.scores + (guess - self.coef[used]) @ self.rows[used]
        self.coef[used] = guess
        self.local = self.datafit.expand(self.scores)

    def _update_gradients(self) -> None:
        self.data_gradient = self.rows @ self.local.gradient
        self.pull = self.coef if self.penalty is None else self.penalty.times(self.coef)

    def _newcomers(self, working: np.ndarray, l1: float, l2: float) -> Ints:
        """Give the genes outside the working set that most want to leave 0."""
        steepness = np.abs(self.data_gradient + l2 * self.pull)
        steepness[working] = 0
        wanting = np.flatnonzero(steepness > l1 * (1 + _SLACK))
        room = max(_FEWEST_NEWCOMERS, int(np.count_nonzero(self.coef)))
        return wanting[np.argsort(-steepness[wanting], kind="stable")[:room]]

    def _solve_on(self, working: Ints, l1: float, l2: float) -> None:
        rows = self.rows[working]
        block = np.zeros((0, 0)) if self.penalty is None else self.penalty.block(working)
        for _ in range(newton.MAX_STEPS):
            if self._step(working, rows, block, l1, l2) <= newton.TOLERANCE:
                return
        raise newton.no_convergence()

    def _step(self, working: Ints, rows: Floats, block: Floats, l1: float, l2: float) -> float:
        """Take one proximal Newton step, and give the gain that it promised."""
        coef = self.coef[working]
        pull = block @ coef if len(block) else coef
        free_products = self.local.hessian_times(self.columns.rows)
        free = eliminate(self.columns.rows, free_products, self.local.gradient, self.free_coef)
        products = self.local.hessian_times(rows)
        if len(free.coupling):
            products -= (rows @ free.coupling.T) @ free.coupling
        slope = rows @ free.gradient + l2 * pull
        step = descend(Quadratic(rows, products, block, l2, slope), l1, coef) - coef
        moved = step @ rows
        follow = free_step(free, moved)
        change = moved + self.columns.design @ follow

        ridge_step = self.columns.ridge * follow
        linear = l2 * pull @ step + self.free_coef @ ridge_step
        bend = l2 * step @ (block @ step if len(block) else step) + follow @ ridge_step
        absolute = _absolute_growth(coef, step, l1)
        quadratic = newton.parabola(linear, bend)
        promised = -(self.local.gradient @ change + linear + absolute(1.0))
        if promised <= newton.TOLERANCE:
            length = 1.0
            self.local = self.datafit.expand(self.scores + change)
        else:
            length, self.local = newton.backtrack(
                self.datafit.expand,
                self.local,
                self.scores,
                change,
                lambda length: absolute(length) + quadratic(length),
                promised,
            )
        self.coef[working] = coef + length * step
        self.free_coef = self.free_coef + length * follow
        self.scores = self.scores + length * change
        return float(promised)


def _absolute_growth(coef: Floats, step: Floats, l1: float) -> Callable[[float], float]:
    """Give the growth of the L1 penalty along a step, by the share of it that is taken."""
    return lambda length: l1 * float((np.abs(coef + length * step) - np.abs(coef)).sum())
