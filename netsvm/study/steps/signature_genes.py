"""Choose each selector's genes on a whole cohort."""

from netsvm.evaluation.stability import whole_signatures
from netsvm.study.steps.stability import StabilityTask
from netsvm.study.store import Store
from netsvm.study.task import Result


class ChooseSignatures(StabilityTask):
    def run(self, store: Store) -> Result:
        study, genes = self.load(store, self.spec.primary.perturbation)
        table = whole_signatures(study, self.signatures)
        table["gene"] = genes[table["gene"].to_numpy(dtype=int)]
        return Result(tables={"signature_genes": table})

    @property
    def passes(self) -> float:
        return self.selector_runs
