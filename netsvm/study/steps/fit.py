"""Fit the final model on all samples, describe its weights, and save it."""

from dataclasses import asdict, dataclass, replace

import pandas as pd

from netsvm.evaluation import weights
from netsvm.io.model_file import save_model
from netsvm.learning.coefficients import coefficients
from netsvm.learning.model import Model
from netsvm.study.output.files import Files, model_file
from netsvm.study.setups import ModelTask
from netsvm.study.store import Store
from netsvm.study.task import Result, Task


@dataclass(frozen=True, kw_only=True)
class FinalModel(Result):
    model: Model


class Fit(ModelTask[FinalModel]):
    def run(self, store: Store) -> FinalModel:
        trained = self.final(store)
        data = trained.samples.data
        model = trained.model.trained_on(data.tables, data.aliases)
        samples = len(trained.samples.rows)
        chosen = trained.tuning.query("chosen").drop(columns="chosen").reset_index(drop=True)
        provenance = store.get(self.graphs.data).provenance | {
            "model": self.model.model_dump(mode="json"),
            "validation": asdict(self.scheme),
            "parameters": chosen.astype(str).iloc[0].to_dict(),
            "kernel_weights": trained.fit.mixture,
            "samples": samples,
        }
        tables = {
            "coefficients": coefficients(model),
            "models": chosen.assign(samples=samples, genes=len(model.genes)),
            "final_mixture": pd.DataFrame(
                trained.fit.mixture.items(), columns=["source", "weight"]
            ),
        }
        if model.genes:
            tables["models"] = tables["models"].assign(**weights.network_measures(trained.fit))
            tables["gene_weights"] = weights.with_own_evidence(
                trained, self.data(store)
            ).reset_index()
        return FinalModel(model=replace(model, provenance=provenance), tables=tables)


class SaveModel(Task[Files]):
    fit: Fit

    def run(self, store: Store) -> Files:
        model = store.get(self.fit).model
        return store.files(lambda folder: save_model(model, folder / model_file(**self.names)))
