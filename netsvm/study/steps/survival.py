"""Risk groups, calibration and errors within a cohort, from the out-of-fold predictions."""

import pandas as pd

from netsvm.data.dataset import Dataset
from netsvm.evaluation.absolute_risk import auc_over_time
from netsvm.evaluation.external import Judge, Role
from netsvm.evaluation.hazards import Covariates
from netsvm.evaluation.nested import concatenate
from netsvm.study.steps.cohort import Cohort
from netsvm.study.steps.cross_validate import CrossValidate
from netsvm.study.store import Store
from netsvm.study.task import Result, Task


class Survival(Task[Result]):
    data: Task[Cohort]
    folds: dict[str, list[CrossValidate]]
    roles: dict[str, Role]
    covariates: Covariates
    seed: int

    def run(self, store: Store) -> Result:
        cohort = store.get(self.data).data.with_outcome()
        judge = Judge(cohort, self.seed, self.covariates)
        predictions = {
            model: pd.concat(store.get(task).tables["predictions"] for task in repeats)
            for model, repeats in self.folds.items()
        }
        forecasts = {}
        for model, table in predictions.items():
            means = table.groupby("sample").mean(numeric_only=True).loc[cohort.samples.index]
            forecasts[model] = judge.forecast(means, self.roles[model])
        results = []
        for model, tables in judge.out_of_fold(forecasts).items():
            if cohort.outcome.follow_up:
                tables["auc_over_time"] = _auc_by_fold(cohort, predictions[model])
            names = {"train": self.names["cohort"], "model": model}
            results.append({key: table.assign(**names) for key, table in tables.items()})
        return Result(tables=concatenate(results))


def _auc_by_fold(cohort: Dataset, predictions: pd.DataFrame) -> pd.DataFrame:
    """Score each fold on its own, as the table of performance does at the horizons."""
    time, event = cohort.samples[["time", "event"]].to_numpy(dtype=float).T
    folds = (
        (cohort.samples.index.get_indexer(fold["sample"]), fold["decision"].to_numpy())
        for _, fold in predictions.groupby(["repeat", "fold"])
    )
    return auc_over_time(time, event, folds)
