"""The data terms of the sparse models: a loss of the scores, summed over the samples."""

from typing import Protocol

from netsvm.arrays import Floats
from netsvm.outcomes.newton import Expansion
from netsvm.outcomes.partial_likelihood import PartialLikelihood


class Datafit(Protocol):
    has_intercept: bool

    def expand(self, scores: Floats) -> Expansion: ...


class CoxDatafit(PartialLikelihood):
    """Minus the log partial likelihood of a target with the columns time, event and stratum."""

    has_intercept = False
