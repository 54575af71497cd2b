"""The report's blocks on genes: the network picture, modules and gene sets."""

from collections.abc import Iterator

import networkx as nx
import pandas as pd

from netsvm.evaluation.nested import TOP_GENES
from netsvm.graph.network import GeneNetwork
from netsvm.report.blocks import Block, Picture, View, p_value
from netsvm.report.layout import backbone, place
from netsvm.report.results import Results
from netsvm.signatures.modules import connectors

PICTURED, CONNECTORS, EXPORTED, SETS_PER_SIDE = 40, 8, 1000, 8
MEASURES = ["weight", "score", "rank", "degree", "frequency", "t"]


def sides(view: View) -> tuple[str, str]:
    """Say what a positive and a negative weight pull towards."""
    if not view.label:
        return f"higher {view.meaning}", f"lower {view.meaning}"
    return f"towards {view.meaning}", f"away from {view.meaning}"


def network_picture(results: Results, view: View) -> Picture:
    genes = results.rows("gene_weights", **view.of_class).set_index("gene")
    network, top = results.networks[view.network], list(genes.index[:PICTURED])
    names = top + connectors(top, network, CONNECTORS)
    graph = nx.convert_node_labels_to_integers(_induced(network, names))
    drawn = backbone(graph)
    table = genes.reindex(names)[MEASURES].reset_index()
    table[["x", "y"]] = place(drawn)
    table["role"] = ["top"] * len(top) + ["connector"] * (len(names) - len(top))
    table["neighbours"] = [" ".join(map(str, graph[node])) for node in graph]
    table["drawn"] = [" ".join(str(end) for end in drawn[node] if end > node) for node in graph]
    table["key"] = f"Score (positive: {sides(view)[0]})"
    return Picture(view.file("network"), table, view.model)


def weighted_network(results: Results, view: View) -> nx.Graph:
    """Give the top genes with all their edges and their measures, for Cytoscape."""
    genes = results.rows("gene_weights", **view.of_class).set_index("gene")[MEASURES].head(EXPORTED)
    graph = _induced(results.networks[view.network], list(genes.index))
    nx.set_node_attributes(graph, genes.dropna(axis=1).assign(name=genes.index).to_dict("index"))
    return graph


def network_blocks(results: Results, view: View, pictures: dict[View, Picture]) -> Iterator[Block]:
    twin = view._replace(model=results.variants[view.model].twin or "")
    beside = ", beside the same for the model without a network" if twin in pictures else ""
    yield Block(
        "The top genes on the network",
        f"The {PICTURED} genes with the largest scores{beside}. Dashed genes only connect them, "
        "and are white if unmeasured. Only the strongest edges are drawn: point at a gene to see "
        "all its neighbours. Smoothing pulls neighbours in whether or not the network helps, so a "
        "connected picture is no evidence by itself.",
        view.of_class,
        [pictures[key] for key in (view, twin) if key in pictures],
    )
    modules = results.rows("modules", **view.of_class)
    direction = dict(zip(("positive", "negative"), sides(view), strict=True))
    shown = pd.DataFrame(
        {
            "Module": modules["module"],
            "Direction": modules["sign"].map(direction),
            "Size": modules["size"],
            "Most like": [
                f"{name} ({shared} genes)" if name else "–"
                for name, shared in zip(
                    modules["best_gene_set"], modules["shared_genes"], strict=True
                )
            ],
            "Genes": modules["genes"],
        }
    )
    yield Block(
        "Modules",
        f"Connected groups of three or more of the top {TOP_GENES} genes that pull the same way. "
        + ("A module's name describes it, and is no test." if len(shown) else "There are none."),
        view.of_class,
        table=shown if results.config.gene_sets else shown.drop(columns="Most like"),
    )


def smoothness_blocks(results: Results, case: dict[str, str]) -> Iterator[Block]:
    rows = results.rows("models", **case).dropna(subset="smoothness")
    if len(rows):
        rows = rows[["model", "smoothness"]].assign(
            is_baseline=~rows["model"].isin(results.config.models)
        )
        yield Block(
            "Smoothness of the weights",
            "How much the final weights differ between neighbours, over all the network's genes. "
            "It shows how strongly tuning let the network act, not whether that was useful.",
            case,
            [Picture("{cohort}/{network}/smoothness".format(**case), rows)],
        )


def gene_set_blocks(results: Results, view: View) -> Iterator[Block]:
    for collection, rows in results.rows("gene_sets", **view.of_class).groupby(
        "collection", sort=False
    ):
        rows = rows.sort_values("z", ascending=False, kind="stable")
        ends = [rows[rows["z"] > 0].head(SETS_PER_SIDE), rows[rows["z"] <= 0].tail(SETS_PER_SIDE)]
        yield Block(
            f"Collection {collection}",
            f"{(rows['q_value'] <= 0.05).sum()} of {len(rows):,} sets pass a false discovery rate "
            f"of 5% (filled bars). Bars to the right pull {sides(view)[0]}. Each set is judged "
            "against refits of this model on permuted labels.",
            view.of_class,
            [Picture(f"{view.file('gene_sets')}.{collection}", pd.concat(ends))],
            warnings=_too_few_refits(results, rows),
        )
    rows = results.rows("signatures", **view.of_class)
    if len(rows):
        shown = {
            "Signature": rows["signature"],
            "Analysed genes": rows["genes"],
            f"In the top {TOP_GENES}": rows["top_genes"],
            "On permuted labels": rows["top_genes_permuted"].round(1),
            "p": rows["p_value"].map(p_value),
        }
        text = (
            "How many of each signature's genes are among this model's top ones. p is unadjusted."
        )
        yield Block("Published signatures", text, view.of_class, table=pd.DataFrame(shown))


def _too_few_refits(results: Results, sets: pd.DataFrame) -> list[str]:
    assert results.config.gene_sets is not None
    floor = 1 / (1 + results.config.gene_sets.permutations)
    stuck = (sets["p_value"] < 1.5 * floor) & (sets["q_value"] > 0.05)
    text = "Some sets beat every refit and still do not pass. Raise gene_sets: permutations."
    return [text] if stuck.any() else []


def _induced(network: GeneNetwork, names: list[str]) -> nx.Graph:
    """Give a graph of these genes in this order; those outside the network have no edges."""
    graph = nx.Graph()
    graph.add_nodes_from(names)
    inside = [name for name in names if name in network.genes]
    if inside:
        graph.update(network.subnetwork(inside).to_networkx())
    return graph
