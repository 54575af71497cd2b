"""Repeat a model's whole cross-validation, on the same folds, for some draws of a control."""

from netsvm.evaluation.nested import control_means
from netsvm.study.progress import Progress
from netsvm.study.setups import ModelTask
from netsvm.study.store import Store
from netsvm.study.task import Result, span

DRAWS_PER_CONTROL = 4
"""Draws of one task share each fold's scaling and splits; more would leave cores idle."""


class Control(ModelTask[Result]):
    repeats: list[int]
    control: str
    draws: list[int]

    def run(self, store: Store) -> Result:
        data = self.data(store)
        folds = len(self.repeats) * len(self.scheme.outer(data, 1))
        advance = Progress(len(self.draws) * folds, "folds")
        means = control_means(
            self.grid(store), data, self.scheme, self.repeats, self.control, self.draws, advance
        )
        return Result(tables={"control_draws": means})

    @property
    def part(self) -> str:
        return f"{self.control} {span(self.draws)}"

    @property
    def trainings(self) -> float:
        return self.scheme.folds * len(self.repeats) * len(self.draws)
