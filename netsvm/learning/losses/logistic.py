"""The logistic loss, log(1 + exp(-y f)); multinomial for several classes."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from netsvm.arrays import Floats, Ints
from netsvm.graph.factor import factorize
from netsvm.learning.losses.base import COSTS, ClassLoss
from netsvm.learning.solution import Problem, Solution
from netsvm.learning.solvers.convergence import converging
from netsvm.outcomes.classes import Classes, TwoClasses
from netsvm.parameters import Parameter


@dataclass(frozen=True)
class Logistic(ClassLoss):
    name = "logistic"
    sentence = "class-weighted logistic regression"
    serves = (Classes,)
    sparse_serves = (TwoClasses,)
    parameters: ClassVar = {"C": Parameter(COSTS)}

    def primal(self, problem: Problem) -> Solution:
        return self._regression(problem.matrix, problem.y)

    def dual(self, problem: Problem) -> Solution:
        factor = factorize(problem.centred)
        solution = self._regression(factor.rows(np.arange(len(problem.y))), problem.y)
        return problem.uncentred(replace(solution, coef=factor.preimage(solution.coef)))

    def datafit(self, y: np.ndarray) -> Any:
        from netsvm.learning.solvers.sparse import LogisticDatafit

        return LogisticDatafit(y, self.sample_weights(y, y))

    def _regression(self, features: Floats, y: Ints) -> Solution:
        from sklearn.linear_model import LogisticRegression

        solver = LogisticRegression(solver="newton-cg", tol=self.tol / 100, max_iter=1000)
        means = features.mean(axis=0)
        with converging():
            # C goes into the weights, since scikit-learn's name for it depends on the version.
            solver.fit(features - means, y, sample_weight=self.C * self.sample_weights(y, y))
        return Solution(solver.coef_, solver.intercept_ - solver.coef_ @ means)
