"""Pool several training cohorts."""

from dataclasses import dataclass

import pandas as pd

from netsvm.data.dataset import Dataset
from netsvm.data.pooling import pool
from netsvm.logbook import Logbook
from netsvm.study.steps.cohort import Cohort
from netsvm.study.steps.shared_patients import FindSharedPatients
from netsvm.study.store import Store
from netsvm.study.task import Task


@dataclass(frozen=True)
class Cohorts:
    """Cohorts on one network, and the search for patients who must not count twice."""

    members: dict[str, Task[Cohort]]
    shared: FindSharedPatients | None

    def datasets(self, store: Store) -> dict[str, Dataset]:
        return {name: store.get(member).data for name, member in self.members.items()}

    def shared_pairs(self, store: Store) -> pd.DataFrame | None:
        return store.get(self.shared).tables["shared_patients"] if self.shared else None


class Pool(Task[Cohort]):
    heading = "{cohort} on {network}"
    cohorts: Cohorts

    def run(self, store: Store) -> Cohort:
        data = pool(self.cohorts.datasets(store), self.cohorts.shared_pairs(store))
        origins = {name: store.get(task).provenance for name, task in self.cohorts.members.items()}
        logbook = Logbook()
        logbook.note(
            f"Used: {len(data.labelled_rows):,} labelled samples of {', '.join(origins)}, on the "
            f"{data.expression.shape[1]:,} genes that they have in common."
        )
        inputs = {}
        for origin in origins.values():
            inputs.update(origin["inputs"])
        provenance = {
            "inputs": inputs,
            "network": next(iter(origins.values())).get("network"),
            "pool": {name: origin["cohort"] for name, origin in origins.items()},
        }
        return Cohort(data=data, provenance=provenance, logbook=logbook)
