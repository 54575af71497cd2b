"""Read a network, and the table of gene names."""

from netsvm.config.inputs import NetworkSpec
from netsvm.graph.network import GeneNetwork
from netsvm.graph.regions import Regions, find_regions
from netsvm.io.names.identifier_map import IdentifierMap, read_identifiers
from netsvm.io.networks.reader import read_network
from netsvm.logbook import Logbook
from netsvm.study.inputs import Inputs, checksums, paths
from netsvm.study.steps.outputs import Network


def load_network(name: str, spec: NetworkSpec, files: Inputs) -> Network:
    logbook = Logbook()
    options = spec.options("info", "largest_component", "keep_outside_genes")
    info = files[spec.info.path].path if spec.info else None
    graph = read_network(spec.located(paths(files)), info=info, logbook=logbook, **options)
    return build_network(name, spec, graph, checksums(files), logbook)


def build_network(
    name: str, spec: NetworkSpec, graph: GeneNetwork, inputs: dict[str, str], logbook: Logbook
) -> Network:
    """Apply the keys that do not depend on the file, and say what is used."""
    if spec.largest_component:
        whole, graph = graph, graph.largest_component()
        lost = whole.genes.difference(graph.genes)
        logbook.leave_out("gene", lost, "outside the largest component")
    logbook.note(
        f"Used: {len(graph):,} genes and {graph.n_edges:,} edges, in "
        f"{graph.components.max() + 1:,} connected component(s)."
    )
    return Network(
        names={"network": name},
        graph=graph,
        spec=spec,
        provenance={"inputs": inputs, "network": spec.model_dump(mode="json")},
        logbooks={f"Network {name}": logbook},
    )


def load_identifiers(files: Inputs) -> IdentifierMap:
    (file,) = files.values()
    return read_identifiers(file.path)


def cut_into_regions(network: Network) -> Regions:
    return find_regions(network.graph)
