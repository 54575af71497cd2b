"""Fit the final model on all samples, describe its weights, and save it."""

from dataclasses import asdict, dataclass, replace

import pandas as pd

from netsvm.evaluation import weights
from netsvm.evaluation.training import Training
from netsvm.io.model_file import save_model
from netsvm.learning.model import Model
from netsvm.pipeline.files import Files, model_file
from netsvm.pipeline.setups import ModelTask
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import Result, Task


@dataclass(frozen=True, kw_only=True)
class FinalModel(Result):
    model: Model


class Fit(ModelTask[FinalModel]):
    def run(self, store: Store) -> FinalModel:
        training = Training(self.recipe(store), self.data(store), self.scheme, "final")
        fit = training.fit(self.scheme.folds)
        chosen = fit.tuning.query("chosen").drop(columns="chosen").reset_index(drop=True)
        provenance = store.get(self.graphs.data).provenance | {
            "model": self.model.model_dump(mode="json"),
            "validation": asdict(self.scheme),
            "parameters": chosen.astype(str).iloc[0].to_dict(),
            "kernel_weights": fit.mixture,
            "samples": len(training.data),
        }
        tables = {
            "models": chosen.assign(samples=len(training.data), genes=len(fit.model.genes)),
            "final_mixture": pd.DataFrame(fit.mixture.items(), columns=["source", "weight"]),
        }
        if fit.model.genes:
            tables["models"] = tables["models"].assign(**weights.network_measures(fit))
            tables["gene_weights"] = weights.with_own_t(fit, training).reset_index()
        return FinalModel(model=replace(fit.model, provenance=provenance), tables=tables)


class SaveModel(Task[Files]):
    fit: Fit

    def run(self, store: Store) -> Files:
        model = store.get(self.fit).model
        return store.files(lambda folder: save_model(model, folder / model_file(**self.names)))
