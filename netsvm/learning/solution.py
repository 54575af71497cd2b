"""What a solver is asked, and what it answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from netsvm.arrays import Floats

LossName = Literal["svc", "svr", "logistic", "ridge", "svdd"]


@dataclass(frozen=True)
class Loss:
    """A loss and its parameters. Classes are numbered from 0, in `class_weight` too."""

    name: LossName = "svc"
    C: float = 1.0
    epsilon: float = 0.1
    alpha: float = 1.0
    nu: float = 0.5
    class_weight: Literal["balanced"] | Mapping[int, float] | None = None
    tol: float = 1e-5

    @property
    def flexibility(self) -> float:
        """Rises as the fit follows the training data more closely."""
        return {"ridge": -self.alpha, "svdd": -self.nu}.get(self.name, self.C)


@dataclass(frozen=True)
class Solution:
    """The functions coef @ row + intercept + self_weight k(x, x), one for each row of `coef`.

    A sample's row is its kernel with the training samples, or in the primal its features.
    """

    coef: Floats
    intercept: Floats
    self_weight: float = 0.0

    def __call__(self, rows: Floats, own: Floats | None = None) -> Floats:
        decision = rows @ self.coef.T + self.intercept
        return decision if own is None else decision + self.self_weight * own[:, None]

    def rescaled(self, gain: Floats, offset: Floats) -> Solution:
        """Give gain × the functions + offset."""
        return Solution(
            gain[:, None] * self.coef, gain * self.intercept + offset, gain[0] * self.self_weight
        )

    @classmethod
    def stack(cls, parts: list[Solution]) -> Solution:
        return cls(np.vstack([p.coef for p in parts]), np.hstack([p.intercept for p in parts]))
