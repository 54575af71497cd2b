"""Apply one training cohort's final models to every other cohort."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from netsvm.arrays import Ints
from netsvm.config.run import Config
from netsvm.data.dataset import Dataset
from netsvm.data.pooling import independent_rows
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE, Scaler
from netsvm.data.sample_checks import flags
from netsvm.errors import NetsvmError
from netsvm.evaluation.nested import Tables, concatenate
from netsvm.learning.model import MOST_MISSING, Model
from netsvm.logbook import Logbook
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.forecast import Forecast
from netsvm.study.steps.fit import FinalModel
from netsvm.study.steps.judging import judge_for
from netsvm.study.steps.outputs import Cohort, StepOutput
from netsvm.study.steps.shared_patients import shared_pairs


def transfer(
    config: Config, fits: Iterable[FinalModel], tests: Iterable[Cohort], shared: StepOutput
) -> StepOutput:
    fits = list(fits)
    train, network = fits[0].names["cohort"], fits[0].names["network"]
    models = {fit.names["model"]: fit.model for fit in fits}
    trained_on = config.pools().get(train, [train])
    pairs = shared_pairs(shared, config.keep_shared_patients)
    logbook = Logbook()
    results = []
    for cohort in tests:
        name, data = cohort.name, cohort.data
        rows = independent_rows(data, name, trained_on, pairs)
        lost = data.samples.index[np.setdiff1d(data.outcome_rows, rows)]
        logbook.leave_out("sample", lost, f"in {name}, but a replicate or also trained on")
        concerned = defaultdict(list)
        for key, tables in _validate(config, models, cohort, rows).items():
            for text in _warnings(tables) + _flag(models[key], data, tables):
                concerned[text].append(key)
            results.append({k: t.assign(cohort=name, model=key) for k, t in tables.items()})
        for text, keys in concerned.items():
            logbook.warn(f"Applying {', '.join(keys)} to {name}. {text}")
    return StepOutput(
        names={"train": train, "network": network},
        tables=concatenate(results),
        logbooks={f"Models of {train} on {network}, in other cohorts": logbook},
    )


def _validate(
    config: Config, models: dict[str, Model], cohort: Cohort, rows: Ints
) -> dict[str, Tables]:
    """Give each model's tables. All samples standardise the cohort, and `rows` count."""
    data = cohort.data
    counted = data.take(rows)
    judge = judge_for(config, cohort.name, counted)
    results = {}
    for key, model in models.items():
        try:
            forecast = _forecast(model, data, rows)
        except NetsvmError as reason:
            results[key] = {"transfer": _unscored(data.outcome, str(reason))}
            continue
        tables = judge.in_other_cohort(forecast.take(rows).mean_by(counted.units))
        tables["transfer"]["weight_covered"] = 1 - model.weight_missing(data.tables).mean()
        table = model.response.table(forecast.decision).rename(columns={"class": "predicted"})
        is_counted = np.isin(np.arange(len(data)), rows)
        tables["external_predictions"] = table.assign(sample=data.samples.index, counted=is_counted)
        results[key] = tables
    return results


def _unscored(outcome: Outcome, reason: str) -> pd.DataFrame:
    """Give the rows of the table transfer for a model that cannot be applied to a cohort."""
    views = outcome.views()
    rows = [{"metric": view.metric.name, "horizon": view.horizon, "note": reason} for view in views]
    return pd.DataFrame(rows)


def _forecast(model: Model, data: Dataset, rows: Ints) -> Forecast:
    """Give every sample's prediction, or raise the reason that there is none."""
    if len(data) < FEWEST_TO_STANDARDIZE:
        raise NetsvmError(f"{len(data)} samples are too few to standardise the cohort")
    if not len(rows):
        raise NetsvmError("no patient with an outcome is left who was not trained on")
    if len(model.classes) > 2 and model.classes != data.classes:
        raise NetsvmError(f"the cohort needs the model's classes, spelt {model.classes}")
    for name, component in model.components.items():
        if component.supplied_kernel:
            raise NetsvmError(f"the supplied kernel {name} does not reach other cohorts")
        if name not in data.tables:
            raise NetsvmError(f"the cohort has no matrix {name}")
        scale = component.encoder.scale if isinstance(component.encoder, Scaler) else None
        if scale and (reason := scale.why_incompatible(data.scale(name))):
            raise NetsvmError(f"the cohort's {name} is unlike the model's: {reason}")
    return model.forecast(model.harmonize(data.tables))


def _flag(model: Model, data: Dataset, tables: Tables) -> list[str]:
    """Flag the predictions of faulty samples, and give the warnings."""
    if "external_predictions" not in tables:
        return []
    faults = model.sample_faults(data.tables, standardize=True)
    tables["external_predictions"]["flags"] = flags(faults, len(data))
    return [fault.text for fault in faults]


def _warnings(tables: Tables) -> list[str]:
    measures = tables["transfer"]
    if "external_predictions" not in tables:
        return [f"Not scored: {measures['note'].iloc[0]}"]
    found = []
    if measures["weight_covered"].iloc[0] < MOST_MISSING:
        found.append("The measured genes carry under half of the model's weight.")
    rankings = measures[measures["metric"].isin(["auc", "c_index"])]
    if "high" in rankings and (rankings["high"] < 0.5).any():
        found.append("The result is clearly worse than chance. Are the classes flipped?")
    return found
