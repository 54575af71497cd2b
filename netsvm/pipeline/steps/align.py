"""Put a cohort's genes on a network."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from netsvm.account import Account
from netsvm.errors import NetsvmError
from netsvm.io import work
from netsvm.io.names.identifiers import IdentifierMap, align_genes, read_identifiers
from netsvm.io.work import Product


def run(cohort: Path, network: Path, identifiers: Path | None, keep_outside: bool) -> Product:
    table = read_identifiers(identifiers) if identifiers else None
    return align(work.load(cohort), work.load(network), table, keep_outside)


def align(
    cohort: Product, network: Product, identifiers: IdentifierMap | None, keep_outside: bool
) -> Product:
    account, data, graph = Account(), cohort.value, network.value
    expression = data.expression
    source = expression.attrs["source"] = cohort.provenance["cohort"]["expression"]["path"]
    target = f"the network {network.provenance['network']['path']}"
    expression = align_genes(
        expression, list(graph.genes), identifiers, target=target, account=account
    )
    inside = expression.columns.isin(graph.genes)
    if len(expression) > 1 and not (expression.max() > expression.min())[inside].any():
        raise NetsvmError(f"{source}: no gene on {target} varies.")
    if keep_outside:
        account.note(f"{(~inside).sum():,} genes outside the network are kept, unsmoothed.")
    else:
        account.leave_out("gene", expression.columns[~inside], "not in the network")
    components = graph.components[graph.positions(expression.columns[inside])]
    small = (components != np.bincount(graph.components).argmax()).sum()
    account.note(
        f"Used: {inside.sum():,} of {len(inside):,} measured genes are on the network, {small:,} "
        "of them outside its largest component."
    )
    # Sorted both ways, so that the order of the files' rows and columns decides nothing.
    data = replace(data, tables={**data.tables, "expression": expression})
    data = data.with_genes(expression.columns[inside | keep_outside].sort_values())
    inputs = cohort.provenance["inputs"] | network.provenance["inputs"]
    provenance = cohort.provenance | network.provenance | {"inputs": inputs}
    return Product(data.take(data.samples.index.argsort()), account=account, provenance=provenance)
