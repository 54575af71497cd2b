"""A fitted model that stands alone: what a model file holds."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from netsvm.arrays import Floats, ratio
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE, CovariateEncoder, Scaler
from netsvm.errors import NetsvmError, NetsvmWarning, examples
from netsvm.graph.matching import with_gene_names
from netsvm.learning.terms import KernelTerm, LinearTerm, Term
from netsvm.names import CLINICAL, EXPRESSION

Task = Literal["classification", "regression", "outlier"]
MOST_MISSING = 0.5


@dataclass(frozen=True)
class View:
    """One table that a model reads, and the terms that it adds to the decision."""

    encoder: Scaler | CovariateEncoder
    terms: list[Term]
    supplied_kernel: bool = False


@dataclass(frozen=True)
class Calibration:
    """Probabilities from slope × decision + bias."""

    slope: Floats
    bias: Floats
    multinomial: bool = False

    def __call__(self, decision: Floats) -> Floats:
        odds = self.slope * decision + self.bias
        if odds.shape[1] == 1:
            return np.hstack([expit(-odds), expit(odds)])
        return np.asarray(softmax(odds if self.multinomial else -np.logaddexp(0, -odds), axis=1))


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted model with its preprocessing. `netsvm.load_model` gives one.

    `decision_function`, `predict`, `predict_proba` and `score_table` take the same arguments.

    Attributes
    ----------
    task : "classification", "regression" or "outlier"
    classes : list
        The class names. Of two, the second is the positive one.
    provenance : dict
        The settings, input checksums and versions that made the model.
    """

    task: Task
    classes: list[Any]
    views: dict[str, View]
    intercept: Floats
    calibration: Calibration | None
    weights: pd.DataFrame
    provenance: dict[str, Any] = field(default_factory=dict)

    @property
    def genes(self) -> list[str]:
        """The genes that the model reads."""
        return list(self.views[EXPRESSION].encoder.features) if EXPRESSION in self.views else []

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
        """Give each sample's class, its value for a regression, or -1 for an outlier."""
        return self.labels(self.decision_function(X, **options).reshape(len(X), -1))

    def predict_proba(self, X: pd.DataFrame, **options: Any) -> Floats:
        """Give the probabilities, with a column for each of `classes`."""
        if self.calibration is None:
            raise NetsvmError("This model was not calibrated, so it gives no probabilities.")
        return self.calibration(self.decision_function(X, **options).reshape(len(X), -1))

    def score_table(self, X: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """Give decision, probability, class and weight_missing, indexed by sample."""
        table = self.describe(self.decision_function(X, **options).reshape(len(X), -1))
        table.index = X.index.rename("sample")
        tables = self._tables(X, options.get("samples"), options.get("matrices") or {})
        table.insert(3, "weight_missing", self.weight_missing(tables))
        return table

    def weight_missing(self, tables: Mapping[str, pd.DataFrame]) -> Floats:
        """Give each sample's share of Σ|weight| on missing genes, and on other matrices' gaps."""
        missing, total = np.zeros(len(next(iter(tables.values())))), 0.0
        for name, view in self.views.items():
            scaler = view.encoder
            if not isinstance(scaler, Scaler):
                continue
            if name == EXPRESSION:
                by_gene = self.weights["weight"].abs().groupby(level=0).sum()
                weight = by_gene.reindex(scaler.features).to_numpy()
            else:
                weight = sum(abs(t.coef).sum(0) for t in view.terms if isinstance(t, LinearTerm))
            weight = weight if scaler.standardize else weight * scaler.sd
            missing += tables[name].reindex(columns=scaler.features).isna().to_numpy() @ weight
            total += weight.sum()
        return ratio(missing, total)

    def covariate_doubts(self, tables: Mapping[str, pd.DataFrame]) -> list[str]:
        encoder = self.views[CLINICAL].encoder if CLINICAL in self.views else None
        return encoder.doubts(tables[CLINICAL]) if isinstance(encoder, CovariateEncoder) else []

    def contributions(self, X: pd.DataFrame, *, standardize: bool = False) -> Floats:
        """Give weight × (value - training mean), of shape (samples, outputs, genes)."""
        view = self.views.get(EXPRESSION)
        terms = [term for term in view.terms if isinstance(term, LinearTerm)] if view else []
        if view is None or len(terms) < len(view.terms):
            raise NetsvmError("Only a linear model's decision splits into contributions of genes.")
        tables = {EXPRESSION: with_gene_names(X)}
        values = view.encoder((self.harmonize(tables) if standardize else tables)[EXPRESSION])
        centred = values - view.encoder(pd.DataFrame(index=[0]))
        return centred[:, None, :] * np.sum([term.coef for term in terms], axis=0)

    def evaluate(self, tables: Mapping[str, pd.DataFrame]) -> Floats:
        """Give the decisions, of shape (samples, outputs), with no checks."""
        decision = self.intercept
        for name, view in self.views.items():
            values = view.encoder(tables[name])
            decision = decision + sum(term(values) for term in view.terms)
        return decision

    def harmonize(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """Move another cohort's matrices to the training scale; covariates keep their units."""
        result = dict(tables)
        for name, view in self.views.items():
            if name in tables and isinstance(view.encoder, Scaler):
                result[name] = view.encoder.harmonize(tables[name])
                if any(isinstance(t, KernelTerm) and t.kernel.name == "min" for t in view.terms):
                    result[name] = result[name].clip(lower=0)
        return result

    def labels(self, decision: Floats) -> np.ndarray:
        if self.task == "regression":
            return decision[:, 0]
        if self.task == "outlier":
            return np.where(decision[:, 0] >= 0, 1, -1)
        return np.asarray(self.classes)[predicted_class(decision)]

    def describe(self, decision: Floats) -> pd.DataFrame:
        """Lay decisions out as a table. With over two classes, the first columns are the best's."""
        several = decision.shape[1] > 1
        chosen = predicted_class(decision) if several else np.full(len(decision), -1)
        odds = np.nan * decision if self.calibration is None else self.calibration(decision)
        rows = np.arange(len(decision))
        table = pd.DataFrame(
            {"decision": decision[rows, chosen], "probability": odds[rows, chosen]}
        )
        table["class"] = None if self.task == "regression" else self.labels(decision)
        for column, name in enumerate(self.classes if several else []):
            table[f"decision:{name}"] = decision[:, column]
            table[f"probability:{name}"] = odds[:, column]
        return table

    def _tables(
        self, X: pd.DataFrame, samples: pd.DataFrame | None, matrices: Mapping[str, pd.DataFrame]
    ) -> dict[str, pd.DataFrame]:
        if not isinstance(X, pd.DataFrame):
            raise NetsvmError("A saved model matches genes by name, so it needs a DataFrame.")
        X = with_gene_names(X)
        given = {name: with_gene_names(table) for name, table in matrices.items()}
        given |= {EXPRESSION: X, CLINICAL: samples}
        tables = {}
        for name, view in self.views.items():
            if view.supplied_kernel:
                raise NetsvmError(
                    f"The model uses the supplied kernel {name!r}, which netsvm cannot compute "
                    "for new samples. It can be cross-validated, but not applied."
                )
            table = given.get(name)
            if table is None:
                needs = f"the covariates {examples(view.encoder.features, 20)} (--samples)"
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
        share, samples = self.weight_missing(tables), next(iter(tables.values())).index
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
            encoder = self.views[name].encoder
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


def predicted_class(decision: Floats) -> np.ndarray:
    """Give class numbers from decisions of shape (samples, outputs)."""
    return decision.argmax(axis=1) if decision.shape[1] > 1 else (decision[:, 0] > 0).astype(int)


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
