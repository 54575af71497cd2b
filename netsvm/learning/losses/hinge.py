"""The support vector classifier's loss, max(0, 1 - y f)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from netsvm.arrays import Ints
from netsvm.errors import ConvergenceError
from netsvm.learning.losses.base import COSTS, ClassLoss
from netsvm.learning.solution import Problem, Solution
from netsvm.learning.solvers.convergence import ADVICE, short_limit, step_limit
from netsvm.outcomes.classes import Classes
from netsvm.outcomes.metrics import one_against_rest
from netsvm.parameters import Parameter

if TYPE_CHECKING:
    from netsvm.learning.solvers.smo import HingeDual


@dataclass(frozen=True)
class Hinge(ClassLoss):
    """Several classes are fitted one against the rest. An infinite C is the hard margin."""

    name = "svc"
    sentence = "a class-weighted support vector machine"
    serves = (Classes,)
    parameters: ClassVar = {"C": Parameter(COSTS, with_high=True)}

    @property
    def needs_separation(self) -> bool:
        return math.isinf(self.C)

    @property
    def has_primal(self) -> bool:
        return not self.needs_separation

    def primal(self, problem: Problem) -> Solution:
        from netsvm.learning.solvers import liblinear

        parts = []
        for target in one_against_rest(problem.y).T:
            weights = self.sample_weights(target, problem.y)
            parts.append(liblinear.hinge(problem.matrix, target, weights, self.C, self.tol))
        return Solution.stack(parts)

    def dual(self, problem: Problem) -> Solution:
        return self.solve_grid([self], problem)[0]

    @classmethod
    def solve_grid(cls, losses: Sequence[Self], problem: Problem) -> list[Solution]:
        if problem.primal:
            return super().solve_grid(losses, problem)
        from netsvm.learning.solvers.smo import HingeDual

        parts: list[list[Solution]] = [[] for _ in losses]
        for target in one_against_rest(problem.y).T:
            solver = HingeDual(problem.matrix, problem.means, target)
            for loss, part in zip(losses, parts, strict=True):
                part.append(loss._two_classes(solver, problem, target))
        return [problem.uncentred_support(Solution.stack(part)) for part in parts]

    def _two_classes(self, solver: "HingeDual", problem: Problem, target: Ints) -> Solution:
        weights = self.sample_weights(target, problem.y)
        if not self.needs_separation:
            steps = short_limit(len(target))
            if solution := solver.solve(self.C * weights, self.tol, steps):
                return solution
            if step_limit(problem.centred, self.C) <= steps:
                raise ConvergenceError(ADVICE)
        # libsvm sets settled samples aside, which pays on a long run.
        from netsvm.learning.solvers import libsvm

        return libsvm.hinge(problem.centred, target, weights, self.C, self.tol)
