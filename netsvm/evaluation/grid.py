"""A model before it has seen data: its sources, its loss and the settings to tune over."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NamedTuple

from netsvm.arrays import Ints
from netsvm.data.dataset import Dataset
from netsvm.errors import NetsvmError
from netsvm.graph.smoother import Smoother
from netsvm.learning.losses.base import Loss
from netsvm.learning.sample_kernels import Linear, SampleKernel


@dataclass(frozen=True)
class Selection:
    """A signature chosen inside each fold, or else the fixed `genes` of a control."""

    selector: str
    size: int
    ensemble: str = "single"
    bootstraps: int = 20
    C: float = 0.1
    genes: Ints | None = None


@dataclass(frozen=True)
class Sparsity:
    """An L1 penalty. With `own_path`, the values of C are taken from each training set."""

    l1_ratios: Sequence[float]
    max_genes: int | None = None
    own_path: bool = True


class Setting(NamedTuple):
    """The hyperparameters that a learner is prepared with. `graph` indexes the smoothers."""

    graph: int
    kernel: SampleKernel
    l1_ratio: float = 0.0


@dataclass(frozen=True)
class ModelGrid:
    """Everything that defines a model, apart from the data.

    Attributes
    ----------
    losses : sequence of Loss
        One kind of loss, at each value of its parameters.
    networks : dict
        For each kernel on the expression, by name, a smoother for each point of the graph
        kernel's grid. The first is the model's own network. Empty for a model without expression.
    covariates, categorical, matrices, supplied
        Names of further sources: columns of the clinical table, and other tables.
    weights : "equal", "alignment" or dict
        How the sources' kernels are mixed, each scaled to variance 1.
    """

    losses: Sequence[Loss]
    networks: Mapping[str, Sequence[Smoother]] = field(default_factory=dict)
    kernels: Sequence[SampleKernel] = (Linear(),)
    selection: Selection | None = None
    sparsity: Sparsity | None = None
    random_features: int | None = None
    covariates: Sequence[str] = ()
    categorical: Sequence[str] = ()
    matrices: Sequence[str] = ()
    supplied: Sequence[str] = ()
    weights: Literal["equal", "alignment"] | Mapping[str, float] = "equal"

    @property
    def own_smoothers(self) -> Sequence[Smoother]:
        return next(iter(self.networks.values()), [])

    @property
    def frees_covariates(self) -> bool:
        return bool(self.sparsity) or self.losses[0].frees_covariates

    @property
    def is_penalised(self) -> bool:
        """Otherwise it is a plain regression on covariates, with nothing to tune."""
        return bool(self.networks or self.matrices or self.supplied) or not self.frees_covariates

    def viewing(self, data: Dataset) -> Dataset:
        """Give the cohort with the view of its outcome that this model learns."""
        outcome = data.outcome.viewed_as(self.losses[0].serves)
        if outcome is None:
            raise NetsvmError(f"{self.losses[0].name} cannot learn {data.outcome.kind}.")
        return data.viewed_as(outcome)

    def settings(self) -> list[Setting]:
        graphs = range(len(self.own_smoothers) or 1)
        l1_ratios = self.sparsity.l1_ratios if self.sparsity else [0.0]
        return [Setting(*point) for point in product(graphs, self.kernels, l1_ratios)]

    def parameters(self, setting: Setting, loss: Loss) -> dict[str, float]:
        """Name the values at one point of the grid."""
        graph = self.own_smoothers[setting.graph].kernel if self.networks else None
        values = {name: getattr(graph, name) for name in graph.parameters} if graph else {}
        values |= setting.kernel.values
        if self.sparsity:
            values["l1_ratio"] = setting.l1_ratio
        return values | loss.values if self.is_penalised else values
