"""A learner's answer on its own samples, and the model that it becomes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, ratio
from netsvm.data.preprocessing import Scaler
from netsvm.learning.component import Component, Encoder
from netsvm.learning.gene_table import gene_table, loadings
from netsvm.learning.model import Model
from netsvm.learning.solution import Solution
from netsvm.learning.sources import Source
from netsvm.learning.terms import LinearTerm
from netsvm.names import EXPRESSION
from netsvm.outcomes.responses import Response


class Part(NamedTuple):
    """What one source adds to the decision. `share` is what its kernel was multiplied by."""

    table: str
    source: Source
    solution: Solution
    share: float = 1.0


class Fit(ABC):
    """Whatever gives decisions.

    Attributes
    ----------
    genes : array, optional
        The columns of the expression that are used, if not all.
    mixture : dict
        The weight of each penalised source's kernel.
    """

    genes: Ints | None
    mixture: dict[str, float]

    @abstractmethod
    def decisions(self) -> Floats:
        """Give the decisions on all the learner's samples, held-out ones too."""

    @abstractmethod
    def rescaled(self, gain: Floats, offset: Floats) -> Self:
        """Give gain × the decision + offset."""

    @abstractmethod
    def of_genes(self) -> Floats:
        """Give the expression's part of the decisions."""

    @abstractmethod
    def loadings(self, batch: Ints | None = None) -> Floats:
        """Give each used gene's correlation with that part, by output, within any batches."""

    @abstractmethod
    def model(
        self,
        encoders: Mapping[str, Encoder],
        response: Response,
        ties: np.random.Generator | None,
        batch: Ints | None = None,
    ) -> Model:
        """Give the model that stands alone. Without `ties`, it has no table of genes."""

    def network_measures(self) -> dict[str, float]:
        """Say how the weights lie on the network, if there are both."""
        return {}


@dataclass(frozen=True)
class KernelFit(Fit):
    """The decision is `intercept` plus the parts. `degree` counts each used gene's neighbours."""

    parts: list[Part]
    intercept: Floats
    degree: Ints
    genes: Ints | None = None
    mixture: dict[str, float] = field(default_factory=dict)

    @property
    def on_genes(self) -> list[Part]:
        """The parts that read the expression, the model's own network first."""
        return [part for part in self.parts if part.table == EXPRESSION]

    def decisions(self) -> Floats:
        decision = self.intercept
        for part in self.parts:
            decision = decision + part.source.decisions(part.solution)
        return decision

    def rescaled(self, gain: Floats, offset: Floats) -> Self:
        parts = [part._replace(solution=part.solution.times(gain)) for part in self.parts]
        return replace(self, parts=parts, intercept=gain * self.intercept + offset)

    def of_genes(self) -> Floats:
        return np.sum([part.source.decisions(part.solution) for part in self.on_genes], axis=0)

    def loadings(self, batch: Ints | None = None) -> Floats:
        return loadings(self.on_genes[0].source.values, self.of_genes(), batch)

    def gene_measures(self, batch: Ints | None = None) -> dict[str, Floats]:
        """Give the used genes' weights, scores and loadings.

        Smoothing shrinks well-connected genes most. The score undoes that: it is the weight over
        the spread of the gene's column of X K, for the mixture K of the kernels.
        """
        parts = self.on_genes
        weights = np.sum([part.source.weights(part.solution) for part in parts], axis=0)
        deviation = parts[0].source.smoothed_spread
        if len(parts) > 1:
            total = sum(part.share for part in parts)
            mixed = [ratio(part.share, total) * part.source.smoothed for part in parts]
            deviation = np.sum(mixed, axis=0).std(axis=0)
        return {
            "weight": weights,
            "score": ratio(weights, deviation),
            "loading": self.loadings(batch),
        }

    def model(
        self,
        encoders: Mapping[str, Encoder],
        response: Response,
        ties: np.random.Generator | None,
        batch: Ints | None = None,
    ) -> Model:
        components: dict[str, Component] = {}
        for table, source, solution, _ in self.parts:
            encoder = encoders[table]
            if table == EXPRESSION and self.genes is not None:
                assert isinstance(encoder, Scaler)
                encoder = encoder.take(self.genes)
            component = components.setdefault(table, Component(encoder, [], source.supplied))
            component.terms.append(source.term(solution))
        weights = pd.DataFrame()
        if EXPRESSION in components and ties is not None:
            own = components[EXPRESSION]
            kind = "coefficient" if isinstance(own.terms[0], LinearTerm) else "mean gradient"
            genes = own.encoder.features
            weights = gene_table(
                genes, response.outputs, self.gene_measures(batch), self.degree, kind, ties
            )
        return Model(response, components, self.intercept, weights)

    def network_measures(self) -> dict[str, float]:
        """Give βᵀLβ/βᵀβ over all the network's genes, and the small components' shares.

        L is the plain Laplacian for every model, so that their figures compare. A sparse model has
        no Gram matrix, and none of these.
        """
        _, source, solution, _ = self.on_genes[0]
        network = source.smoother.network
        if network is None:
            return {}
        nodes = source.smoother.nodes
        beta = source.smoother.spread_over_network(source.preimage(solution)).T
        small = (nodes >= 0) & (
            network.components[nodes] != np.bincount(network.components).argmax()
        )
        trace = np.einsum("ij,ij->j", source.values - source.values.mean(axis=0), source.smoothed)
        roughness = np.vdot(beta, network.laplacian() @ beta)
        return {
            "smoothness": float(ratio(roughness, np.vdot(beta, beta))),
            "small_components_genes": float(small.mean()),
            "small_components_trace": float(ratio(trace[small].sum(), trace.sum())),
        }
