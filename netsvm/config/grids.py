"""Keys that take a value or a grid of them, as the library's objects declare."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, create_model, model_validator

from netsvm.config.base import Section, Several, require_choice
from netsvm.graph.kernels import KERNELS, GraphKernel
from netsvm.parameters import Parameter

Grids = dict[str, list[Any]]


def read_grids(given: Mapping[str, Any], parameters: Mapping[str, Parameter]) -> Grids:
    """Check those of the given values that are parameters, and make each a list."""
    values = {name: value for name, value in given.items() if name in parameters}
    grids = _section(tuple(parameters.items())).model_validate(values)
    return {name: getattr(grids, name) for name in values if values[name] is not None}


def points(grids: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Give every combination of the grids' values."""
    return [dict(zip(grids, point, strict=True)) for point in product(*grids.values())]


@cache
def _section(parameters: tuple[tuple[str, Parameter], ...]) -> type[Section]:
    fields: Any = {name: (_grid_type(rule) | None, None) for name, rule in parameters}
    return create_model("Grids", __base__=Section, **fields)


def _grid_type(rule: Parameter) -> Any:
    number = int if rule.whole else float
    limits: dict[str, Any] = {}
    if math.isfinite(rule.low):
        limits["ge" if rule.with_low else "gt"] = number(rule.low)
    if math.isfinite(rule.high):
        limits["le" if rule.with_high else "lt"] = number(rule.high)
    elif rule.with_high:
        limits["allow_inf_nan"] = True
    return Several[Annotated[number, Field(**limits)]]  # type: ignore[valid-type]


class GraphKernelSpec(Section):
    """A kernel's name, a value or a grid for each of its parameters, and its switches."""

    model_config = ConfigDict(extra="allow")
    shorthand = "name"
    name: str

    @classmethod
    def valid_keys(cls, data: dict[str, Any]) -> list[str]:
        return ["name", *_kernel_class(data.get("name"))().get_params()]

    @model_validator(mode="after")
    def _read_arguments(self) -> Self:
        kind = _kernel_class(self.name)
        given = self.__pydantic_extra__
        assert given is not None
        defaults = {k: v for k, v in kind().get_params().items() if k not in kind.parameters}
        switches = _switches(tuple(defaults.items())).model_validate(
            {name: value for name, value in given.items() if name in defaults}
        )
        arguments = dict(switches) | read_grids(given, kind.parameters)
        given.clear()
        given.update(arguments)
        return self

    def kernels(self) -> list[GraphKernel]:
        """Give the kernel at each point of the grid."""
        kind = _kernel_class(self.name)
        arguments = self.__pydantic_extra__ or {}
        grids = {k: value if k in kind.parameters else [value] for k, value in arguments.items()}
        return [kind(**point) for point in points(grids)]


@cache
def _switches(defaults: tuple[tuple[str, Any], ...]) -> type[Section]:
    fields: Any = {name: (type(value), value) for name, value in defaults}
    return create_model("Switches", __base__=Section, **fields)


def _kernel_class(name: object) -> type[GraphKernel]:
    return KERNELS[require_choice(name, KERNELS, "graph kernel")]
