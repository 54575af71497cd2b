"""Fit the final model on all samples, and describe its weights."""

from dataclasses import asdict, dataclass, replace

import pandas as pd

from netsvm.evaluation import weights
from netsvm.learning.coefficients import coefficients
from netsvm.learning.model import Model
from netsvm.study.plan import ModelSettings
from netsvm.study.steps.kernel import Kernel
from netsvm.study.steps.model_setup import model_data, train_on_all
from netsvm.study.steps.outputs import Cohort, StepOutput


@dataclass(frozen=True, kw_only=True)
class FinalModel(StepOutput):
    model: Model

    @property
    def key(self) -> tuple[str, str, str]:
        return self.names["cohort"], self.names["network"], self.names["model"]


def fit(model: ModelSettings, cohort: Cohort, kernel: Kernel) -> FinalModel:
    data = model_data(model, cohort, kernel)
    trained = train_on_all(model, data, kernel)
    final = trained.model.trained_on(trained.samples.data.tables, data.aliases)
    samples = len(trained.samples.rows)
    chosen = trained.tuning.query("chosen").drop(columns="chosen").reset_index(drop=True)
    provenance = cohort.provenance | {
        "model": model.spec.model_dump(mode="json"),
        "validation": asdict(model.scheme),
        "parameters": chosen.astype(str).iloc[0].to_dict(),
        "kernel_weights": trained.fit.mixture,
        "samples": samples,
        "weight_covered": kernel.signature.covered if kernel.signature else 1.0,
    }
    tables = {
        "coefficients": coefficients(final),
        "models": chosen.assign(samples=samples, genes=len(final.genes)),
        "final_mixture": pd.DataFrame(trained.fit.mixture.items(), columns=["source", "weight"]),
    }
    if final.genes:
        tables["models"] = tables["models"].assign(**weights.network_measures(trained.fit))
        tables["gene_weights"] = weights.with_own_evidence(trained, data).reset_index()
    names = cohort.names | {"model": model.name}
    return FinalModel(names=names, model=replace(final, provenance=provenance), tables=tables)
