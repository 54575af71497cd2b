"""The config's sections on models, and the baselines that each model brings."""

from __future__ import annotations

import math
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, PositiveInt, model_validator

from netsvm.config.base import Names, Positive, Section, Several, require_choice
from netsvm.names import KERNEL_PARAMETERS, LOSS_PARAMETERS

if TYPE_CHECKING:
    from netsvm.graph.kernels import GraphKernel


def _selector(name: str) -> Any:
    from netsvm.signatures.selectors import SELECTORS

    return require_choice(name, SELECTORS, "selector")


def _ensemble(name: str) -> Any:
    from netsvm.signatures.ensembles import ENSEMBLES

    return require_choice(name, ["single", *ENSEMBLES], "ensemble")


SelectorName = Annotated[str, AfterValidator(_selector)]
EnsembleName = Annotated[str, AfterValidator(_ensemble)]
Cost = Annotated[float, Field(gt=0, allow_inf_nan=True)]

DEFAULT_GRIDS = {"epsilon": [0.1], "alpha": [0.1, 1.0, 10.0, 100.0], "nu": [0.1, 0.3, 0.5]}
"""That of C is under `validation`."""


class GraphKernelSpec(Section):
    """A kernel's name, and a value or a grid for each parameter of its class."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Several[Positive]] = Field(init=False)
    shorthand = "name"
    name: str
    normalized: bool = False

    @classmethod
    def valid_keys(cls, data: dict[str, Any]) -> list[str]:
        return ["name", *_kernel_class(data.get("name"))().get_params()]

    def kernels(self) -> list[GraphKernel]:
        """Give the kernel at each point of the grid."""
        grids = self.__pydantic_extra__
        points = [dict(zip(grids, point, strict=True)) for point in product(*grids.values())]
        return [_kernel_class(self.name)(normalized=self.normalized, **p) for p in points]

    @model_validator(mode="after")
    def _known_name(self) -> Self:
        _kernel_class(self.name)
        return self


def _kernel_class(name: object) -> Any:
    from netsvm.graph.kernels import KERNELS

    return KERNELS[require_choice(name, KERNELS, "graph kernel")]


class SelectSpec(Section):
    selector: SelectorName
    size: PositiveInt
    ensemble: EnsembleName = "single"
    bootstraps: PositiveInt = 20
    C: Positive = 0.1


class ModelSpec(Section):
    estimator: Literal["svc", "logistic", "svr", "ridge", "svdd"] = "svc"
    graph_kernel: GraphKernelSpec | None = None
    C: Several[Cost] | None = None
    epsilon: Several[Annotated[float, Field(ge=0)]] | None = None
    alpha: Several[Positive] | None = None
    nu: Several[Annotated[float, Field(gt=0, le=1)]] | None = None
    kernel: Literal["linear", "poly", "rbf", "laplace", "min"] = "linear"
    gamma: Several[Positive] | None = None
    degree: Several[PositiveInt] | None = None
    coef0: Several[Annotated[float, Field(ge=0)]] | None = None
    random_features: PositiveInt | None = None
    select: SelectSpec | None = None
    expression: bool = True
    networks: Names = Field(default_factory=list)
    covariates: Names = Field(default_factory=list)
    categorical: Names = Field(default_factory=list)
    matrices: Names = Field(default_factory=list)
    kernels: Names = Field(default_factory=list)
    weights: Literal["equal", "alignment"] | dict[str, Positive] = "equal"

    @property
    def sources(self) -> list[str]:
        """The names of the kernels that the model mixes."""
        own = ["expression"] * self.expression + ["clinical"] * bool(self.covariates)
        return own + self.networks + self.matrices + self.kernels

    @property
    def is_regression(self) -> bool:
        return self.estimator in ("svr", "ridge")

    def with_grids(self, C: list[float]) -> ModelSpec:
        """Fill in the default grids."""
        defaults, names = DEFAULT_GRIDS | {"C": C}, LOSS_PARAMETERS[self.estimator]
        grids = {name: sorted(getattr(self, name) or defaults[name]) for name in names}
        return ModelSpec.model_validate({**self.model_dump(), **grids})

    def twin(self) -> ModelSpec:
        """Give the model that differs only by K_G = I."""
        return self.model_copy(update={"graph_kernel": None})

    def clinical_only(self) -> ModelSpec:
        """Give the same estimator and grid on the covariates alone."""
        kept = {"estimator", "covariates", "categorical", *LOSS_PARAMETERS[self.estimator]}
        return ModelSpec(expression=False, **self.model_dump(include=kept))

    @model_validator(mode="after")
    def _parameters_apply(self) -> Self:
        allowed = [*LOSS_PARAMETERS[self.estimator], *KERNEL_PARAMETERS.get(self.kernel, ())]
        for name in ("C", "epsilon", "alpha", "nu", "gamma", "degree", "coef0"):
            if getattr(self, name) is not None and name not in allowed:
                raise ValueError(
                    f"{name} does not apply to {self.estimator} with the {self.kernel} kernel, "
                    f"which takes {', '.join(allowed)}."
                )
        return self

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        hard, sphere = math.inf in (self.C or []), self.estimator == "svdd"
        on_genes = self.graph_kernel or self.select or self.networks or self.kernel != "linear"
        approximable = self.kernel == "rbf" and not (hard or sphere or self.kernels)
        conflicts = {
            "only svc has a hard margin, C: .inf": hard and self.estimator != "svc",
            "the min kernel takes no graph_kernel": self.kernel == "min" and self.graph_kernel,
            "random_features needs kernel: rbf, a finite C, no svdd and no supplied kernels": (
                self.random_features and not approximable
            ),
            "svdd cannot use supplied kernels": sphere and self.kernels,
            "graph_kernel, networks, kernel and select need expression": (
                on_genes and not self.expression
            ),
            "the model has no data to use": not self.sources,
            "two of the model's sources have one name": len(set(self.sources)) < len(self.sources),
            "categorical must be among covariates": set(self.categorical) - set(self.covariates),
            f"weights needs exactly {', '.join(self.sources)}": (
                isinstance(self.weights, dict) and set(self.weights) != set(self.sources)
            ),
        }
        for message, found in conflicts.items():
            if found:
                raise ValueError(f"{message}.")
        return self
