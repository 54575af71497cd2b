"""Risk groups, calibration and errors within a cohort, from the out-of-fold predictions."""

from collections.abc import Iterable

import pandas as pd

from netsvm.config.run import Config
from netsvm.data.dataset import Dataset
from netsvm.outcomes.judging.absolute_risk import auc_over_time
from netsvm.evaluation.external import Judge
from netsvm.evaluation.nested import concatenate
from netsvm.study.steps.judging import covariates_of, roles_of
from netsvm.study.steps.outputs import Cohort, StepOutput


def judge_out_of_fold(config: Config, cohort: Cohort, folds: Iterable[StepOutput]) -> StepOutput:
    data = cohort.data.with_outcome()
    judge = Judge(data, config.seed, covariates_of(config, cohort.name))
    roles = roles_of(config)
    predictions: dict[str, pd.DataFrame] = {}
    for part in folds:
        model = part.names["model"]
        predictions[model] = pd.concat([predictions.get(model), part.tables["predictions"]])
    forecasts = {}
    for model, table in predictions.items():
        means = table.groupby("sample").mean(numeric_only=True).loc[data.samples.index]
        forecasts[model] = judge.forecast(means, roles[model])
    results = []
    for model, tables in judge.out_of_fold(forecasts).items():
        if data.outcome.follow_up:
            tables["auc_over_time"] = _auc_by_fold(data, predictions[model])
        names = {"train": cohort.name, "model": model}
        results.append({key: table.assign(**names) for key, table in tables.items()})
    return StepOutput(names=cohort.names, tables=concatenate(results))


def _auc_by_fold(cohort: Dataset, predictions: pd.DataFrame) -> pd.DataFrame:
    """Score each fold on its own, as the table of performance does at the horizons."""
    time, event = cohort.samples[["time", "event"]].to_numpy(dtype=float).T
    folds = (
        (cohort.samples.index.get_indexer(fold["sample"]), fold["decision"].to_numpy())
        for _, fold in predictions.groupby(["repeat", "fold"])
    )
    return auc_over_time(time, event, folds)
