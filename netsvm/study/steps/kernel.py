"""Compute the measured genes' blocks of K_G, once for all folds and shuffles, if they fit."""

import zlib
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from netsvm.arrays import Ints
from netsvm.config.grids import GraphKernelSpec
from netsvm.errors import NetsvmError
from netsvm.graph.network import GeneNetwork
from netsvm.graph.smoother import DENSE_BUDGET, Smoother, dense_factors, wants_dense_blocks
from netsvm.io.names.identifiers import match_names
from netsvm.names import EXPRESSION
from netsvm.study.engine.resources import Shape
from netsvm.study.progress import Progress
from netsvm.study.steps.cohort import Cohort
from netsvm.study.steps.identifiers import ReadIdentifiers, identifier_map
from netsvm.study.steps.network import ReadNetwork
from netsvm.study.store import Store
from netsvm.study.task import Task

Grids = dict[str, list[Smoother]]
Blocks = dict[str, list[Any]]
"""For each network, the dense block at each point of the grid. Empty if they do not fit."""


@dataclass(frozen=True)
class Graphs:
    """A dataset, and the networks and the graph kernel to put on it.

    The dataset's own network is called "expression" here. A run without networks has none.
    """

    data: Task[Cohort]
    networks: dict[str, ReadNetwork]
    identifiers: ReadIdentifiers | None
    kernel: GraphKernelSpec | None

    def smoothers(self, store: Store, genes: pd.Index, blocks: "Kernel | None" = None) -> Grids:
        """Give each network's smoother for each point of the grid, with its dense block if any."""
        if not self.networks:
            return {EXPRESSION: [Smoother.identity(len(genes))]}
        kernels: list[Any] = self.kernel.kernels() if self.kernel else [None]
        dense = store.get(blocks) if blocks else {}
        outside = float(self.networks[EXPRESSION].spec.keep_outside_genes)
        grids = {}
        for name, task in self.networks.items():
            network = store.get(task).graph
            base = Smoother(self._nodes(store, genes, network, name), network, outside=outside)
            points = zip(kernels, dense.get(name, [None] * len(kernels)), strict=True)
            grids[name] = [replace(base, kernel=kernel, dense=block) for kernel, block in points]
        return grids

    def _nodes(self, store: Store, genes: pd.Index, network: GeneNetwork, name: str) -> Ints:
        nodes = network.genes.get_indexer(genes)
        if name != EXPRESSION:
            # The genes are spelt as in the model's own network, which this one may not follow.
            table = identifier_map(store, self.identifiers)
            free = network.genes.difference(genes)
            names = pd.Series(match_names(genes[nodes < 0], free, table), dtype=object)
            names = names.drop_duplicates(keep=False)
            nodes[genes.get_indexer(names.index)] = network.positions(names)
            if (nodes < 0).all():
                raise NetsvmError(f"The network {name} has none of the analysed genes.")
        return nodes


class Kernel(Task[Blocks]):
    libraries = ("netsvm.graph.solvers",)
    graphs: Graphs

    def run(self, store: Store) -> Blocks:
        expression = store.get(self.graphs.data).data.expression
        grids = self.graphs.smoothers(store, expression.columns)
        count = sum(map(len, grids.values()))
        samples, genes = expression.shape
        if not wants_dense_blocks(samples, genes, count):
            return {}
        blocks: Blocks = {name: [] for name in grids}
        advance = Progress(count, "kernels")
        for name, grid in grids.items():
            for factor in dense_factors(grid):
                blocks[name].append(factor)
                advance()
        return blocks

    @property
    def part(self) -> str:
        assert self.graphs.kernel is not None
        settings = self.graphs.kernel.model_dump_json() + " ".join(self.graphs.networks)
        return f"{self.graphs.kernel.name}-{zlib.crc32(settings.encode()):08x}"

    @property
    def passes(self) -> float:
        return 100

    def megabytes(self, shape: Shape) -> float:
        return DENSE_BUDGET / 1e6
