"""Compare all selectors on one pair of subsets."""

from netsvm.config.analysis import Stability
from netsvm.data.dataset import Dataset
from netsvm.data.pooling import on_common_genes
from netsvm.evaluation.stability import Protocol, real_and_permuted
from netsvm.graph.smoother import Smoother
from netsvm.names import EXPRESSION
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.kernel import Graphs, Kernel
from netsvm.pipeline.steps.pool import Cohorts
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import Result, Task


class StabilityTask(Task[Result]):
    """A task on one cohort with its `blocks`, or on two cohorts to be `compared`."""

    libraries = ("netsvm.graph.solvers",)
    spec: Stability
    seed: int
    graphs: Graphs
    blocks: Kernel | None
    compared: Cohorts | None

    def load(self, store: Store) -> tuple[list[Dataset], Smoother, Protocol]:
        if self.compared:
            shared = self.compared.shared_pairs(store)
            cohorts = on_common_genes(self.compared.datasets(store), shared)
        else:
            cohorts = [store.get(self.graphs.data).data.with_outcome()]
        genes = cohorts[0].expression.columns
        (smoother,) = self.graphs.smoothers(store, genes, self.blocks)[EXPRESSION]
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


class CompareSelectors(StabilityTask):
    perturbation: str
    pair: int

    def run(self, store: Store) -> Result:
        cohorts, smoother, protocol = self.load(store)
        advance = Progress(2 * len(protocol.selectors), "selector runs")
        rows = real_and_permuted(cohorts, smoother, protocol, self.perturbation, self.pair, advance)
        return Result(tables={"stability_pairs": rows})

    @property
    def part(self) -> str:
        return f"{self.perturbation} {self.pair}"

    @property
    def passes(self) -> float:
        resamples = 0 if self.spec.ensembles == ["single"] else self.spec.bootstraps
        return 2 * len(self.spec.selectors) * (1 + resamples)
