"""What a step is: a class whose fields are its job, and whose `run` gives its result.

A task is one job of a step. Its fields hold settings, input files and the tasks whose results it
needs, and it may use nothing else. A hash of the fields is then a hash of all that the result was
made from, known before anything is computed, and a result is only ever looked up by that hash.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, dataclass_transform

import pandas as pd
from pydantic import BaseModel

from netsvm.logbook import Logbook
from netsvm.study.engine.software import software
from netsvm.study.inputs import Input
from netsvm.study.tables import require_table

if TYPE_CHECKING:
    from netsvm.study.engine.resources import Shape
    from netsvm.study.store import Store


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a task adds to the summary. Subclasses add what later tasks need.

    Tasks that run in one process share a result, so none may change it.
    """

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    logbook: Logbook = field(default_factory=Logbook)

    def __post_init__(self) -> None:
        for name in self.tables:
            require_table(name)


R = TypeVar("R", covariant=True)


@dataclass_transform(eq_default=False, kw_only_default=True)
class _Fields:
    """Makes each subclass a dataclass."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, eq=False, kw_only=True)(cls)


class Task(_Fields, Generic[R]):
    """One job of a step. The step is named after its module, and so is its Snakemake rule.

    Attributes
    ----------
    names : dict of str
        Whose result this is. The summary adds these as columns to each of its tables.
    """

    names: dict[str, str]

    heading: ClassVar[str] = ""
    """The title of the result's logbook, with `names` in braces."""
    libraries: ClassVar[tuple[str, ...]] = ()
    """Slow imports that `run` makes. They are made once, before the workers start."""
    presents: ClassVar[bool] = False
    """Whether the result depends on the report's code."""
    spreads: ClassVar[bool] = False
    """Whether `run` shares its work among the cores, with `store.map`."""

    def run(self, store: Store) -> R:
        raise NotImplementedError

    @property
    def part(self) -> str:
        """What tells this task from the step's others with the same names."""
        return ""

    @property
    def passes(self) -> float:
        """About how many times the task goes through its data. Long tasks start first."""
        return 5

    def megabytes(self, shape: Shape) -> float:
        """Give the memory that the task needs beyond copies of what it reads."""
        return 0

    @property
    def step(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    def subject(self) -> list[str]:
        return [word for word in [*self.names.values(), *self.part.split()] if word]

    @property
    def label(self) -> str:
        return f"{self.step.replace('_', ' ')} {' / '.join(self.subject)}".strip()

    @property
    def title(self) -> str:
        return self.heading.format(**self.names) or self.label

    @cached_property
    def needs(self) -> list[Task[Any]]:
        return list(dict.fromkeys(part for part in _leaves(self) if isinstance(part, Task)))

    @cached_property
    def inputs(self) -> list[Input]:
        return [part for part in _leaves(self) if isinstance(part, Input)]

    @cached_property
    def fingerprint(self) -> str:
        made_from = [software(with_report=self.presents), _describe_fields(self)]
        return hashlib.sha256(json.dumps(made_from).encode()).hexdigest()


def with_needs(targets: Iterable[Task[Any]]) -> list[Task[Any]]:
    """List the tasks and all that they rest on, each after its needs."""
    found: dict[Task[Any], None] = {}

    def add(task: Task[Any]) -> None:
        if task not in found:
            for need in task.needs:
                add(need)
            found[task] = None

    for target in targets:
        add(target)
    return list(found)


def span(numbers: list[int]) -> str:
    """Name consecutive repeats, draws or pairs.

    >>> span([3]), span([1, 2, 3])
    ('3', '1-3')
    """
    return str(numbers[0]) if len(numbers) == 1 else f"{numbers[0]}-{numbers[-1]}"


def _leaves(value: Any) -> Iterator[object]:
    """Go through a job's fields and containers, but not into other tasks."""
    if is_dataclass(value):
        parts = [getattr(value, member.name) for member in fields(value)]
    else:
        parts = list(value.values() if isinstance(value, Mapping) else value)
    for part in parts:
        nested = is_dataclass(part) or isinstance(part, Mapping | list | tuple)
        if nested and not isinstance(part, Task | Input):
            yield from _leaves(part)
        else:
            yield part


def _describe_fields(value: Any) -> list[Any]:
    members = {member.name: getattr(value, member.name) for member in fields(value)}
    return [type(value).__name__, _describe(members)]


def _describe(value: Any) -> Any:
    """Give a field as JSON. A path is refused: a file counts by its contents, as an Input."""
    if isinstance(value, Task):
        return value.fingerprint
    if isinstance(value, Input):
        return value.checksum
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    if is_dataclass(value):
        return _describe_fields(value)
    if isinstance(value, Mapping):
        return [_describe(item) for item in value.items()]
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"A job cannot hold {value!r}, which has no fingerprint.")
