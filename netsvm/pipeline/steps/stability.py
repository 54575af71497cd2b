"""Compare all selectors on some pairs of subsets."""

from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from netsvm.config.analysis import Stability
from netsvm.data.dataset import Dataset
from netsvm.data.pooling import on_common_genes
from netsvm.evaluation.stability import Protocol, real_and_permuted
from netsvm.graph.smoother import Smoother
from netsvm.io import work
from netsvm.io.work import Product
from netsvm.names import EXPRESSION
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.tasks import Graphs


class StabilityTask(BaseModel):
    """One cohort with its `blocks`, or two `cohorts` to compare."""

    spec: Stability
    seed: int
    graphs: Graphs
    blocks: Path | None = None
    cohorts: dict[str, Path] | None = None
    shared: Path | None = None

    def load(self) -> tuple[list[Dataset], Smoother, Protocol]:
        if self.cohorts:
            members = {name: work.load(path).value for name, path in self.cohorts.items()}
            cohorts = on_common_genes(
                members, work.load(self.shared).value if self.shared else None
            )
        else:
            cohorts = [self.graphs.product.value.with_outcome()]
        (smoother,) = self.graphs.smoothers(cohorts[0].expression.columns, self.blocks)[EXPRESSION]
        spec = self.spec
        protocol = Protocol(
            spec.selectors,
            spec.ensembles,
            spec.size,
            spec.bootstraps,
            spec.C,
            spec.classifier,
            self.seed,
        )
        return cohorts, smoother, protocol


def run(task: StabilityTask, perturbation: str, pairs: list[int]) -> Product:
    cohorts, smoother, protocol = task.load()
    advance = Progress(2 * len(pairs) * len(protocol.selectors), "selector runs")
    tables = [
        real_and_permuted(cohorts, smoother, protocol, perturbation, pair, advance)
        for pair in pairs
    ]
    return Product(tables={"stability_pairs": pd.concat(tables)})
