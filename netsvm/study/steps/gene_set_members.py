"""Read the gene sets, and cut each down to the analysed genes, which are the background too."""

from dataclasses import dataclass

from netsvm.config.inputs import File
from netsvm.errors import examples
from netsvm.io.names.identifiers import match_names
from netsvm.io.networks.gene_sets import read_gene_sets
from netsvm.logbook import Logbook
from netsvm.study.inputs import Input
from netsvm.study.steps.cohort import Cohort
from netsvm.study.steps.identifiers import ReadIdentifiers, identifier_map
from netsvm.study.store import Store
from netsvm.study.task import Result, Task

SIGNATURES = ""
"""The name of the collection of published signatures, to which the limits of size do not apply."""


@dataclass(frozen=True, kw_only=True)
class GeneSetFile(Result):
    sets: dict[str, list[str]]


class ReadGeneSets(Task[GeneSetFile]):
    spec: File
    file: Input

    def run(self, store: Store) -> GeneSetFile:
        logbook = Logbook()
        return GeneSetFile(sets=read_gene_sets(self.file.path, logbook=logbook), logbook=logbook)


@dataclass(frozen=True, kw_only=True)
class MatchedSets(Result):
    """Each set's analysed genes, by collection and name."""

    sets: dict[tuple[str, str], list[str]]

    @property
    def collections(self) -> dict[str, list[str]]:
        """The sets by name, without the published signatures."""
        return {name: genes for (kind, name), genes in self.sets.items() if kind != SIGNATURES}


class MatchGeneSets(Task[MatchedSets]):
    heading = "Gene sets for {cohort} on {network}"
    collections: dict[str, ReadGeneSets]
    data: Task[Cohort]
    identifiers: ReadIdentifiers | None
    min_size: int
    max_size: int

    def run(self, store: Store) -> MatchedSets:
        genes = store.get(self.data).data.expression.columns
        identifiers = identifier_map(store, self.identifiers)
        logbook = Logbook()
        result = {}
        for collection, task in self.collections.items():
            file = store.get(task)
            sets = file.sets
            logbook.notes += file.logbook.notes
            logbook.warnings += file.logbook.warnings
            names = match_names(sorted(set().union(*sets.values())), genes, identifiers)
            low, high = self.min_size, self.max_size
            if collection == SIGNATURES:
                low, high = 1, len(genes)
            used = {}
            for key, listed in sets.items():
                members = sorted({names[gene] for gene in listed if gene in names})
                if low <= len(members) <= high:
                    used[collection, key] = members
            fact = (
                f"{len(used):,} of the {len(sets):,} sets in {task.spec.path} have {low} to "
                f"{high:,} analysed genes, and are used."
            )
            if used:
                logbook.note(fact)
            else:
                logbook.warn(f"{fact} The analysed genes are named like {examples(genes, 3)}.")
            result.update(used)
        return MatchedSets(sets=result, logbook=logbook)
