"""Test gene sets on a final model, and count its top genes in published signatures."""

import pandas as pd

from netsvm.config.analysis import GeneSets
from netsvm.evaluation import enrichment
from netsvm.io.names.identifiers import IdentifierMap
from netsvm.logbook import Logbook
from netsvm.study.inputs import Inputs
from netsvm.study.plan import ModelSettings
from netsvm.study.steps.gene_lists import SIGNATURES, gene_set_members
from netsvm.study.steps.kernel import Kernel
from netsvm.study.steps.model_setup import model_data, train_on_all
from netsvm.study.steps.outputs import Cohort, StepOutput


def judge_gene_sets(
    model: ModelSettings,
    spec: GeneSets,
    files: Inputs,
    cohort: Cohort,
    kernel: Kernel,
    identifiers: IdentifierMap | None,
) -> StepOutput:
    names = cohort.names | {"model": model.name}
    sets = gene_set_members(spec, files, kernel.genes, identifiers, Logbook())
    if not sets:
        return StepOutput(names=names)
    trained = train_on_all(model, model_data(model, cohort, kernel), kernel)
    scores = enrichment.refitted_scores(trained, spec.permutations)
    members = enrichment.membership(list(sets.values()), kernel.genes)
    result = enrichment.judge_sets(scores, members, trained.response.outputs, trained.samples.seed)
    titles = pd.DataFrame(list(sets), columns=["collection", "gene_set"])
    result = titles.iloc[result.pop("set")].reset_index(drop=True).join(result)
    return StepOutput(names=names, tables=_tables(result))


def _tables(result: pd.DataFrame) -> dict[str, pd.DataFrame]:
    published = result["collection"] == SIGNATURES
    overlap = ["top_genes", "top_genes_permuted", "top_p_value"]
    sets = result[~published].drop(columns=overlap[1:])
    families = sets.groupby("collection")["p_value"]
    sets = sets.assign(q_value=families.transform(enrichment.false_discovery_rate))
    signatures = result.loc[published, ["class", "gene_set", "genes", *overlap]]
    return {
        "gene_sets": sets.sort_values("z", key=lambda z: -z.abs(), kind="stable"),
        "signatures": signatures.rename(
            columns={"gene_set": "signature", "top_p_value": "p_value"}
        ),
    }
