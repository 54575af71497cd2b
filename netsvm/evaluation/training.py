"""Tuning, fitting and calibrating one model on one training set.

Cross-validation and the final model both go through `Training`, which is handed the training
samples and nothing else. That is what keeps test folds out of everything fitted.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from netsvm.arrays import Floats, Ints, ratio, spread, stream
from netsvm.data.dataset import Dataset
from netsvm.evaluation.design import Design, Inputs, Problem
from netsvm.evaluation.metrics import primary_score
from netsvm.evaluation.recipe import Recipe, Setting
from netsvm.evaluation.splits import Scheme
from netsvm.learning.gene_table import gene_table
from netsvm.learning.model import Calibration, Model, Task, View
from netsvm.learning.solution import Loss, Solution
from netsvm.learning.solve import one_against_rest
from netsvm.learning.terms import LinearTerm
from netsvm.names import EXPRESSION


@dataclass(frozen=True)
class Fit:
    """A trained model, with what led to it."""

    model: Model
    tuning: pd.DataFrame
    design: Design
    problem: Problem
    loss: Loss
    solution: Solution

    @property
    def mixture(self) -> dict[str, float]:
        """The weight of each source's kernel."""
        names = [source.name for source in self.problem.sources]
        return dict(zip(names, self.problem.mixture.tolist(), strict=True))


class Training:
    """One training set. `purpose` tells its random streams from those of other folds."""

    def __init__(self, recipe: Recipe, data: Dataset, scheme: Scheme, *purpose: object) -> None:
        self.recipe, self.scheme, self.purpose = recipe, scheme, purpose
        self.weights = data.censoring_weights()[data.labelled_rows]
        self.data = data.labelled()
        self.seed = int(stream(scheme.seed, "training", *purpose).integers(2**31))
        self.inputs = Inputs(recipe, self.data, self.seed)
        self.classes = len(data.classes)
        self.y = self.data.y
        if not self.classes:
            # A standardised outcome lets one grid of C and epsilon suit any unit.
            self.y = ratio(self.y - self.y.mean(), self.y.std())
        self._designs: dict[Setting, Design] = {}

    def fit(self, calibration_folds: int) -> Fit:
        """Tune on inner folds, fit on all samples, and calibrate on fresh folds."""
        setting, loss, tuning = self._tune()
        design = self._design(setting)
        held_out = self._held_out(design, loss, calibration_folds) if self.classes else None
        problem = design.problem(np.arange(len(self.y)), self.y)
        solution, calibration = problem.solve(loss), None
        if held_out is None:
            solution = solution.rescaled(self.data.y.std()[None], self.data.y.mean()[None])
        else:
            threshold, calibration = calibrate(held_out, self.y, self.weights)
            gain, offset = _common_scale(problem.decide(solution))
            solution = solution.rescaled(gain, offset - threshold)
        model = self._model(problem, solution, calibration)
        return Fit(model, tuning, design, problem, loss, solution)

    def _design(self, setting: Setting) -> Design:
        if setting not in self._designs:
            if self.inputs.primal:
                self._designs.clear()  # Each is as large as the expression itself.
            self._designs[setting] = Design(self.inputs, setting)
        return self._designs[setting]

    def _tune(self) -> tuple[Setting, Loss, pd.DataFrame]:
        splits = self.scheme.split(self.data, self.scheme.inner_folds, "inner", *self.purpose)
        settings = self.recipe.settings()
        grid = [(setting, loss) for setting in settings for loss in self.recipe.losses]
        scores = np.vstack(
            [
                np.transpose([self._scores(setting, *split) for split in splits])
                for setting in settings
            ]
        )
        best = choose(scores, np.array([loss.flexibility for _, loss in grid]))
        table = pd.DataFrame([self.recipe.parameters(*point) for point in grid])
        table = table.assign(inner_score=scores.mean(axis=1), chosen=table.index == best)
        return *grid[best], table

    def _scores(self, setting: Setting, train: Ints, test: Ints) -> list[float]:
        problem = self._design(setting).problem(train, self.y[train])
        decisions = (problem.decide(problem.solve(loss))[test] for loss in self.recipe.losses)
        return [primary_score(self.y[test], d, self.weights[test], self.classes) for d in decisions]

    def _held_out(self, design: Design, loss: Loss, folds: int) -> Floats:
        """Score each sample by a model that did not see it, on the common scale."""
        result = np.empty(one_against_rest(self.y, self.classes).shape)
        for train, test in self.scheme.split(self.data, folds, "calibration", *self.purpose):
            problem = design.problem(train, self.y[train])
            decision = problem.decide(problem.solve(loss))
            gain, offset = _common_scale(decision[train])
            result[test] = gain * decision[test] + offset
        return result

    def _model(
        self, problem: Problem, solution: Solution, calibration: Calibration | None
    ) -> Model:
        views: dict[str, View] = {}
        for source, part in problem.by_source(solution):
            encoder = problem.encoder(self.inputs, source.table)
            view = View(encoder, [], source.table in self.recipe.supplied)
            views.setdefault(source.table, view).terms.append(source.space.term(part))
        table = pd.DataFrame()
        if EXPRESSION in views:
            table = gene_table(
                views[EXPRESSION].encoder.features,
                self.data.classes[-len(solution.coef) :] or [""],
                *problem.gene_weights(solution),
                problem.sources[0].space.smoother.degree,
                isinstance(views[EXPRESSION].terms[0], LinearTerm),
                stream(self.seed, "ranks"),
            )
        task: Task = "classification" if self.classes else "regression"
        return Model(task, self.data.classes, views, solution.intercept, calibration, table)


def choose(scores: Floats, flexibility: Floats) -> int:
    """Give the least flexible row within a standard error of the best; of those, the highest.

    `scores` has a column for each inner fold. The plain maximum is a lottery, and the list of
    genes with it.
    """
    mean = scores.mean(axis=1).round(12)
    error = scores[mean.argmax()].std(ddof=1) / np.sqrt(scores.shape[1])
    return int(np.lexsort((-mean, flexibility, mean < mean.max() - error))[0])


def calibrate(held_out: Floats, y: Ints, weights: Floats) -> tuple[Floats, Calibration]:
    """Learn thresholds, midway between the classes' mean decisions, and Platt's sigmoids."""
    fitted = []
    for positive, values in zip(one_against_rest(y).T, held_out.T, strict=True):
        means = np.bincount(positive, weights * values) / np.bincount(positive, weights)
        # The light penalty only matters when the classes separate, and the slope would diverge.
        sigmoid = LogisticRegression(C=10, solver="newton-cholesky")
        sigmoid.fit((values - means.mean())[:, None], positive, sample_weight=weights)
        slope, bias = sigmoid.coef_[0, 0], sigmoid.intercept_[0]
        if slope < 0:
            # Worse than chance is chance; a falling curve would turn the model upside down.
            slope, bias = 0.0, logit(np.average(positive, weights=weights))
        fitted.append((means.mean(), slope, bias))
    thresholds, slopes, biases = np.array(fitted).T
    return thresholds, Calibration(slopes, biases)


def _common_scale(training_decisions: Floats) -> tuple[Floats, Floats]:
    """Give the gain and offset that standardise a model's decisions on its training samples."""
    deviation = spread(training_decisions)
    gain = ratio(np.ones(len(deviation)), deviation)
    return gain, -gain * training_decisions.mean(axis=0)
