"""One model that stands alone, from a Pipeline of scalers, selectors and an estimator."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from netsvm.arrays import Floats, ratio
from netsvm.data.preprocessing import Scaler
from netsvm.errors import NetsvmError
from netsvm.estimators.machine import KernelMachine
from netsvm.learning.component import Component
from netsvm.learning.model import Model
from netsvm.learning.terms import FourierTerm, LinearTerm, Term
from netsvm.names import EXPRESSION

_SCALERS = (StandardScaler, RobustScaler, MinMaxScaler, MaxAbsScaler)


def pipeline_model(pipeline: Pipeline) -> Model:
    """Give the model that takes what the pipeline takes, and decides as it does."""
    steps = [step for _, step in pipeline.steps if step not in (None, "passthrough")]
    estimator = steps[-1]
    if not isinstance(estimator, KernelMachine) or not hasattr(estimator, "model_"):
        raise NetsvmError(f"The Pipeline must end in a fitted netsvm estimator, not {estimator!r}.")
    if len(steps) == 1:
        return estimator.model_
    if not hasattr(steps[0], "feature_names_in_"):
        raise NetsvmError("A saved model matches genes by name: fit the Pipeline on a DataFrame.")
    columns = pd.DataFrame({"gain": 1.0, "offset": 0.0}, index=steps[0].feature_names_in_)
    for step in steps[:-1]:
        columns = _after(step, columns)
    if estimator.network is not None and estimator._genes != list(columns.index):
        raise NetsvmError(
            "The gene names did not reach the estimator, so its weights are on the wrong genes. "
            'Call set_output(transform="pandas") on the Pipeline, and fit it again.'
        )
    model = _on_raw_values(estimator.model_, columns.iloc[estimator._used])
    return replace(model, provenance={"estimator": repr(pipeline)})


def _after(step: object, columns: pd.DataFrame) -> pd.DataFrame:
    """Follow each column, which is gain × the raw value + offset, through a step."""
    if isinstance(step, SelectorMixin):
        return columns[step.get_support()]
    if not isinstance(step, _SCALERS) or getattr(step, "clip", False):
        raise NetsvmError(
            f"A model file cannot hold the step {step!r}. It takes the standard, robust, "
            "min-max and max-abs scalers without clipping, and selectors such as GeneSelector."
        )
    probes = np.array([columns["offset"], columns["offset"] + columns["gain"]])
    names = getattr(step, "feature_names_in_", None)
    images = np.asarray(
        step.transform(probes if names is None else pd.DataFrame(probes, None, names))
    )
    return columns.assign(gain=images[1] - images[0], offset=images[0])


def _on_raw_values(model: Model, columns: pd.DataFrame) -> Model:
    """Let the model standardise raw values, and move the rest of the scaling into its term."""
    seen = model.components[EXPRESSION].encoder
    gain = columns["gain"].to_numpy()
    raw_mean = ratio(seen.mean - columns["offset"].to_numpy(), gain)
    scaler = Scaler(list(columns.index), raw_mean, ratio(seen.sd, gain))
    term, constant = _standardised(model.components[EXPRESSION].terms[0], seen.mean, seen.sd)
    outputs = len(model.intercept)
    weights = model.weights.set_axis(np.tile(columns.index, outputs)).rename_axis("gene")
    return replace(
        model,
        components={EXPRESSION: Component(scaler, [term])},
        intercept=model.intercept + constant,
        weights=weights.assign(weight=weights["weight"] * np.tile(seen.sd, outputs)),
    )


def _standardised(term: Term, mean: Floats, sd: Floats) -> tuple[Term, Floats | float]:
    """Rewrite a term on mean + sd × z as one on z, and a constant."""
    if isinstance(term, LinearTerm):
        return LinearTerm(term.coef * sd), term.coef @ mean
    if isinstance(term, FourierTerm):
        phases = term.phases + mean @ term.frequencies
        return FourierTerm(sd[:, None] * term.frequencies, phases, term.coef), 0.0
    if not (np.allclose(mean, 0, atol=1e-8) and np.allclose(sd[sd > 0], 1)):
        raise NetsvmError(
            "With a non-linear kernel, the Pipeline's scaler must be StandardScaler()."
        )
    return term, 0.0
