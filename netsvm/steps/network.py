"""Read a network."""

from pathlib import Path

from netsvm.account import Account
from netsvm.config.inputs import NetworkSpec
from netsvm.io.networks.reader import read_network
from netsvm.io.provenance import checksums
from netsvm.io.work import Product


def run(spec: NetworkSpec, files: dict[str, Path]) -> Product:
    account = Account()
    options = spec.options("info", "largest_component", "keep_outside_genes")
    info = files[spec.info.path] if spec.info else None
    network = read_network(files[spec.path], info=info, account=account, **options)
    if spec.largest_component:
        whole, network = network, network.largest_component()
        lost = whole.genes.difference(network.genes)
        account.leave_out("gene", lost, "outside the largest component")
    account.note(
        f"Used: {len(network):,} genes and {network.n_edges:,} edges, in "
        f"{network.components.max() + 1:,} connected component(s)."
    )
    provenance = {"inputs": checksums(files), "network": spec.model_dump(mode="json")}
    return Product(network, account=account, provenance=provenance)
