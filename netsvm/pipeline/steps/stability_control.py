"""Repeat the primary stability setting for some draws of a control."""

from dataclasses import replace

import pandas as pd

from netsvm.evaluation.stability import control_draw
from netsvm.io.work import Product
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.stability import StabilityTask


def run(task: StabilityTask, control: str, draws: list[int]) -> Product:
    cohorts, smoother, protocol = task.load()
    primary = task.spec.primary
    protocol = replace(
        protocol,
        selectors=[primary.selector],
        ensembles=[primary.ensemble],
        sizes=protocol.sizes[:1],
    )
    pairs = range(1, 2 if task.cohorts else task.spec.pairs + 1)
    rows, advance = [], Progress(len(draws), "draws")
    for draw in draws:
        means = control_draw(
            cohorts, smoother, protocol, primary.perturbation, pairs, control, draw
        )
        rows += [
            (primary.selector, metric, value, control, draw) for metric, value in means.items()
        ]
        advance()
    columns = ["selector", "metric", "value", "control", "draw"]
    return Product(tables={"control_draws": pd.DataFrame(rows, columns=columns)})
