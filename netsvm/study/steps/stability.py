"""Compare all selectors on one pair of subsets."""

from itertools import product

import pandas as pd

from netsvm.config.stability import Stability
from netsvm.data.pooling import on_common_genes
from netsvm.evaluation.stability import Protocol, SignatureSpec, Study, measure_pair
from netsvm.evaluation.subsets import Population
from netsvm.names import EXPRESSION
from netsvm.study.progress import Progress
from netsvm.study.steps.kernel import Graphs, Kernel
from netsvm.study.steps.pool import Cohorts
from netsvm.study.store import Store
from netsvm.study.task import Result, Task


class StabilityTask(Task[Result]):
    """A task on one cohort with its `blocks`, or on two cohorts to be `compared`."""

    libraries = ("netsvm.graph.solvers",)
    spec: Stability
    seed: int
    graphs: Graphs
    blocks: Kernel | None
    compared: Cohorts | None

    def load(self, store: Store, perturbation: str) -> tuple[Study, pd.Index]:
        """Give the study, and the names of its genes."""
        spec = self.spec
        if self.compared:
            shared = self.compared.shared_pairs(store)
            cohorts = on_common_genes(self.compared.datasets(store), shared)
        else:
            cohorts = [store.get(self.graphs.data).data.with_outcome()]
        genes = cohorts[0].expression.columns
        spec.check_size(len(genes))
        (smoother,) = self.graphs.smoothers(store, genes, self.blocks)[EXPRESSION]
        populations = [Population(data.viewed_as(spec.view_of(data.outcome))) for data in cohorts]
        protocol = Protocol(spec.bootstraps, spec.C, spec.classifier, self.seed)
        return Study(populations, smoother, protocol, perturbation), genes

    @property
    def signatures(self) -> list[SignatureSpec]:
        spec = self.spec
        return [SignatureSpec(*way) for way in product(spec.selectors, spec.ensembles, spec.size)]

    @property
    def selector_runs(self) -> int:
        """How often one group of patients is ranked."""
        resamples = 0 if self.spec.ensembles == ["single"] else self.spec.bootstraps
        return len(self.spec.selectors) * (1 + resamples)


class CompareSelectors(StabilityTask):
    perturbation: str
    pair: int

    def run(self, store: Store) -> Result:
        study, genes = self.load(store, self.perturbation)
        advance = Progress(len(self.signatures), "signatures")
        tables = measure_pair(study, self.pair, self.signatures, self._profiled(genes), advance)
        chosen = tables["chosen_genes"]
        chosen["gene"] = genes[chosen["gene"].to_numpy(dtype=int)]
        return Result(tables=tables)

    def _profiled(self, genes: pd.Index) -> list[SignatureSpec]:
        primary = self.spec.primary
        if self.perturbation != primary.perturbation:
            return []
        selectors = filter(None, [primary.selector, self.spec.twin])
        ways = product(selectors, [primary.ensemble], self.spec.profile_within(len(genes)))
        return [SignatureSpec(*way) for way in ways]

    @property
    def part(self) -> str:
        return f"{self.perturbation} {self.pair}"

    @property
    def passes(self) -> float:
        return 2 * self.selector_runs
