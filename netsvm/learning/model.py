"""A fitted model that stands alone: what a model file holds."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Mask, ratio
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE, CovariateEncoder, Scaler
from netsvm.data.sample_checks import Fault, NewSamples, flags, gross, odd_covariates
from netsvm.errors import NetsvmError, NetsvmWarning, examples
from netsvm.graph.matching import as_pandas, with_gene_names
from netsvm.learning.component import Component
from netsvm.learning.terms import KernelTerm, LinearTerm
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.responses import Response

MOST_MISSING = 0.5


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

    @property
    def needs_z_scores(self) -> bool:
        """Whether the model learned from a pool of cohorts that were each standardised."""
        encoders = [component.encoder for component in self.components.values()]
        scales = [encoder.scale for encoder in encoders if isinstance(encoder, Scaler)]
        return "pool" in self.provenance and any(scale.scaling.by_feature for scale in scales)

    @property
    def holds_patients(self) -> bool:
        """Whether the model is made of training samples, whose values or names it gives away."""
        components = self.components.values()
        terms = [term for component in components for term in component.terms]
        supplied = any(component.supplied_kernel for component in components)
        return supplied or any(isinstance(term, KernelTerm) for term in terms)

    def gene_weights(self) -> pd.DataFrame:
        """Give weight, score, rank, degree and loading, indexed by gene.

        A file of format 1 or 2 has no loading, and its rank follows the score.
        """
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
        decision, *_ = self._checked(X, samples, matrices, standardize, allow_missing)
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

    def score_table(
        self, X: pd.DataFrame, *, score_flagged: bool = False, **options: Any
    ) -> pd.DataFrame:
        """Give decision, probability, class, weight_missing, any risks and flags, by sample.

        ``flags`` is empty, or names what is unlike the training data in a sample's values. After
        a gross fault, such as a code for a missing value, the scores are empty too, unless
        `score_flagged` is set.
        """
        X = as_pandas(X)
        decision, tables, faults = self._checked(X, **options)
        table = self.response.table(decision)
        if not score_flagged:
            table = table[~gross(faults, len(table))].reindex(table.index)
        table.index = X.index.rename("sample")
        table.insert(3, "weight_missing", self.weight_missing(tables))
        if endpoint := self.response.follow_up:
            table["endpoint"] = endpoint.name
            table["time_unit"] = endpoint.time_unit
        return table.assign(flags=flags(faults, len(table)))

    def weight_missing(self, tables: Mapping[str, pd.DataFrame]) -> Floats:
        """Give each sample's share of Σ|weight| on missing genes, and on other matrices' gaps."""
        missing = np.zeros(len(next(iter(tables.values()))))
        for new in self._matrices(tables):
            missing += new.table.isna().to_numpy() @ new.weight
        return missing

    def sample_faults(
        self, tables: Mapping[str, pd.DataFrame], moved: Collection[str]
    ) -> list[Fault]:
        """Check the samples against the training data. The `moved` matrices may be on any scale."""
        faults = [
            fault
            for new in self._matrices(tables)
            for fault in self.components[new.name].faults(new, new.name in moved)
        ]
        encoder = self.components[CLINICAL].encoder if CLINICAL in self.components else None
        if isinstance(encoder, CovariateEncoder):
            faults += odd_covariates(encoder, tables[CLINICAL])
        return faults

    def trained_on(self, tables: Mapping[str, pd.DataFrame], aliases: Mapping[str, str]) -> Model:
        """Remember the training samples' ranges, and the other names that their genes had."""
        components = {
            name: component.trained_on(tables[name], aliases if name == EXPRESSION else {})
            for name, component in self.components.items()
        }
        return replace(self, components=components)

    def covariate_warnings(self, tables: Mapping[str, pd.DataFrame]) -> list[str]:
        encoder = self.components[CLINICAL].encoder if CLINICAL in self.components else None
        return (
            encoder.warnings_about(tables[CLINICAL])
            if isinstance(encoder, CovariateEncoder)
            else []
        )

    def contributions(self, X: pd.DataFrame, *, standardize: bool = False) -> Floats:
        """Give weight × (value - training mean), of shape (samples, outputs, genes)."""
        component = self.components.get(EXPRESSION)
        terms = (
            [term for term in component.terms if isinstance(term, LinearTerm)] if component else []
        )
        if component is None or len(terms) < len(component.terms):
            raise NetsvmError("Only a linear model's decision splits into contributions of genes.")
        tables = {EXPRESSION: component.as_in_training(with_gene_names(X))}
        values = component.encoder((self.harmonize(tables) if standardize else tables)[EXPRESSION])
        gaps = pd.DataFrame(np.nan, index=[0], columns=self.genes)
        centred = values - component.encoder(gaps)
        return centred[:, None, :] * np.sum([term.coef for term in terms], axis=0)

    def evaluate(self, tables: Mapping[str, pd.DataFrame]) -> Floats:
        """Give the decisions, of shape (samples, outputs), with no checks."""
        decision = self.intercept
        for name, component in self.components.items():
            values = component.encoder(tables[name])
            decision = decision + sum(term(values) for term in component.terms)
        return decision

    def forecast(self, tables: Mapping[str, pd.DataFrame]) -> Forecast:
        """Give the decisions with their risks, with no checks."""
        covariates = (
            self.components[CLINICAL].encoder.features if CLINICAL in self.components else []
        )
        return replace(self.response.forecast(self.evaluate(tables)), covariates=covariates)

    def harmonize(
        self,
        tables: Mapping[str, pd.DataFrame],
        moved: Collection[str] | None = None,
        yardstick: Mask | slice = slice(None),
    ) -> dict[str, pd.DataFrame]:
        """Move another cohort's matrices to the training scale, by its `yardstick` samples."""
        result = dict(tables)
        for name, component in self.components.items():
            if name in (tables if moved is None else moved) and isinstance(
                component.encoder, Scaler
            ):
                result[name] = component.encoder.harmonize(tables[name], tables[name][yardstick])
                if component.on_raw_values:
                    result[name] = result[name].clip(lower=0)
        return result

    def _checked(
        self,
        X: pd.DataFrame,
        samples: pd.DataFrame | None = None,
        matrices: Mapping[str, pd.DataFrame] | None = None,
        standardize: bool = False,
        allow_missing: bool = False,
    ) -> tuple[Floats, dict[str, pd.DataFrame], list[Fault]]:
        """Give the decisions, the tables that they rest on, and the faults that were warned of."""
        tables = self._tables(X, samples, matrices or {})
        texts = self.covariate_warnings(tables) + self._missing_genes(tables, allow_missing)
        if standardize:
            self._require_cohort(tables)
        faults = self.sample_faults(tables, tables if standardize else ())
        for text in texts + [fault.text for fault in faults]:
            warnings.warn(text, NetsvmWarning, stacklevel=3)
        sound = ~gross(faults, len(X))
        # Faulty samples would move everyone else's z-scores.
        yardstick = sound if sound.sum() >= FEWEST_TO_STANDARDIZE else slice(None)
        scaled = self.harmonize(tables, yardstick=yardstick) if standardize else tables
        return self.evaluate(scaled), tables, faults

    def _matrices(self, tables: Mapping[str, pd.DataFrame]) -> list[NewSamples]:
        """Give each matrix on the model's features, with their shares of Σ|weight|."""
        found = []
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
            found.append(NewSamples(name, scaler.select(tables[name]), weight))
        total = sum(new.weight.sum() for new in found)
        return [new._replace(weight=ratio(new.weight, total)) for new in found]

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
            if name != CLINICAL and np.isinf(table.to_numpy(dtype=float)).any():
                raise NetsvmError(f"The {name} table has infinite values.")
            tables[name] = component.as_in_training(table if table is X else table.loc[X.index])
        return tables

    def _missing_genes(self, tables: Mapping[str, pd.DataFrame], allow_missing: bool) -> list[str]:
        share = self.weight_missing(tables)
        if not share.any():
            return []
        lost = pd.concat([new.table.isna().mean() * new.weight for new in self._matrices(tables)])
        heaviest = lost[lost > 0].sort_values(ascending=False, kind="stable").index
        samples = next(iter(tables.values())).index
        fact = f"Missing genes carry up to {share.max():.1%} of the model's weight"
        if share.max() > MOST_MISSING and not allow_missing:
            raise NetsvmError(
                f"{fact}, in {examples(samples[share > MOST_MISSING], 3)}. They are "
                f"{examples(heaviest, 10)}. Check the gene names (--probes, --identifiers), or go "
                "on with --allow-missing."
            )
        return [f"{fact}. They count as average: {examples(heaviest, 10)}."]

    def _require_cohort(self, tables: Mapping[str, pd.DataFrame]) -> None:
        for name, table in tables.items():
            is_matrix = isinstance(self.components[name].encoder, Scaler)
            if is_matrix and len(table) < FEWEST_TO_STANDARDIZE:
                raise NetsvmError(
                    f"A cohort needs {FEWEST_TO_STANDARDIZE} samples to be standardised on its "
                    f"own, and this has {len(table)}."
                )

    def __repr__(self) -> str:
        return f"Model({self.task}, {len(self.genes):,} genes, classes={self.classes})"
