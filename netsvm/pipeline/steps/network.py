"""Read a network."""

from pathlib import Path

from netsvm.account import Account
from netsvm.config.inputs import NetworkSpec
from netsvm.io.provenance import checksums
from netsvm.io.work import Product
from netsvm.pipeline.networks import load_network


def run(spec: NetworkSpec, files: dict[str, Path]) -> Product:
    account = Account()
    network = load_network(spec, files, account)
    provenance = {"inputs": checksums(files), "network": spec.model_dump(mode="json")}
    return Product(network, account=account, provenance=provenance)
