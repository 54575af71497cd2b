"""From a training set to a solver's problem, keeping apart what needs labels and what does not.

`Design` is label-free and shared by all inner folds and all values of C. `Problem` holds all
that is learned from labels, so each inner fold builds its own.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from netsvm.arrays import Floats, Ints, ratio
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import CovariateEncoder, Scaler, covariate_columns
from netsvm.errors import NetsvmError
from netsvm.evaluation.recipe import Recipe, Setting
from netsvm.graph.smoother import Smoother
from netsvm.learning.alignment import alignment_weights
from netsvm.learning.sample_kernels import SampleKernel
from netsvm.learning.solution import Loss, Solution
from netsvm.learning.solve import one_against_rest, solve
from netsvm.learning.sources import Space, SuppliedSpace, make_space, prefers_primal
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.signatures.ensembles import Rankings
from netsvm.signatures.evidence import Evidence, Subset

MOST_FOR_ALIGNMENT = 2000


class Inputs:
    """A recipe's tables as numbers, by encoders fitted on these samples alone."""

    def __init__(self, recipe: Recipe, data: Dataset, seed: int) -> None:
        self.recipe, self.seed, self.classes = recipe, seed, len(data.classes)
        self.encoders: dict[str, Scaler | CovariateEncoder] = {}
        if recipe.networks:
            standardize = recipe.kernels[0].name != "min"
            self.encoders[EXPRESSION] = Scaler.fit(data.expression, standardize)
        if recipe.covariates:
            covariates = covariate_columns(data.tables[CLINICAL], recipe.covariates)
            self.encoders[CLINICAL] = CovariateEncoder.fit(covariates, recipe.categorical)
        for name in recipe.matrices:
            self.encoders[name] = Scaler.fit(data.tables[name])
        for name in recipe.supplied:
            self.encoders[name] = Scaler.fit(data.tables[name][data.samples.index], False)
        self.values = {name: encode(data.tables[name]) for name, encode in self.encoders.items()}
        widths = {name: values.shape[1] for name, values in self.values.items()}
        if recipe.selection:
            widths[EXPRESSION] = recipe.selection.size
        self.primal = bool(recipe.random_features) or (
            recipe.kernels[0].name == "linear"
            and not recipe.supplied
            and all(loss.name != "svdd" and np.isfinite(loss.C) for loss in recipe.losses)
            and prefers_primal(len(data), sum(widths.values()))
        )

    @cached_property
    def other_sources(self) -> list[Source]:
        """The sources besides expression. They are linear, and the same all over the grid."""
        sources = []
        for name, values in self.values.items():
            if name in self.recipe.supplied:
                sources.append(Source(name, name, SuppliedSpace(values)))
            elif name != EXPRESSION:
                identity = Smoother.identity(values.shape[1])
                space = make_space(values, identity, SampleKernel(), primal=self.primal)
                sources.append(Source(name, name, space))
        return sources


@dataclass(frozen=True)
class Source:
    """One kernel of a model, and the table that it reads."""

    name: str
    table: str
    space: Space


class Design:
    """The sources at one setting of the kernels."""

    def __init__(self, inputs: Inputs, setting: Setting) -> None:
        self.inputs, self.recipe, self.setting = inputs, inputs.recipe, setting

    def problem(self, rows: Ints, y: np.ndarray) -> Problem:
        """Choose the genes and mix the kernels, by the labels `y` of `rows` alone."""
        genes = self._select(rows, y)
        sources = self._all_genes if genes is None else self._expression_sources(genes)
        sources = sources + self.inputs.other_sources
        return Problem(sources, self._mixture(sources, rows, y), genes, rows, y)

    @cached_property
    def _all_genes(self) -> list[Source]:
        return self._expression_sources(None)

    @cached_property
    def _subset(self) -> Subset:
        smoother = self.recipe.own_smoothers[self.setting.graph]
        return Subset(self.inputs.values[EXPRESSION], smoother)

    def _expression_sources(self, genes: Ints | None) -> list[Source]:
        sources = []
        for name, smoothers in self.recipe.networks.items():
            values, smoother = self.inputs.values[EXPRESSION], smoothers[self.setting.graph]
            space = make_space(
                values if genes is None else values[:, genes],
                smoother if genes is None else smoother.take(genes),
                self.setting.kernel,
                primal=self.inputs.primal,
                rescale=True,
                random_features=self.recipe.random_features,
                seed=self.inputs.seed,
            )
            sources.append(Source(name, EXPRESSION, space))
        return sources

    def _select(self, rows: Ints, y: np.ndarray) -> Ints | None:
        selection = self.recipe.selection
        if selection is None or selection.genes is not None:
            return selection.genes if selection else None
        evidence = Evidence(self._subset, rows, y, selection.size, selection.C)
        rankings = Rankings(selection.selector, evidence, self.inputs.seed, selection.bootstraps)
        genes = rankings.signature(selection.size, selection.ensemble)
        if not len(genes):
            raise NetsvmError(f"The selector {selection.selector} found no gene that varies.")
        return np.sort(genes)

    def _mixture(self, sources: list[Source], rows: Ints, y: np.ndarray) -> Floats:
        rule = self.recipe.weights
        if rule == "alignment" and len(sources) > 1:
            step = -(-len(rows) // MOST_FOR_ALIGNMENT)
            grams = [source.space.restricted(rows[::step]) for source in sources]
            grams = [gram @ gram.T for gram in grams] if self.inputs.primal else grams
            targets = (
                one_against_rest(y, self.inputs.classes) if self.inputs.classes else y[:, None]
            )
            return alignment_weights(grams, targets[::step].astype(float))
        weights = np.array([1.0 if isinstance(rule, str) else rule[s.name] for s in sources])
        return weights / weights.sum()


class Problem:
    """The mixed kernel of some rows, with each source scaled to variance 1, and their labels."""

    def __init__(
        self, sources: list[Source], mixture: Floats, genes: Ints | None, rows: Ints, y: np.ndarray
    ) -> None:
        self.sources, self.mixture, self.genes = sources, mixture, genes
        self.rows, self.y = rows, y
        self.primal = sources[0].space.primal
        self.shares = ratio(mixture, np.array([source.space.variance for source in sources]))
        self.gains = np.sqrt(self.shares) if self.primal else self.shares
        parts = [source.space.restricted(rows) for source in sources]
        for part, gain in zip(parts, self.gains, strict=True):
            part *= gain
        self._ends = np.cumsum([part.shape[1] for part in parts])
        self.matrix = reduce(partial(np.append, axis=1) if self.primal else np.add, parts)

    def solve(self, loss: Loss) -> Solution:
        """Solve, with higher decisions for the positive class: outside the sphere, for svdd."""
        solution = solve(self.matrix, self.y, loss, self.primal)
        return solution.rescaled(-np.ones(1), np.zeros(1)) if loss.name == "svdd" else solution

    def by_source(self, solution: Solution) -> list[tuple[Source, Solution]]:
        """Split a solution into one on each source's own space, without the intercept."""
        coefs = [solution.coef] * len(self.sources)
        if self.primal:
            coefs = np.split(solution.coef, self._ends[:-1], axis=1)
        return [
            (source, source.space.extended(gain * coef, self.rows, gain * solution.self_weight))
            for source, gain, coef in zip(self.sources, self.gains, coefs, strict=True)
        ]

    def decide(self, solution: Solution) -> Floats:
        """Give the decisions for all the design's samples, held-out ones too."""
        decision = solution.intercept
        for source, part in self.by_source(solution):
            matrix = source.space.matrix
            decision = decision + part(matrix, None if self.primal else matrix.diagonal())
        return decision

    def gene_weights(self, solution: Solution) -> tuple[Floats, Floats]:
        """Give the genes' weights, and the spread of X K for the mixture K of their kernels."""
        pairs = [pair for pair in self.by_source(solution) if pair[0].table == EXPRESSION]
        weights = np.sum([source.space.weights(part) for source, part in pairs], axis=0)
        if len(pairs) == 1:
            return weights, pairs[0][0].space.smoothed_spread
        shares = ratio(self.shares[: len(pairs)], self.shares[: len(pairs)].sum())
        mixed = [share * s.space.smoothed for share, (s, _) in zip(shares, pairs, strict=True)]
        return weights, np.sum(mixed, axis=0).std(axis=0)

    def encoder(self, inputs: Inputs, table: str) -> Scaler | CovariateEncoder:
        encoder = inputs.encoders[table]
        if table == EXPRESSION and self.genes is not None and isinstance(encoder, Scaler):
            return encoder.take(self.genes)
        return encoder
