"""Read a network."""

from dataclasses import dataclass
from typing import Any

from netsvm.config.inputs import NetworkSpec
from netsvm.graph.network import GeneNetwork
from netsvm.logbook import Logbook
from netsvm.study.inputs import Inputs, checksums, paths
from netsvm.study.networks import load_network
from netsvm.study.store import Store
from netsvm.study.task import Result, Task


@dataclass(frozen=True, kw_only=True)
class Network(Result):
    graph: GeneNetwork
    provenance: dict[str, Any]


class ReadNetwork(Task[Network]):
    heading = "Network {network}"
    spec: NetworkSpec
    files: Inputs

    def run(self, store: Store) -> Network:
        logbook = Logbook()
        graph = self.read(logbook)
        provenance = {"inputs": checksums(self.files), "network": self.spec.model_dump(mode="json")}
        return Network(graph=graph, provenance=provenance, logbook=logbook)

    def read(self, logbook: Logbook) -> GeneNetwork:
        return load_network(self.spec, paths(self.files), logbook)
