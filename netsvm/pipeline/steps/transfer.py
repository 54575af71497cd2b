"""Apply one training cohort's final models to every other cohort."""

from collections import defaultdict

import numpy as np
import pandas as pd

from netsvm.account import Account
from netsvm.arrays import Floats, Ints
from netsvm.data.dataset import Dataset
from netsvm.data.pooling import independent_rows
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE
from netsvm.errors import NetsvmError
from netsvm.evaluation.external import Judge, one_per_patient
from netsvm.evaluation.nested import Tables, concatenate
from netsvm.learning.model import MOST_MISSING, Model
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.fit import Fit
from netsvm.pipeline.steps.pool import Cohorts
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import Result, Task


class Transfer(Task[Result]):
    heading = "Models of {train} on {network}, in other cohorts"
    trained_on: list[str]
    fits: dict[str, Fit]
    tests: Cohorts
    twins: dict[str, str | None]
    adjust_for: dict[str, list[str]]
    seed: int

    def run(self, store: Store) -> Result:
        models = {name: store.get(fit).model for name, fit in self.fits.items()}
        pairs = self.tests.shared_pairs(store)
        account = Account()
        results = []
        advance = Progress(len(self.tests.members), "cohorts")
        for name, task in self.tests.members.items():
            data = store.peek(task).data
            rows = independent_rows(data, name, self.trained_on, pairs)
            lost = data.samples.index[np.setdiff1d(data.outcome_rows, rows)]
            account.leave_out("sample", lost, f"in {name}, but a replicate or also trained on")
            results += self._apply(models, name, _Validation(data, rows), account)
            advance()
        return Result(tables=concatenate(results), account=account)

    def _apply(
        self, models: dict[str, Model], name: str, validation: "_Validation", account: Account
    ) -> list[Tables]:
        decisions = {key: validation.decide(model) for key, model in models.items()}
        results = []
        doubts = defaultdict(list)
        for key, model in models.items():
            twin = decisions.get(self.twins[key] or "")
            tables = validation.judge(model, decisions[key], twin, self.adjust_for[name], self.seed)
            results.append({k: table.assign(cohort=name, model=key) for k, table in tables.items()})
            for text in validation.doubts(model, decisions[key], tables["transfer"]):
                doubts[text].append(key)
        for text, keys in doubts.items():
            account.warn(f"Applying {', '.join(keys)} to {name}. {text}")
        return results


class _Validation:
    """One test cohort. All its samples standardise it; `rows` are those that count."""

    def __init__(self, data: Dataset, rows: Ints) -> None:
        self.data, self.rows, self.counted = data, rows, data.take(rows)
        self.metrics = [view.metric.name for view in data.outcome.views()]

    def decide(self, model: Model) -> Floats | str:
        """Give every sample's decision, or the reason that there is none."""
        try:
            self._check(model)
            return model.evaluate(model.harmonize(self.data.tables))
        except NetsvmError as reason:
            return str(reason)

    def judge(
        self, model: Model, decision: Floats | str, twin: object, adjust_for: list[str], seed: int
    ) -> Tables:
        if isinstance(decision, str):
            return {"transfer": pd.DataFrame({"metric": self.metrics, "note": decision})}
        patients, mean = one_per_patient(self.counted, decision[self.rows])
        twin_mean = (
            one_per_patient(self.counted, twin[self.rows])[1]
            if isinstance(twin, np.ndarray)
            else None
        )
        judge = Judge(patients, seed, adjust_for)
        table = judge.table(mean, twin_mean, self.metrics)
        predictions = model.response.table(decision).rename(columns={"class": "predicted"})
        used = np.isin(np.arange(len(decision)), self.rows)
        tables = {
            "transfer": table[table["metric"].isin(self.metrics)]
            .drop(columns="p_value", errors="ignore")
            .assign(weight_covered=self._covered(model)),
            "external_predictions": predictions.assign(
                sample=self.data.samples.index, counted=used
            ),
        }
        if "c_index" in self.metrics:
            tables |= {"survival": table[table["metric"] != "auc"], "curves": judge.curves(mean)}
        return tables

    def doubts(self, model: Model, decision: Floats | str, table: pd.DataFrame) -> list[str]:
        if isinstance(decision, str):
            return [f"Not scored: {decision}"]
        found = model.covariate_doubts(self.data.tables)
        if self._covered(model) < MOST_MISSING:
            found.append("The measured genes carry under half of the model's weight.")
        if self.data.classes and "high" in table and (table["high"] < 0.5).any():
            found.append("The result is clearly worse than chance. Are the classes flipped?")
        return found

    def _covered(self, model: Model) -> float:
        return float(1 - model.weight_missing(self.data.tables).mean())

    def _check(self, model: Model) -> None:
        if len(self.data) < FEWEST_TO_STANDARDIZE:
            raise NetsvmError(f"{len(self.data)} samples are too few to standardise the cohort")
        if not len(self.rows):
            raise NetsvmError("no patient with an outcome is left who was not trained on")
        if len(model.classes) > 2 and model.classes != self.data.classes:
            raise NetsvmError(f"the cohort needs the model's classes, spelt {model.classes}")
        for name, view in model.components.items():
            if view.supplied_kernel:
                raise NetsvmError(f"the supplied kernel {name} does not reach other cohorts")
            if name not in self.data.tables:
                raise NetsvmError(f"the cohort has no matrix {name}")
