"""From a job's arguments to the library's objects: the data, its smoothers and a recipe."""

from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from netsvm.arrays import Floats, Ints
from netsvm.config.models import GraphKernelSpec, ModelSpec
from netsvm.data.dataset import Dataset
from netsvm.errors import NetsvmError
from netsvm.evaluation.recipe import Recipe, Selection
from netsvm.evaluation.splits import Scheme
from netsvm.graph.network import GeneNetwork
from netsvm.graph.smoother import Smoother
from netsvm.io import work
from netsvm.io.names.identifiers import match_names, read_identifiers
from netsvm.learning.sample_kernels import SampleKernel
from netsvm.learning.solution import Loss
from netsvm.names import EXPRESSION, KERNEL_PARAMETERS, LOSS_PARAMETERS

Grids = dict[str, list[Smoother]]


class Graphs(BaseModel):
    """A dataset, and the networks and the graph kernel to put on it."""

    data: Path
    networks: dict[str, Path]
    identifiers: Path | None
    kernel: GraphKernelSpec | None
    keep_outside: bool

    @cached_property
    def product(self) -> work.Product:
        return work.load(self.data)

    def smoothers(self, genes: pd.Index, blocks: Path | None = None) -> Grids:
        """Give each network's smoother for each point of the grid, with its dense block if any."""
        kernels: list[Any] = self.kernel.kernels() if self.kernel else [None]
        dense: dict[str, list[Floats]] = work.load(blocks).value if blocks else {}
        grids = {}
        for name, path in self.networks.items():
            network = work.load(path).value
            nodes = self._nodes(genes, network, name)
            base = Smoother(nodes, network, outside=float(self.keep_outside))
            points = zip(kernels, dense.get(name, [None] * len(kernels)), strict=True)
            grids[name] = [replace(base, kernel=kernel, dense=block) for kernel, block in points]
        return grids

    def _nodes(self, genes: pd.Index, network: GeneNetwork, name: str) -> Ints:
        nodes = network.genes.get_indexer(genes)
        if name != EXPRESSION:
            # The genes are spelt as in the model's own network, which this one may not follow.
            table = read_identifiers(self.identifiers) if self.identifiers else None
            free = network.genes.difference(genes)
            names = pd.Series(match_names(genes[nodes < 0], free, table), dtype=object)
            names = names.drop_duplicates(keep=False)
            nodes[genes.get_indexer(names.index)] = network.positions(names)
            if (nodes < 0).all():
                raise NetsvmError(f"The network {name} has none of the analysed genes.")
        return nodes


class Task(BaseModel):
    """One model on one cohort and network."""

    graphs: Graphs
    blocks: Path | None
    model: ModelSpec
    scheme: Scheme

    @cached_property
    def data(self) -> Dataset:
        data: Dataset = self.graphs.product.value
        return data.with_outcome()

    def recipe(self) -> Recipe:
        genes = self.data.expression.columns
        grids = self.graphs.smoothers(genes, self.blocks) if self.model.expression else {}
        return make_recipe(self.model, grids)


def make_recipe(spec: ModelSpec, networks: Grids) -> Recipe:
    """Translate a model whose grids are filled in."""
    weight: Any = None if spec.is_regression else "balanced"
    losses = _points(spec, LOSS_PARAMETERS[spec.estimator])
    kernels = _points(spec, KERNEL_PARAMETERS.get(spec.kernel, ()))
    return Recipe(
        losses=[Loss(spec.estimator, class_weight=weight, **point) for point in losses],
        networks=networks,
        kernels=[SampleKernel(spec.kernel, **point) for point in kernels],
        selection=Selection(**spec.select.model_dump()) if spec.select else None,
        random_features=spec.random_features,
        covariates=spec.covariates,
        categorical=spec.categorical,
        matrices=spec.matrices,
        supplied=spec.kernels,
        weights=spec.weights,
    )


def _points(spec: ModelSpec, names: tuple[str, ...]) -> list[dict[str, Any]]:
    grids = {name: getattr(spec, name) for name in names if getattr(spec, name)}
    return [dict(zip(grids, point, strict=True)) for point in product(*grids.values())]
