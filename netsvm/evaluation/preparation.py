"""From a training set to a learner, at one setting of a model's grid."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from netsvm.arrays import Floats, Ints
from netsvm.errors import NetsvmError
from netsvm.evaluation.grid import ModelGrid, Selection, Setting
from netsvm.evaluation.training_set import TrainingSet
from netsvm.graph.smoother import Smoother
from netsvm.learning.learners import (
    KernelLearner,
    Learner,
    Mixing,
    NamedSource,
    aligned_weights,
    given_weights,
)
from netsvm.learning.sources import PlainSource, allows_primal, make_source, prefers_primal
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.signatures.ensembles import Rankings
from netsvm.signatures.evidence import Evidence, Subset
from netsvm.signatures.selectors import SELECTORS


class Learners:
    """A model's learners on one training set. Each is prepared once, unless it selects genes."""

    def __init__(self, grid: ModelGrid, samples: TrainingSet) -> None:
        self.grid = grid
        self.samples = samples
        self._prepared: dict[Setting, Learner] = {}
        self._subsets: dict[int, Subset] = {}

    def at(self, setting: Setting, rows: Ints, outcome_rows: Ints | None = None) -> Learner:
        """Give the learner that will be fitted on `rows`.

        Any signature is chosen on those rows alone, by their outcome or that of `outcome_rows`.
        """
        selection = self.grid.selection
        if selection and selection.genes is None:
            dealt = rows if outcome_rows is None else outcome_rows
            return self.grid.kind.prepare(
                self, setting, self._select(selection, setting, rows, dealt)
            )
        if setting not in self._prepared:
            if self._primal:
                self._prepared.clear()  # Each is as large as the expression itself.
            self._prepared[setting] = self.grid.kind.prepare(
                self, setting, selection.genes if selection else None
            )
        return self._prepared[setting]

    @property
    def expression(self) -> Floats:
        return self.samples.values.get(EXPRESSION, np.empty((0, 0)))

    def kernel_learner(self, setting: Setting, genes: Ints | None) -> Learner:
        grid = self.grid
        smoothers = {name: points[setting.graph] for name, points in grid.networks.items()}
        values = self.expression
        if genes is not None:
            values = values[:, genes]
            smoothers = {name: smoother.take(genes) for name, smoother in smoothers.items()}
        sources = []
        for name, smoother in smoothers.items():
            source = make_source(
                values,
                smoother,
                setting.kernel,
                primal=self._primal,
                rescale=True,
                random_features=grid.random_features,
                seed=self.samples.seed,
            )
            sources.append(NamedSource(name, EXPRESSION, source))
        degree = smoothers.get(EXPRESSION, Smoother.identity(0)).degree
        return KernelLearner(sources + self._others, self._mixing, self.free, genes, degree)

    @cached_property
    def _primal(self) -> bool:
        grid = self.grid
        if grid.random_features:
            return True
        widths = {name: values.shape[1] for name, values in self.samples.values.items()}
        if grid.selection:
            widths[EXPRESSION] = grid.selection.size
        possible = allows_primal(grid.kernels[0], grid.losses) and not grid.supplied
        return possible and prefers_primal(len(self.samples.rows), sum(widths.values()))

    @property
    def free(self) -> Floats | None:
        return self.samples.values.get(CLINICAL) if self.grid.frees_covariates else None

    @cached_property
    def _others(self) -> list[NamedSource]:
        """The sources besides expression. They are linear, and the same all over the grid."""
        sources = []
        for name, values in self.samples.values.items():
            if name == EXPRESSION or (name == CLINICAL and self.grid.frees_covariates):
                continue
            if name in self.grid.supplied:
                sources.append(NamedSource(name, name, PlainSource(values, primal=False)))
            else:
                source = make_source(
                    values, Smoother.identity(values.shape[1]), primal=self._primal
                )
                sources.append(NamedSource(name, name, source))
        return sources

    @property
    def _mixing(self) -> Mixing:
        rule = self.grid.weights
        if rule == "alignment":
            return aligned_weights(self.samples.outcome.signal)
        return given_weights({} if isinstance(rule, str) else rule)

    def _select(self, selection: Selection, setting: Setting, rows: Ints, dealt: Ints) -> Ints:
        if setting.graph not in self._subsets:
            smoother = self.grid.own_smoothers[setting.graph]
            self._subsets[setting.graph] = Subset(self.samples.values[EXPRESSION], smoother)
        outcome = self.samples.outcome.viewed_as(SELECTORS[selection.selector].serves)
        assert outcome is not None
        patients = self.samples.data.samples.iloc[dealt]
        usable = outcome.usable(patients)
        y = outcome.target(patients[usable])
        subset = self._subsets[setting.graph]
        evidence = Evidence(subset, rows[usable], y, selection.size, selection.C, outcome)
        rankings = Rankings(selection.selector, evidence, self.samples.seed, selection.bootstraps)
        genes = rankings.signature(selection.size, selection.ensemble)
        if not len(genes):
            raise NetsvmError(f"The selector {selection.selector} found no gene that varies.")
        return np.sort(genes)
