"""What the steps that train a model share: its data, and its grid."""

from netsvm.config.models import ModelSpec
from netsvm.data.dataset import Dataset
from netsvm.evaluation.grid import ModelGrid, Selection, Sparsity
from netsvm.evaluation.splits import Scheme
from netsvm.evaluation.training import Trained, train
from netsvm.evaluation.training_set import TrainingSet
from netsvm.study.engine.resources import Shape, kernel_count, training_megabytes
from netsvm.study.steps.kernel import Graphs, Grids, Kernel
from netsvm.study.store import Store
from netsvm.study.task import R, Task


class ModelTask(Task[R]):
    """A task on one model, one cohort and one network."""

    libraries = ("netsvm.graph.solvers",)
    graphs: Graphs
    blocks: Kernel | None
    model: ModelSpec
    scheme: Scheme

    def data(self, store: Store) -> Dataset:
        """Give the samples that have an outcome, under the model's view of it."""
        data = store.get(self.graphs.data).data.with_outcome()
        return data.viewed_as(self.model.view_of(data.outcome))

    def grid(self, store: Store) -> ModelGrid:
        genes = store.get(self.graphs.data).data.expression.columns
        grids = self.graphs.smoothers(store, genes, self.blocks) if self.model.expression else {}
        return make_grid(self.model, grids)

    def final(self, store: Store) -> Trained:
        """Train on all the samples."""
        grid = self.grid(store)
        samples = TrainingSet(grid, self.data(store), self.scheme, "final")
        return train(grid, samples, self.scheme.folds)

    @property
    def trainings(self) -> float:
        """How many times the task tunes and fits its model."""
        return 1

    @property
    def passes(self) -> float:
        return self.trainings * kernel_count(self.model)

    def megabytes(self, shape: Shape) -> float:
        return training_megabytes(self.model, shape)


def make_grid(spec: ModelSpec, networks: Grids) -> ModelGrid:
    """Translate a model whose grids are filled in."""
    sparsity = None
    if spec.is_sparse and spec.l1_ratio:
        sparsity = Sparsity(spec.l1_ratio, spec.max_genes, own_path="C" not in spec.grids)
    return ModelGrid(
        losses=spec.losses(),
        networks=networks,
        kernels=spec.sample_kernels(),
        selection=Selection(**spec.select.model_dump()) if spec.select else None,
        sparsity=sparsity,
        random_features=spec.random_features,
        covariates=spec.covariates,
        categorical=spec.categorical,
        matrices=spec.matrices,
        supplied=spec.kernels,
        weights=spec.weights,
    )
