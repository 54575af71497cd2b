"""Test gene sets on a final model, and count its top genes in published signatures."""

import pandas as pd

from netsvm.evaluation import enrichment
from netsvm.study.progress import Progress
from netsvm.study.setups import ModelTask
from netsvm.study.steps.gene_set_members import SIGNATURES, MatchGeneSets
from netsvm.study.store import Store
from netsvm.study.task import Result


class JudgeGeneSets(ModelTask[Result]):
    members: MatchGeneSets
    permutations: int

    def run(self, store: Store) -> Result:
        sets = store.get(self.members).sets
        if not sets:
            return Result()
        data = self.data(store)
        trained = self.final(store)
        advance = Progress(self.permutations + 1, "refits")
        scores = enrichment.refitted_scores(trained, self.permutations, advance)
        classes = trained.response.outputs
        members = enrichment.membership(list(sets.values()), data.expression.columns)
        result = enrichment.judge_sets(scores, members, classes, trained.samples.seed)
        names = pd.DataFrame(list(sets), columns=["collection", "gene_set"])
        result = names.iloc[result.pop("set")].reset_index(drop=True).join(result)
        return Result(tables=_tables(result))

    @property
    def trainings(self) -> float:
        return 1 + self.permutations / 20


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
