"""Read the table of gene names."""

from netsvm.io.names.identifiers import IdentifierMap, read_identifiers
from netsvm.study.inputs import Input
from netsvm.study.store import Store
from netsvm.study.task import Task


class ReadIdentifiers(Task[IdentifierMap]):
    file: Input

    def run(self, store: Store) -> IdentifierMap:
        return read_identifiers(self.file.path)


def identifier_map(store: Store, task: ReadIdentifiers | None) -> IdentifierMap | None:
    return store.get(task) if task else None
