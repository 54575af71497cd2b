"""Read a cohort."""

from dataclasses import dataclass
from typing import Any

from netsvm.account import Account
from netsvm.config.inputs import CohortSpec
from netsvm.data.dataset import Dataset
from netsvm.study.cohorts import read_cohort
from netsvm.study.inputs import Inputs, checksums, paths
from netsvm.study.store import Store
from netsvm.study.task import Result, Task


@dataclass(frozen=True, kw_only=True)
class Cohort(Result):
    """A dataset, and the record of its origin that a model trained on it will carry."""

    data: Dataset
    provenance: dict[str, Any]


class ReadCohort(Task[Cohort]):
    heading = "Cohort {cohort}"
    spec: CohortSpec
    files: Inputs

    def run(self, store: Store) -> Cohort:
        account = Account()
        data = self.read(account)
        provenance = {
            "inputs": checksums(self.files),
            "cohort": self.spec.model_dump(mode="json"),
            "features": {name: table.shape[1] for name, table in data.tables.items()},
        }
        return Cohort(data=data, provenance=provenance, account=account)

    def read(self, account: Account) -> Dataset:
        return read_cohort(self.names["cohort"], self.spec, paths(self.files), account)
