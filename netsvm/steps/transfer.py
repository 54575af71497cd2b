"""Apply one training cohort's final models to every other cohort."""

from pathlib import Path

import numpy as np
import pandas as pd

from netsvm.account import Account
from netsvm.arrays import Floats, Ints
from netsvm.errors import NetsvmError
from netsvm.evaluation.dataset import Dataset
from netsvm.evaluation.external import Judge, one_per_patient
from netsvm.evaluation.nested import Tables, concatenate
from netsvm.evaluation.pooling import independent_rows
from netsvm.io import work
from netsvm.io.model_file import load_model
from netsvm.io.work import Product
from netsvm.models.model import FEWEST_TO_STANDARDIZE, MOST_MISSING, Model
from netsvm.models.preprocessing import CovariateEncoder
from netsvm.names import CLINICAL
from netsvm.steps.progress import Progress


def run(
    trained_on: list[str],
    models: dict[str, Path],
    cohorts: dict[str, Path],
    shared: Path | None,
    twins: dict[str, str | None],
    adjust_for: dict[str, list[str]],
    seed: int,
) -> Product:
    loaded = {name: load_model(path) for name, path in models.items()}
    pairs = work.load(shared).value if shared else None
    account, results, advance = Account(), [], Progress(len(cohorts), "cohorts")
    for name, path in cohorts.items():
        data = work.load(path).value
        rows = independent_rows(data, name, trained_on, pairs)
        lost = data.samples.index[np.setdiff1d(data.outcome_rows, rows)]
        account.leave_out("sample", lost, f"in {name}, but a replicate or also trained on")
        validation = _Validation(name, data, rows, account)
        decisions = {key: validation.decide(key, model) for key, model in loaded.items()}
        for key, model in loaded.items():
            twin = decisions.get(twins[key] or "")
            tables = validation.judge(model, decisions[key], twin, adjust_for[name], seed)
            results.append({k: table.assign(cohort=name, model=key) for k, table in tables.items()})
        advance()
    return Product(tables=concatenate(results), account=account)


class _Validation:
    """One test cohort. All its samples standardise it; `rows` are those that count."""

    def __init__(self, name: str, data: Dataset, rows: Ints, account: Account) -> None:
        self.name, self.data, self.rows, self.account = name, data, rows, account
        self.counted = data.take(rows)
        self.metrics = ["auc" if data.classes else "r2"]
        self.metrics += ["c_index"] * data.with_outcome().has_follow_up

    def decide(self, key: str, model: Model) -> Floats | str:
        """Give every sample's decision, or the reason that there is none."""
        try:
            self._check(model)
            decision = model.evaluate(model.harmonize(self.data.tables))
        except NetsvmError as reason:
            return str(reason)
        covered = self._covered(model)
        if covered < MOST_MISSING:
            self.account.warn(f"{self.name} measures only {covered:.0%} of the weight of {key}.")
        encoder = model.views[CLINICAL].encoder if CLINICAL in model.views else None
        if isinstance(encoder, CovariateEncoder):
            for covariate in encoder.unknown_categories(self.data.tables[CLINICAL]):
                self.account.warn(
                    f"In {self.name}, {covariate} has categories that training never saw. They "
                    "count as average; code the covariate alike in all cohorts."
                )
        return decision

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
        predictions = model.describe(decision).rename(columns={"class": "predicted"})
        used = np.isin(np.arange(len(decision)), self.rows)
        tables = {
            "transfer": table[table["metric"].isin(self.metrics)].assign(
                weight_covered=self._covered(model)
            ),
            "external_predictions": predictions.assign(
                sample=self.data.samples.index, counted=used
            ),
        }
        if "c_index" in self.metrics:
            tables |= {"survival": table[table["metric"] != "auc"], "curves": judge.curves(mean)}
        return tables

    def _covered(self, model: Model) -> float:
        return float(1 - model.weight_missing(self.data.expression).mean())

    def _check(self, model: Model) -> None:
        if len(self.data) < FEWEST_TO_STANDARDIZE:
            raise NetsvmError(f"{len(self.data)} samples are too few to standardise the cohort")
        if not len(self.rows):
            raise NetsvmError("no patient with an outcome is left who was not trained on")
        if len(model.classes) > 2 and model.classes != self.data.classes:
            raise NetsvmError(f"the cohort's classes are not the model's {model.classes}")
        for name, view in model.views.items():
            if view.supplied_kernel:
                raise NetsvmError(f"the supplied kernel {name} does not reach other cohorts")
            if name not in self.data.tables:
                raise NetsvmError(f"the cohort has no matrix {name}")
