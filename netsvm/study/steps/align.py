"""Put a cohort's genes on a network."""

from dataclasses import replace

import numpy as np
import pandas as pd

from netsvm.errors import NetsvmError
from netsvm.io.names.identifiers import align_genes
from netsvm.logbook import Logbook
from netsvm.names import EXPRESSION
from netsvm.study.steps.cohort import Cohort, ReadCohort
from netsvm.study.steps.identifiers import ReadIdentifiers, identifier_map
from netsvm.study.steps.network import ReadNetwork
from netsvm.study.store import Store
from netsvm.study.task import Task


class Align(Task[Cohort]):
    """Without a network, all the measured genes are analysed under their own names."""

    heading = "{cohort} on {network}"
    cohort: ReadCohort
    network: ReadNetwork | None
    identifiers: ReadIdentifiers | None

    def run(self, store: Store) -> Cohort:
        cohort = store.get(self.cohort)
        logbook = Logbook()
        provenance = cohort.provenance
        expression = cohort.data.expression.copy(deep=False)
        expression.attrs["source"] = self.cohort.spec.expression.path
        if self.network:
            expression = self._on_network(store, self.network, expression, logbook)
            origin = store.get(self.network).provenance
            provenance = provenance | origin | {"inputs": provenance["inputs"] | origin["inputs"]}
        else:
            self._require_variation(expression, "no gene varies.")
            logbook.note(f"Used: all {expression.shape[1]:,} measured genes, with no network.")
        # Sorted both ways, so that the order of the files' rows and columns decides nothing.
        data = replace(cohort.data, tables={**cohort.data.tables, EXPRESSION: expression})
        renamed = (change for change in logbook.changes if change.new_name)
        data = replace(data, aliases={change.name: change.new_name for change in renamed})
        data = data.with_genes(expression.columns.sort_values())
        data = data.take(data.samples.index.argsort())
        return Cohort(data=data, provenance=provenance, logbook=logbook)

    def _on_network(
        self, store: Store, network: ReadNetwork, expression: pd.DataFrame, logbook: Logbook
    ) -> pd.DataFrame:
        graph = store.get(network).graph
        target = f"the network {network.spec.path}"
        identifiers = identifier_map(store, self.identifiers)
        expression = align_genes(
            expression, list(graph.genes), identifiers, target=target, logbook=logbook
        )
        inside = expression.columns.isin(graph.genes)
        self._require_variation(expression.loc[:, inside], f"no gene on {target} varies.")
        keep_outside = network.spec.keep_outside_genes
        if keep_outside:
            logbook.note(f"{(~inside).sum():,} genes outside the network are kept, unsmoothed.")
        else:
            logbook.leave_out("gene", expression.columns[~inside], "not in the network")
        components = graph.components[graph.positions(expression.columns[inside])]
        small = (components != np.bincount(graph.components).argmax()).sum()
        logbook.note(
            f"Used: {inside.sum():,} of {len(inside):,} measured genes are on the network, "
            f"{small:,} of them outside its largest component."
        )
        return expression if keep_outside else expression.loc[:, inside]

    def _require_variation(self, expression: pd.DataFrame, fault: str) -> None:
        if len(expression) > 1 and not (expression.max() > expression.min()).any():
            raise NetsvmError(f"{self.cohort.spec.expression.path}: {fault}")


class ListGenes(Task[pd.Index]):
    """The genes alone, so that comparing them loads no expression."""

    data: Task[Cohort]

    def run(self, store: Store) -> pd.Index:
        return store.get(self.data).data.expression.columns
