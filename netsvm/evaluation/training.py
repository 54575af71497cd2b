"""Tuning, fitting and calibrating one model on one training set, in a fold or on a whole cohort."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, stream
from netsvm.evaluation.grid import ModelGrid, Setting
from netsvm.evaluation.preparation import Learners
from netsvm.evaluation.training_set import TrainingSet
from netsvm.learning.fit import Fit
from netsvm.learning.losses.base import Loss
from netsvm.learning.model import Model
from netsvm.names import CLINICAL
from netsvm.outcomes.base import HeldOut
from netsvm.outcomes.responses import ClassResponse, Response

Point = tuple[Setting, Loss]


@dataclass(frozen=True)
class Trained:
    """A tuned and calibrated fit. `scores` has a row for each of the grid's `points`."""

    learners: Learners
    points: list[Point]
    scores: Floats
    chosen: int
    fit: Fit
    response: Response

    @property
    def samples(self) -> TrainingSet:
        return self.learners.samples

    @cached_property
    def model(self) -> Model:
        ties = stream(self.samples.seed, "ranks")
        return self.fit.model(self.samples.encoders, self.response, ties, self.samples.batch)

    @property
    def bare_model(self) -> Model:
        """The model without its table of genes, which costs as much as the fit."""
        return self.fit.model(self.samples.encoders, self.response, None)

    @property
    def tuning(self) -> pd.DataFrame:
        table = pd.DataFrame([self.learners.grid.parameters(*point) for point in self.points])
        direction = self.samples.tuning_metric.direction
        table["inner_score"] = direction * self.scores.mean(axis=1)
        table["chosen"] = table.index == self.chosen
        return table

    def refit(self, outcome_rows: Ints) -> Fit:
        """Fit again at the chosen setting, with each sample given the outcome of another row."""
        setting, loss = self.points[self.chosen]
        rows = self.samples.rows
        learner = self.learners.at(setting, rows, outcome_rows)
        return learner.refit(rows, self.samples.target[outcome_rows], loss, self.fit)


def tuned(grid: ModelGrid, samples: TrainingSet) -> Trained:
    """Tune on inner folds, and fit on all the samples. The decisions are not yet on any scale."""
    learners = Learners(grid, samples)
    points, scores = _tune(learners)
    flexibility = np.array([loss.flexibility for _, loss in points])
    chosen = choose(scores, flexibility)
    fit = _fit(learners, points[chosen], samples.rows)
    return Trained(learners, points, scores, chosen, fit, Response())


def train(grid: ModelGrid, samples: TrainingSet, calibration_folds: int) -> Trained:
    """Tune, fit, and calibrate on fresh folds."""
    found = tuned(grid, samples)
    fit = found.fit
    held_out = _held_out(found.learners, found.points[found.chosen], calibration_folds)
    gain, offset, response = samples.outcome.calibrate(
        samples.y,
        samples.calibration_weights,
        fit.decisions(),
        held_out,
        samples.values.get(CLINICAL),
    )
    if isinstance(response, ClassResponse):
        response = replace(response, threshold=grid.threshold)
    return replace(found, fit=fit.rescaled(gain, offset), response=response)


def choose(scores: Floats, flexibility: Floats) -> int:
    """Give the row with the best mean over the inner folds; of equal ones, the least flexible."""
    return int(np.lexsort((flexibility, -scores.mean(axis=1).round(12)))[0])


def _tune(learners: Learners) -> tuple[list[Point], Floats]:
    grid = learners.grid
    samples = learners.samples
    points: list[Point] = []
    scores = []
    for setting in grid.settings():
        losses = grid.losses
        if not grid.selection:
            losses = learners.at(setting, samples.rows).candidates(samples.target, losses)
        by_fold = []
        for (rows, _), score in samples.inner_folds:
            fits = learners.at(setting, rows).fit(rows, samples.target[rows], losses)
            by_fold.append([score(fit.decisions()) for fit in fits])
        points += [(setting, loss) for loss in losses]
        scores.append(np.transpose(by_fold))
    return points, np.vstack(scores)


def _fit(learners: Learners, point: Point, rows: Ints) -> Fit:
    setting, loss = point
    return learners.at(setting, rows).fit(rows, learners.samples.target[rows], [loss])[0]


def _held_out(learners: Learners, point: Point, folds: int) -> Iterator[HeldOut]:
    for rows, test in learners.samples.calibration_folds(folds):
        yield HeldOut(rows, test, _fit(learners, point, rows).decisions())
