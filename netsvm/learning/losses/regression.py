"""The losses for a number."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from netsvm.learning.losses.base import COSTS, CostLoss, Loss
from netsvm.learning.solution import Problem, Solution
from netsvm.learning.solvers.convergence import converging
from netsvm.outcomes.number import Number
from netsvm.parameters import Parameter


@dataclass(frozen=True)
class EpsilonInsensitive(CostLoss):
    """max(0, |y - f| - epsilon)."""

    name = "svr"
    sentence = "support vector regression"
    serves = (Number,)
    parameters: ClassVar = {"C": Parameter(COSTS), "epsilon": Parameter((0.1,), with_low=True)}

    epsilon: float = 0.1

    def primal(self, problem: Problem) -> Solution:
        from netsvm.learning.solvers.liblinear import epsilon_insensitive

        return epsilon_insensitive(problem.matrix, problem.y, self.C, self.epsilon, self.tol)

    def dual(self, problem: Problem) -> Solution:
        from netsvm.learning.solvers.libsvm import epsilon_insensitive

        solution = epsilon_insensitive(problem.centred, problem.y, self.C, self.epsilon, self.tol)
        return problem.uncentred_support(solution)


@dataclass(frozen=True)
class Squared(Loss):
    """(y - f)², against alpha ‖w‖²."""

    name = "ridge"
    sentence = "ridge regression"
    serves = (Number,)
    parameters: ClassVar = {"alpha": Parameter((0.1, 1.0, 10.0, 100.0))}

    alpha: float = 1.0

    @property
    def flexibility(self) -> float:
        return -self.alpha

    def primal(self, problem: Problem) -> Solution:
        from sklearn.linear_model import Ridge

        with converging():
            solver = Ridge(alpha=self.alpha, solver="cholesky").fit(problem.matrix, problem.y)
        return Solution(solver.coef_[None], np.array([solver.intercept_]))

    def dual(self, problem: Problem) -> Solution:
        from sklearn.kernel_ridge import KernelRidge

        mean = problem.y.mean()
        solver = KernelRidge(kernel="precomputed", alpha=self.alpha)
        with converging():
            solver.fit(problem.centred, problem.y - mean)
        return problem.uncentred(Solution(solver.dual_coef_[None], np.array([mean])))
