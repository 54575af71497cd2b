"""Survival measures within a cohort, from each patient's mean out-of-fold decision."""

from pathlib import Path

import pandas as pd

from netsvm.evaluation.external import Judge, one_per_patient
from netsvm.evaluation.nested import concatenate
from netsvm.io import work
from netsvm.io.work import Product


def run(
    data: Path,
    folds: dict[str, list[Path]],
    twins: dict[str, str | None],
    adjust_for: dict[str, list[str]],
    seed: int,
) -> Product:
    ((name, covariates),) = adjust_for.items()
    cohort, decisions = work.load(data).value.with_outcome(), {}
    for model, paths in folds.items():
        predictions = pd.concat(work.load(path).tables["predictions"] for path in paths)
        means = predictions.groupby("sample")[["decision"]].mean().loc[cohort.samples.index]
        patients, decisions[model] = one_per_patient(cohort, means.to_numpy())
    judge, results = Judge(patients, seed, covariates), []
    for model, decision in decisions.items():
        twin = decisions.get(twins[model] or "")
        tables = {
            "survival": judge.table(decision, twin, ["c_index"]),
            "curves": judge.curves(decision),
        }
        results.append({key: t.assign(train=name, model=model) for key, t in tables.items()})
    return Product(tables=concatenate(results))
