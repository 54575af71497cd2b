"""A fitted model that stands alone: what a model file holds."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, ratio
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE, CovariateEncoder, Scaler
from netsvm.errors import NetsvmError, NetsvmWarning, examples
from netsvm.graph.matching import as_pandas, with_gene_names
from netsvm.learning.terms import KernelTerm, LinearTerm, Term
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.outcomes.responses import Response

Encoder = Scaler | CovariateEncoder
MOST_MISSING = 0.5


@dataclass(frozen=True)
class Component:
    """One table that a model reads, and the terms that it adds to the decision."""

    encoder: Encoder
    terms: list[Term]
    supplied_kernel: bool = False

    @property
    def on_raw_values(self) -> bool:
        return any(isinstance(t, KernelTerm) and t.kernel.on_raw_values for t in self.terms)


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted model with its preprocessing. `netsvm.load_model` gives one.

    `decision_function`, `predict`, `predict_proba`, `predict_risk` and `score_table` take the
    same keywords.

    Attributes
    ----------
    provenance : dict
        The settings, input checksums and versions that made the model.
    """

    response: Response
    components: dict[str, Component]
    intercept: Floats
    weights: pd.DataFrame
    provenance: dict[str, Any] = field(default_factory=dict)

    @property
    def task(self) -> str:
        """One of "classification", "regression", "survival" and "outlier"."""
        return self.response.task

    @property
    def classes(self) -> list[Any]:
        """The class names. Of two, the second is the positive one."""
        return self.response.class_names

    @property
    def genes(self) -> list[str]:
        """The genes that the model reads."""
        if EXPRESSION not in self.components:
            return []
        return list(self.components[EXPRESSION].encoder.features)

    def gene_weights(self) -> pd.DataFrame:
        """Give weight, score, rank and degree, indexed by gene."""
        return self.weights.copy()

    def decision_function(
        self,
        X: pd.DataFrame,
        *,
        samples: pd.DataFrame | None = None,
        matrices: Mapping[str, pd.DataFrame] | None = None,
        standardize: bool = False,
        allow_missing: bool = False,
    ) -> Floats:
        """Score samples; of shape (samples,), or (samples, classes) for over two classes.

        Parameters
        ----------
        X : DataFrame of shape (samples, genes)
            Matched by name. Absent genes and gaps count as average.
        samples : DataFrame, optional
            The covariates, indexed by sample, if the model uses any.
        matrices : dict of DataFrame, optional
            The model's other matrices, by their names in the config.
        standardize : bool
            Standardise this cohort on its own, instead of using the training scale.
        allow_missing : bool
            Go on when missing genes carry over half of the model's weight.
        """
        tables = self._tables(X, samples, matrices or {})
        self._check_coverage(tables, allow_missing)
        self._check_scale(tables, standardize)
        decision = self.evaluate(self.harmonize(tables) if standardize else tables)
        return decision[:, 0] if decision.shape[1] == 1 else decision

    def predict(self, X: pd.DataFrame, **options: Any) -> np.ndarray:
        """Give each sample's class, number or risk score, or -1 for an outlier."""
        return self.response.predict(self.decision_function(X, **options).reshape(len(X), -1))

    def predict_proba(self, X: pd.DataFrame, **options: Any) -> Floats:
        """Give the probabilities, with a column for each of `classes`."""
        return self.response.probabilities(self.decision_function(X, **options).reshape(len(X), -1))

    def predict_risk(self, X: pd.DataFrame, times: Sequence[float], **options: Any) -> Floats:
        """Give the risk of an event by each time, of shape (samples, times).

        It is NaN past the training follow-up and, for a classifier, at any time but its horizon.
        """
        decision = self.decision_function(X, **options).reshape(len(X), -1)
        return self.response.risk_by(decision, np.atleast_1d(times).tolist())

    def score_table(self, X: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """Give decision, probability, class, weight_missing and any risks, indexed by sample."""
        X = as_pandas(X)
        table = self.response.table(self.decision_function(X, **options).reshape(len(X), -1))
        table.index = X.index.rename("sample")
        tables = self._tables(X, options.get("samples"), options.get("matrices") or {})
        table.insert(3, "weight_missing", self.weight_missing(tables))
        if endpoint := self.response.follow_up:
            table["endpoint"] = endpoint.name
            table["time_unit"] = endpoint.time_unit
        return table

    def weight_missing(self, tables: Mapping[str, pd.DataFrame]) -> Floats:
        """Give each sample's share of Σ|weight| on missing genes, and on other matrices' gaps."""
        missing = np.zeros(len(next(iter(tables.values()))))
        total = 0.0
        for name, component in self.components.items():
            scaler = component.encoder
            if not isinstance(scaler, Scaler):
                continue
            if name == EXPRESSION:
                by_gene = self.weights["weight"].abs().groupby(level=0).sum()
                weight = by_gene.reindex(scaler.features).to_numpy()
            else:
                weight = np.sum([abs(term.slopes).sum(axis=0) for term in component.terms], axis=0)
            weight = weight if scaler.standardize else weight * scaler.sd
            missing += tables[name].reindex(columns=scaler.features).isna().to_numpy() @ weight
            total += weight.sum()
        return ratio(missing, total)

    def covariate_doubts(self, tables: Mapping[str, pd.DataFrame]) -> list[str]:
        encoder = self.components[CLINICAL].encoder if CLINICAL in self.components else None
        return encoder.doubts(tables[CLINICAL]) if isinstance(encoder, CovariateEncoder) else []

    def contributions(self, X: pd.DataFrame, *, standardize: bool = False) -> Floats:
        """Give weight × (value - training mean), of shape (samples, outputs, genes)."""
        component = self.components.get(EXPRESSION)
        terms = (
            [term for term in component.terms if isinstance(term, LinearTerm)] if component else []
        )
        if component is None or len(terms) < len(component.terms):
            raise NetsvmError("Only a linear model's decision splits into contributions of genes.")
        tables = {EXPRESSION: with_gene_names(X)}
        values = component.encoder((self.harmonize(tables) if standardize else tables)[EXPRESSION])
        centred = values - component.encoder(pd.DataFrame(index=[0]))
        return centred[:, None, :] * np.sum([term.coef for term in terms], axis=0)

    def evaluate(self, tables: Mapping[str, pd.DataFrame]) -> Floats:
        """Give the decisions, of shape (samples, outputs), with no checks."""
        decision = self.intercept
        for name, component in self.components.items():
            values = component.encoder(tables[name])
            decision = decision + sum(term(values) for term in component.terms)
        return decision

    def harmonize(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """Move another cohort's matrices to the training scale; covariates keep their units."""
        result = dict(tables)
        for name, component in self.components.items():
            if name in tables and isinstance(component.encoder, Scaler):
                result[name] = component.encoder.harmonize(tables[name])
                if component.on_raw_values:
                    result[name] = result[name].clip(lower=0)
        return result

    def _tables(
        self, X: pd.DataFrame, samples: pd.DataFrame | None, matrices: Mapping[str, pd.DataFrame]
    ) -> dict[str, pd.DataFrame]:
        X = as_pandas(X)
        if not isinstance(X, pd.DataFrame):
            raise NetsvmError("A saved model matches genes by name, so it needs a DataFrame.")
        X = with_gene_names(X)
        given = {name: with_gene_names(table) for name, table in matrices.items()}
        given |= {EXPRESSION: X, CLINICAL: samples}
        tables = {}
        for name, component in self.components.items():
            if component.supplied_kernel:
                raise NetsvmError(
                    f"The model uses the supplied kernel {name!r}, which netsvm cannot compute "
                    "for new samples. It can be cross-validated, but not applied."
                )
            table = given.get(name)
            if table is None:
                needs = f"the covariates {examples(component.encoder.features, 20)} (--samples)"
                needs = needs if name == CLINICAL else f"the matrix {name!r} (--matrix {name}=FILE)"
                raise NetsvmError(f"The model also needs {needs}.")
            absent = X.index.difference(table.index)
            if len(absent):
                raise NetsvmError(f"The {name} table lacks the samples {examples(absent)}.")
            tables[name] = table if table is X else table.loc[X.index]
            if name != CLINICAL and np.isinf(table.to_numpy(dtype=float)).any():
                raise NetsvmError(f"The {name} table has infinite values.")
        return tables

    def _check_coverage(self, tables: Mapping[str, pd.DataFrame], allow_missing: bool) -> None:
        for text in self.covariate_doubts(tables):
            _warn(text)
        share = self.weight_missing(tables)
        samples = next(iter(tables.values())).index
        fact = f"Missing genes carry up to {share.max():.1%} of the model's weight"
        if share.max() > MOST_MISSING and not allow_missing:
            raise NetsvmError(
                f"{fact}, in {examples(samples[share > MOST_MISSING], 3)}. Check the gene names "
                "(--probes, --identifiers), or go on with --allow-missing."
            )
        if share.any():
            _warn(f"{fact}. They count as average.")

    def _check_scale(self, tables: Mapping[str, pd.DataFrame], standardize: bool) -> None:
        for name, table in tables.items():
            encoder = self.components[name].encoder
            if not isinstance(encoder, Scaler):
                continue
            if standardize and len(table) < FEWEST_TO_STANDARDIZE:
                raise NetsvmError(
                    f"A cohort needs {FEWEST_TO_STANDARDIZE} samples to be standardised on its "
                    f"own, and this has {len(table)}."
                )
            distance = 1.0 if standardize else _distance_from_training(encoder, table)
            if not 1 / 3 < distance < 2:
                _warn(
                    f"The {name} values lie {distance:.2g} times as far from the training means "
                    "as the training values did, so the scores may mean little. Apply the training "
                    "data's transform, or standardise the cohort on its own (--standardize)."
                )

    def __repr__(self) -> str:
        return f"Model({self.task}, {len(self.genes):,} genes, classes={self.classes})"


def _distance_from_training(scaler: Scaler, table: pd.DataFrame) -> float:
    """Give the root mean square of the z-scores for the median gene: 1 on the training data."""
    values = table.reindex(columns=scaler.features).to_numpy(dtype=float)
    known = ~np.isnan(values) & (scaler.sd > 0)
    if not known.any():
        return 1.0
    squares = np.where(known, ratio(values - scaler.mean, scaler.sd) ** 2, 0.0)
    by_gene = ratio(squares.sum(axis=0), known.sum(axis=0))[known.any(axis=0)]
    few = len(table) < FEWEST_TO_STANDARDIZE
    return float(np.sqrt(by_gene.mean() if few else np.median(by_gene)))


def _warn(text: str) -> None:
    warnings.warn(text, NetsvmWarning, stacklevel=4)
