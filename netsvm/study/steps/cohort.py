"""Read a cohort."""

from dataclasses import dataclass
from typing import Any

from netsvm.config.inputs import CohortSpec
from netsvm.data.dataset import Dataset
from netsvm.logbook import Logbook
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
        logbook = Logbook()
        data = self.read(logbook)
        provenance = {
            "inputs": checksums(self.files),
            "cohort": self.spec.model_dump(mode="json"),
            "features": {name: table.shape[1] for name, table in data.tables.items()},
        }
        return Cohort(data=data, provenance=provenance, logbook=logbook)

    def read(self, logbook: Logbook) -> Dataset:
        return read_cohort(self.names["cohort"], self.spec, paths(self.files), logbook)
