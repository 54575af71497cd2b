"""Keep to the genes that a model lists, such as those of a published signature."""

from netsvm.config.base import require_choice
from netsvm.config.models import GeneSetFile
from netsvm.errors import NetsvmError, examples
from netsvm.io.names.identifiers import match_names
from netsvm.logbook import Logbook
from netsvm.study.steps.cohort import Cohort
from netsvm.study.steps.gene_set_members import ReadGeneSets
from netsvm.study.steps.identifiers import ReadIdentifiers, identifier_map
from netsvm.study.store import Store
from netsvm.study.task import Task


class KeepListedGenes(Task[Cohort]):
    heading = "Genes of {model}, for {cohort} on {network}"
    data: Task[Cohort]
    genes: GeneSetFile | list[str]
    file: ReadGeneSets | None
    identifiers: ReadIdentifiers | None

    def run(self, store: Store) -> Cohort:
        cohort = store.get(self.data)
        analysed = cohort.data.expression.columns
        listed = self._listed(store)
        found = match_names(listed, analysed, identifier_map(store, self.identifiers))
        if not found:
            raise NetsvmError(
                f"none of the listed genes ({examples(listed, 3)}) is among the analysed ones, "
                f"which are named like {examples(analysed, 3)}. Give `identifiers`."
            )
        logbook = Logbook()
        lost = [gene for gene in listed if gene not in found]
        logbook.leave_out("gene", lost, "listed, but not measured or not on the network")
        kept = analysed[analysed.isin(list(found.values()))]
        fact = f"{len(kept):,} of the {len(listed):,} listed genes are used."
        if len(lost) > len(listed) / 2:
            logbook.warn(f"{fact} The model is a poor stand-in for the whole list.")
        else:
            logbook.note(fact)
        data = cohort.data.with_genes(kept)
        return Cohort(data=data, provenance=cohort.provenance, logbook=logbook)

    def _listed(self, store: Store) -> list[str]:
        if isinstance(self.genes, list):
            return self.genes
        assert self.file is not None
        sets = store.get(self.file).sets
        try:
            return sets[require_choice(self.genes.set, sets, "set")]
        except ValueError as error:
            raise NetsvmError(f"{self.genes.path}: {error}") from None
