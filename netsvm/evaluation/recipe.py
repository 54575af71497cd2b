"""A model before it has seen data: its sources, its loss and the grid to tune over."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NamedTuple

from netsvm.arrays import Ints
from netsvm.graph.smoother import Smoother
from netsvm.learning.sample_kernels import SampleKernel
from netsvm.learning.solution import Loss
from netsvm.names import KERNEL_PARAMETERS, LOSS_PARAMETERS


@dataclass(frozen=True)
class Selection:
    """A signature chosen inside each fold, or else the fixed `genes` of a control."""

    selector: str
    size: int
    ensemble: str = "single"
    bootstraps: int = 20
    C: float = 0.1
    genes: Ints | None = None


class Setting(NamedTuple):
    """The hyperparameters that shape the Gram matrix. `graph` indexes the smoothers."""

    graph: int
    kernel: SampleKernel


@dataclass(frozen=True)
class Recipe:
    """Everything that defines a model, apart from the data.

    Attributes
    ----------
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
    kernels: Sequence[SampleKernel] = (SampleKernel(),)
    selection: Selection | None = None
    random_features: int | None = None
    covariates: Sequence[str] = ()
    categorical: Sequence[str] = ()
    matrices: Sequence[str] = ()
    supplied: Sequence[str] = ()
    weights: Literal["equal", "alignment"] | Mapping[str, float] = "equal"

    @property
    def own_smoothers(self) -> Sequence[Smoother]:
        return next(iter(self.networks.values()), [])

    def settings(self) -> list[Setting]:
        graphs = range(len(self.own_smoothers) or 1)
        return [Setting(*point) for point in product(graphs, self.kernels)]

    def parameters(self, setting: Setting, loss: Loss) -> dict[str, float]:
        """Name the values at one point of the grid."""
        graph = self.own_smoothers[setting.graph].kernel if self.networks else None
        values = {} if graph is None else graph.get_params()
        values.pop("normalized", None)
        for name in KERNEL_PARAMETERS.get(setting.kernel.name, ()):
            # On the rescaled Φ(x) the default gamma is 1.
            value = getattr(setting.kernel, name)
            values[name] = 1.0 if value is None else value
        return values | {name: getattr(loss, name) for name in LOSS_PARAMETERS[loss.name]}
