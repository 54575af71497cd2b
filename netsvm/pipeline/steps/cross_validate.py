"""Run some repeats of a model's nested cross-validation."""

from netsvm.evaluation.nested import cross_validate
from netsvm.io.work import Product
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.tasks import Task


def run(task: Task, repeats: list[int]) -> Product:
    advance = Progress(len(repeats) * len(task.scheme.outer(task.data, 1)), "folds")
    return Product(tables=cross_validate(task.recipe(), task.data, task.scheme, repeats, advance))
