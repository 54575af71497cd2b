"""Read a network."""

from dataclasses import dataclass
from typing import Any

from netsvm.account import Account
from netsvm.config.inputs import NetworkSpec
from netsvm.graph.network import GeneNetwork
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
        account = Account()
        graph = self.read(account)
        provenance = {"inputs": checksums(self.files), "network": self.spec.model_dump(mode="json")}
        return Network(graph=graph, provenance=provenance, account=account)

    def read(self, account: Account) -> GeneNetwork:
        return load_network(self.spec, paths(self.files), account)
