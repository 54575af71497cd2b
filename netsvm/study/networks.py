"""Read a network."""

from pathlib import Path

from netsvm.config.inputs import NetworkSpec
from netsvm.graph.network import GeneNetwork
from netsvm.io.networks.reader import read_network
from netsvm.logbook import Logbook


def load_network(spec: NetworkSpec, files: dict[str, Path], logbook: Logbook) -> GeneNetwork:
    options = spec.options("info", "largest_component", "keep_outside_genes")
    info = files[spec.info.path] if spec.info else None
    network = read_network(spec.located(files), info=info, logbook=logbook, **options)
    return prepare_network(spec, network, logbook)


def prepare_network(spec: NetworkSpec, network: GeneNetwork, logbook: Logbook) -> GeneNetwork:
    """Apply the keys that do not depend on the file, and say what is used."""
    if spec.largest_component:
        whole, network = network, network.largest_component()
        lost = whole.genes.difference(network.genes)
        logbook.leave_out("gene", lost, "outside the largest component")
    logbook.note(
        f"Used: {len(network):,} genes and {network.n_edges:,} edges, in "
        f"{network.components.max() + 1:,} connected component(s)."
    )
    return network
