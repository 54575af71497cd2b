"""What the steps that train a model share: its data, and its recipe."""

from itertools import product
from typing import Any

from netsvm.config.models import ModelSpec
from netsvm.data.dataset import Dataset
from netsvm.evaluation.recipe import Recipe, Selection
from netsvm.evaluation.splits import Scheme
from netsvm.learning.sample_kernels import SampleKernel
from netsvm.learning.solution import Loss
from netsvm.names import KERNEL_PARAMETERS, LOSS_PARAMETERS
from netsvm.pipeline.resources import Shape, kernel_count, training_megabytes
from netsvm.pipeline.steps.kernel import Graphs, Grids, Kernel
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import R, Task


class ModelTask(Task[R]):
    """A task on one model, one cohort and one network."""

    libraries = ("netsvm.graph.solvers",)
    graphs: Graphs
    blocks: Kernel | None
    model: ModelSpec
    scheme: Scheme

    def data(self, store: Store) -> Dataset:
        return store.get(self.graphs.data).data.with_outcome()

    def recipe(self, store: Store) -> Recipe:
        genes = store.get(self.graphs.data).data.expression.columns
        grids = self.graphs.smoothers(store, genes, self.blocks) if self.model.expression else {}
        return make_recipe(self.model, grids)

    @property
    def trainings(self) -> float:
        """How many times the task tunes and fits its model."""
        return 1

    @property
    def passes(self) -> float:
        return self.trainings * kernel_count(self.model)

    def megabytes(self, shape: Shape) -> float:
        return training_megabytes(self.model, shape)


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
