"""Any scikit-learn estimator as a learner, a fit and a model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from netsvm.arrays import Floats, Ints, ratio, spread
from netsvm.data.preprocessing import Scaler
from netsvm.errors import NetsvmError, counted
from netsvm.graph.smoother import Smoother
from netsvm.learning.component import Component, Encoder
from netsvm.learning.fit import Fit
from netsvm.learning.gene_table import gene_table, loadings
from netsvm.learning.learners import Learner
from netsvm.learning.losses.base import Loss
from netsvm.learning.losses.outside import OutsideLoss
from netsvm.learning.model import Model
from netsvm.names import EXPRESSION
from netsvm.outcomes.responses import Response
from netsvm.plugins import users_code

Values = Mapping[str, Floats]
"""The encoded tables that a model reads, by name."""
_MOST_FOR_SLOPES = 2000


@dataclass(frozen=True)
class Decider:
    """A fitted estimator, and the way from a model's tables to its decisions."""

    estimator: Any
    loss: OutsideLoss
    smoother: Smoother
    columns: list[str]
    outputs: int

    def __call__(self, values: Values) -> Floats:
        return self.on(features(values, self.smoother, self.columns))

    def on(self, X: pd.DataFrame) -> Floats:
        name = type(self.estimator).__name__
        with users_code(name):
            decision = self.loss.decide(self.estimator, X).astype(float).reshape(len(X), -1)
        if decision.shape[1] != self.outputs or not np.isfinite(decision).all():
            raise NetsvmError(
                f"{name} must give each sample {counted(self.outputs, 'finite decision')}."
            )
        return decision


def features(values: Values, smoother: Smoother, columns: list[str]) -> pd.DataFrame:
    """Put the smoothed expression beside the other tables. A pipeline may need the genes' names."""
    parts = [smoother.root(own) if name == EXPRESSION else own for name, own in values.items()]
    return pd.DataFrame(np.hstack(parts), columns=columns)


@dataclass(frozen=True, eq=False)
class EstimatorLearner(Learner):
    """`values` and `encoders` are on the `genes` alone, if there are any."""

    template: Any
    values: Values
    encoders: Mapping[str, Encoder]
    smoother: Smoother
    outputs: int
    seed: int
    genes: Ints | None = None

    @cached_property
    def X(self) -> pd.DataFrame:
        columns = [
            feature if name == EXPRESSION else f"{name}:{feature}"
            for name, encoder in self.encoders.items()
            for feature in encoder.columns
        ]
        return features(self.values, self.smoother, columns)

    def fit(self, rows: Ints, y: np.ndarray, losses: Sequence[Loss]) -> list[Fit]:
        (loss,) = losses
        assert isinstance(loss, OutsideLoss)
        X = self.X.iloc[rows]
        with users_code(type(self.template).__name__):
            estimator = clone(self.template)
            unset = [name for name, value in estimator.get_params().items() if value is None]
            seeds = [name for name in unset if name.rpartition("__")[2] == "random_state"]
            estimator.set_params(**dict.fromkeys(seeds, self.seed)).fit(X, loss.target(y))
        decider = Decider(estimator, loss, self.smoother, list(X.columns), self.outputs)
        gain, offset = np.ones(self.outputs), np.zeros(self.outputs)
        return [EstimatorFit(self, decider, gain, offset, self.genes)]


@dataclass(frozen=True)
class EstimatorFit(Fit):
    """The decision is `gain` times the estimator's own, plus `offset`."""

    learner: EstimatorLearner
    decider: Decider
    gain: Floats
    offset: Floats
    genes: Ints | None = None
    mixture: dict[str, float] = field(default_factory=dict)

    def decisions(self) -> Floats:
        return self.gain * self.decider.on(self.learner.X) + self.offset

    def rescaled(self, gain: Floats, offset: Floats) -> Self:
        return replace(self, gain=gain * self.gain, offset=gain * self.offset + offset)

    def of_genes(self) -> Floats:
        """Give the decisions for patients who are average in all but their expression."""
        X = self.learner.X.copy()
        others = X.columns[self.learner.values[EXPRESSION].shape[1] :]
        X[others] = np.tile(X[others].mean(), (len(X), 1))
        return self.gain * self.decider.on(X)

    def loadings(self, batch: Ints | None = None) -> Floats:
        return loadings(self.learner.values[EXPRESSION], self.of_genes(), batch)

    def model(
        self,
        encoders: Mapping[str, Encoder],
        response: Response,
        ties: np.random.Generator | None,
        batch: Ints | None = None,
    ) -> Model:
        learner = self.learner
        components = {name: Component(encoder, []) for name, encoder in learner.encoders.items()}
        table, slopes = pd.DataFrame(), {}
        if ties is not None:
            slopes = self._nearest_line()
        if ties is not None and EXPRESSION in components:
            loading = self.loadings(batch)
            measures = {"weight": loading * np.nan, "score": loading * np.nan, "loading": loading}
            genes = learner.encoders[EXPRESSION].features
            table = gene_table(genes, response.outputs, measures, learner.smoother.degree, "", ties)
        return EstimatorModel(
            response,
            components,
            self.offset,
            table,
            decider=self.decider,
            gain=self.gain,
            slopes=slopes,
        )

    def _nearest_line(self) -> dict[str, Floats]:
        """Regress the decisions on the standardised tables, with a ridge."""
        rows = slice(None, None, len(self.learner.X) // _MOST_FOR_SLOPES + 1)
        tables = {name: own[rows] for name, own in self.learner.values.items()}
        z = {name: ratio(own - own.mean(axis=0), spread(own)) for name, own in tables.items()}
        gram = np.sum([own @ own.T for own in z.values()], axis=0)
        ridge = 0.1 * gram.diagonal().mean() or 1.0
        dual = np.linalg.solve(gram + ridge * np.eye(len(gram)), self.decisions()[rows])
        return {name: dual.T @ own for name, own in z.items()}


@dataclass(frozen=True, repr=False, kw_only=True)
class EstimatorModel(Model):
    """A model around an estimator of the user's. It has no weights, no formula and no file.

    `slopes` are those of the nearest linear score. They only tell how much absent genes matter.
    """

    decider: Decider
    gain: Floats
    slopes: dict[str, Floats]

    @property
    def estimator(self) -> Any:
        """The fitted estimator, which takes scaled and smoothed values."""
        return self.decider.estimator

    def evaluate(self, tables: Mapping[str, pd.DataFrame]) -> Floats:
        values = {
            name: own.values(tables[name], self.fills) for name, own in self.components.items()
        }
        return self.gain * self.decider(values) + self.intercept

    def _slopes(self, name: str) -> Floats:
        return self.slopes[name]


def on_genes(
    values: Values, encoders: Mapping[str, Encoder], genes: Ints
) -> tuple[Values, Mapping[str, Encoder]]:
    """Keep some columns of the expression."""
    scaler = encoders[EXPRESSION]
    assert isinstance(scaler, Scaler)
    return {**values, EXPRESSION: values[EXPRESSION][:, genes]}, {
        **encoders,
        EXPRESSION: scaler.take(genes),
    }
