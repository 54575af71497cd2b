"""The memory and the time that jobs need.

They are upper estimates; the Slurm profile retries a failed job with twice and thrice as much.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from netsvm.study.steps.costs import BASE_MEGABYTES, machine_megabytes

COPIES = 12
"""Of a dataset, that reading it or its folds may make."""
UNPACKED = 5
"""About how much larger a compressed file is once it is read."""
_PACKED = (".gz", ".bz2", ".xz", ".zip", ".xlsx", ".parquet", ".h5ad")


class Needs(NamedTuple):
    """The megabytes of a job's data, of its kernel's blocks, and of the matrices that it forms."""

    data: float
    blocks: float
    matrices: float

    @classmethod
    def of(cls, inputs: Mapping[str, Sequence[str]], matrices: float) -> "Needs":
        sizes = {name: sum(map(_megabytes, paths)) for name, paths in inputs.items()}
        blocks = sizes.pop("kernel", 0)
        return cls(sum(sizes.values()), blocks, matrices)

    def megabytes(self, workers: int) -> int:
        return math.ceil(BASE_MEGABYTES + workers * self._per_worker)

    def minutes(self, passes: float) -> int:
        """Scale with the number of times that the job goes through its data."""
        return math.ceil(10 + (self.data + self.matrices) * passes / 200)

    def workers_that_fit(self) -> int:
        return max(1, int((machine_megabytes() - BASE_MEGABYTES) / self._per_worker))

    @property
    def _per_worker(self) -> float:
        return max(1, COPIES * self.data + 3 * self.blocks + self.matrices)


def _megabytes(name: str) -> float:
    path = Path(name)
    size = path.stat().st_size if path.is_file() else 0
    return size * (UNPACKED if path.suffix in _PACKED else 1) / 1e6
