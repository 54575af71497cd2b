"""Fit the final model on all samples, save it, and describe its weights."""

from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd

from netsvm.evaluation import weights
from netsvm.evaluation.training import Training
from netsvm.io.model_file import save_model
from netsvm.io.work import Product
from netsvm.pipeline.steps.tasks import Task


def run(task: Task, target: Path) -> Product:
    training = Training(task.recipe(), task.data, task.scheme, "final")
    fit = training.fit(task.scheme.folds)
    chosen = fit.tuning.query("chosen").drop(columns="chosen").reset_index(drop=True)
    provenance = task.graphs.product.provenance | {
        "model": task.model.model_dump(mode="json"),
        "validation": asdict(task.scheme),
        "parameters": chosen.astype(str).iloc[0].to_dict(),
        "kernel_weights": fit.mixture,
        "samples": len(training.data),
    }
    save_model(replace(fit.model, provenance=provenance), target)
    tables = {
        "models": chosen.assign(samples=len(training.data), genes=len(fit.model.genes)),
        "final_mixture": pd.DataFrame(fit.mixture.items(), columns=["source", "weight"]),
    }
    if fit.model.genes:
        tables["models"] = tables["models"].assign(**weights.network_measures(fit))
        tables["gene_weights"] = weights.with_own_t(fit, training).reset_index()
    return Product(tables=tables)
