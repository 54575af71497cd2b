"""The config's sections on validation, controls and gene sets."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from netsvm.config.base import Name, Positive, Section, Several
from netsvm.config.inputs import File
from netsvm.config.models import Cost

Folds = Annotated[int, Field(ge=2)]

USUAL_DRAWS = 19
"""The fewest draws that can give a p-value of 0.05."""


class Validation(Section):
    folds: Folds = 5
    repeats: PositiveInt = 5
    inner_folds: Folds = 3
    C: Several[Cost] | None = None
    leave_one_batch_out: bool = False
    margin: Positive = 0.02

    @property
    def repeat_count(self) -> int:
        """Batches make the same folds every time."""
        return 1 if self.leave_one_batch_out else self.repeats


class Controls(Section):
    shuffles: NonNegativeInt | None = None
    rewirings: NonNegativeInt = 0
    permutations: NonNegativeInt | None = None
    random_signatures: NonNegativeInt | None = None

    def draws(self) -> dict[str, int]:
        """Give the number of draws of each control; a count that is not given follows shuffles."""
        counts = {
            "shuffled": self.shuffles,
            "rewired": self.rewirings,
            "permuted": self.permutations,
            "random_signature": self.random_signatures,
        }
        usual = USUAL_DRAWS if self.shuffles is None else self.shuffles
        return {name: usual if count is None else count for name, count in counts.items()}


class GeneSets(Section):
    collections: dict[Name, File] = Field(default_factory=dict)
    signatures: File | None = None
    permutations: Annotated[int, Field(ge=19)] = 1999
    min_size: PositiveInt = 5
    max_size: PositiveInt = 500
