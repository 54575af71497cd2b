"""Repeat a model's whole cross-validation, on the same folds, for some draws of a control."""

import pandas as pd

from netsvm.evaluation.nested import control_recipe, cross_validate
from netsvm.io.work import Product
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.tasks import Task


def run(task: Task, repeats: list[int], control: str, draws: list[int]) -> Product:
    recipe, folds, results = task.recipe(), len(task.scheme.outer(task.data, 1)), []
    advance = Progress(len(draws) * len(repeats) * folds, "folds")
    for draw in draws:
        null = control_recipe(recipe, control, draw, task.scheme.seed)
        scores = cross_validate(null, task.data, task.scheme, repeats, advance)["scores"]
        means = scores.groupby("metric", sort=False, as_index=False)["value"].mean()
        results.append(means.assign(control=control, draw=draw))
        del null  # Its dense blocks would otherwise stay until the next ones are made.
    return Product(tables={"control_draws": pd.concat(results)})
