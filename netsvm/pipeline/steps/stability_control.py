"""Repeat the primary stability setting for some draws of a control."""

from dataclasses import replace

import pandas as pd

from netsvm.evaluation.stability import control_draw
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.stability import StabilityTask
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import Result, span

DRAWS_PER_TASK = 5


class StabilityControl(StabilityTask):
    control: str
    draws: list[int]

    def run(self, store: Store) -> Result:
        cohorts, smoother, protocol = self.load(store)
        primary = self.spec.primary
        protocol = replace(
            protocol,
            selectors=[primary.selector],
            ensembles=[primary.ensemble],
            sizes=protocol.sizes[:1],
        )
        pairs = range(1, 2 if self.compared else self.spec.pairs + 1)
        rows = []
        advance = Progress(len(self.draws), "draws")
        for draw in self.draws:
            means = control_draw(
                cohorts, smoother, protocol, primary.perturbation, pairs, self.control, draw
            )
            for metric, value in means.items():
                rows.append((primary.selector, metric, value, self.control, draw))
            advance()
        columns = ["selector", "metric", "value", "control", "draw"]
        return Result(tables={"control_draws": pd.DataFrame(rows, columns=columns)})

    @property
    def part(self) -> str:
        return f"{self.control} {span(self.draws)}"

    @property
    def passes(self) -> float:
        return len(self.draws) * self.spec.pairs / 2
