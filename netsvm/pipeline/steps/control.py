"""Repeat a model's whole cross-validation, on the same folds, for one draw of a control."""

from netsvm.evaluation.nested import control_recipe, cross_validate
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.setups import ModelTask
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import Result


class Control(ModelTask[Result]):
    repeats: list[int]
    control: str
    draw: int

    def run(self, store: Store) -> Result:
        data = self.data(store)
        advance = Progress(len(self.repeats) * len(self.scheme.outer(data, 1)), "folds")
        null = control_recipe(self.recipe(store), self.control, self.draw, self.scheme.seed)
        scores = cross_validate(null, data, self.scheme, self.repeats, advance)["scores"]
        means = scores.groupby("metric", sort=False, as_index=False)["value"].mean()
        return Result(tables={"control_draws": means.assign(control=self.control, draw=self.draw)})

    @property
    def part(self) -> str:
        return f"{self.control} {self.draw}"

    @property
    def trainings(self) -> float:
        return self.scheme.folds * len(self.repeats)
