"""Survival measures within a cohort, from each patient's mean out-of-fold decision."""

import pandas as pd

from netsvm.evaluation.external import Judge, one_per_patient
from netsvm.evaluation.nested import concatenate
from netsvm.pipeline.steps.cohort import Cohort
from netsvm.pipeline.steps.cross_validate import CrossValidate
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import Result, Task


class Survival(Task[Result]):
    data: Task[Cohort]
    folds: dict[str, list[CrossValidate]]
    twins: dict[str, str | None]
    adjust_for: list[str]
    seed: int

    def run(self, store: Store) -> Result:
        cohort = store.get(self.data).data.with_outcome()
        decisions = {}
        for model, repeats in self.folds.items():
            predictions = pd.concat(store.get(task).tables["predictions"] for task in repeats)
            means = predictions.groupby("sample")[["decision"]].mean().loc[cohort.samples.index]
            patients, decisions[model] = one_per_patient(cohort, means.to_numpy())
        judge = Judge(patients, self.seed, self.adjust_for)
        results = []
        for model, decision in decisions.items():
            twin = decisions.get(self.twins[model] or "")
            tables = {
                "survival": judge.table(decision, twin, ["c_index"]),
                "curves": judge.curves(decision),
            }
            names = {"train": self.names["cohort"], "model": model}
            results.append({key: table.assign(**names) for key, table in tables.items()})
        return Result(tables=concatenate(results))
