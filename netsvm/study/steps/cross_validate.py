"""Run one repeat of a model's nested cross-validation."""

from netsvm.evaluation.nested import cross_validate
from netsvm.study.progress import Progress
from netsvm.study.setups import ModelTask
from netsvm.study.store import Store
from netsvm.study.task import Result


class CrossValidate(ModelTask[Result]):
    repeat: int

    def run(self, store: Store) -> Result:
        data = self.data(store)
        advance = Progress(len(self.scheme.outer(data, 1)), "folds")
        tables = cross_validate(self.grid(store), data, self.scheme, [self.repeat], advance)
        return Result(tables=tables)

    @property
    def part(self) -> str:
        return str(self.repeat)

    @property
    def trainings(self) -> float:
        return self.scheme.folds
