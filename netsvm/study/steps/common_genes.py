"""Keep to the genes that the other networks or cohorts have too, so that comparisons are fair."""

from netsvm.errors import NetsvmError
from netsvm.io.names.identifiers import match_names
from netsvm.logbook import Logbook
from netsvm.study.steps.align import Align, ListGenes
from netsvm.study.steps.cohort import Cohort
from netsvm.study.steps.identifiers import ReadIdentifiers, identifier_map
from netsvm.study.store import Store
from netsvm.study.task import Task


class KeepCommonGenes(Task[Cohort]):
    heading = "Common genes of {cohort} on {network}"
    data: Align
    others: list[ListGenes]
    identifiers: ReadIdentifiers | None

    def run(self, store: Store) -> Cohort:
        cohort = store.get(self.data)
        identifiers = identifier_map(store, self.identifiers)
        logbook = Logbook()
        kept = cohort.data.expression.columns
        for other in self.others:
            # Each network spells the genes in its own way.
            found = kept.isin(list(match_names(kept, store.get(other), identifiers)))
            logbook.leave_out("gene", kept[~found], f"not among those of {other.data.title}")
            kept = kept[found]
        if kept.empty:
            raise NetsvmError("no gene is common to all. Give `identifiers`, or drop common_genes.")
        logbook.note(f"Used: {len(kept):,} common genes.")
        data = cohort.data.with_genes(kept)
        return Cohort(data=data, provenance=cohort.provenance, logbook=logbook)
