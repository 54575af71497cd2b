"""Cox's partial likelihood, and the statistics that follow from it.

A follow-up target `y` has the columns time, event (0 or 1) and stratum. Patients are compared
within their stratum only, and tied events follow Efron's rule, as in R's `coxph`.
"""

from typing import NamedTuple

import numpy as np

from netsvm.arrays import Floats, ratio
from netsvm.outcomes import newton, risk_sets


class CoxExpansion:
    """Minus the log partial likelihood, to second order around some scores."""

    def __init__(self, sets: risk_sets.RiskSets, scores: Floats) -> None:
        log_likelihood, self.sets = risk_sets.weigh(sets, _contiguous(scores))
        self.loss: float = -log_likelihood
        self.gradient: Floats = self.sets.expected - sets.event

    def hessian_times(self, rows: Floats) -> Floats:
        return risk_sets.hessian_products(self.sets, _contiguous(rows))


class PartialLikelihood:
    """The partial likelihood of one target. It sorts once; each evaluation then costs O(n).

    >>> likelihood = PartialLikelihood(np.array([[1.0, 1, 0], [2, 1, 0], [3, 0, 0]]))
    >>> round(1 / np.exp(likelihood.log_likelihood(np.zeros(3))))
    6
    """

    def __init__(self, y: Floats) -> None:
        self.sets = risk_sets.risk_sets(np.asarray(y, dtype=float))

    def log_likelihood(self, scores: Floats) -> float:
        return -self.expand(scores).loss

    def expand(self, scores: Floats) -> CoxExpansion:
        return CoxExpansion(self.sets, scores)


class CoxFit(NamedTuple):
    """An unpenalised Cox model.

    Collinear columns share their effect, and each has an infinite variance. A column that
    separates the patients has a large, finite coefficient and a far larger standard error.
    """

    coef: Floats
    covariance: Floats
    log_likelihood: float


def cox_regression(design: Floats, y: Floats) -> CoxFit:
    """Maximise the partial likelihood of the scores `design` @ coef."""
    likelihood = PartialLikelihood(y)
    design = np.asarray(design, dtype=float)
    centred = design - design.mean(axis=0)
    basis = newton.whitening(design, likelihood.expand)
    white = centred @ basis
    ridge = np.full(white.shape[1], newton.FREE_RIDGE)
    coef = newton.minimise(white, likelihood.expand, ridge, np.zeros(len(ridge)))
    local = likelihood.expand(white @ coef)
    covariance = basis @ np.linalg.solve(newton.curvature(white, local, ridge), basis.T)
    # A coefficient is determined by the data if its own direction lies in the basis's span.
    span = np.linalg.qr(centred.std(axis=0)[:, None] * basis)[0]
    undetermined = np.flatnonzero((span**2).sum(axis=1) < 1 - 1e-6)
    covariance[undetermined, undetermined] = np.inf
    return CoxFit(basis @ coef, covariance, -local.loss)


def score_statistic(values: Floats, y: Floats) -> Floats:
    """Give each column's Cox score statistic z, positive if high values go with early events.

    z² is the score test of a Cox model with that column alone. A constant column gets 0.
    """
    null = PartialLikelihood(y).expand(np.zeros(len(y)))
    # Taking off the first row makes a constant column exactly 0, which its mean would not.
    shifted = np.subtract(values, values[:1], dtype=float, order="C")
    information = risk_sets.informations(null.sets, shifted)
    rounding = 1e-12 * np.einsum("ij,ij->j", shifted, shifted)
    information[information <= rounding] = 0
    return ratio(-null.gradient @ shifted, np.sqrt(information))


def martingale_residuals(y: Floats) -> Floats:
    """Give each patient's events less those expected if all of a stratum had the same risk."""
    return -PartialLikelihood(y).expand(np.zeros(len(y))).gradient


def breslow(scores: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Give the distinct event times, and the cumulative hazard by each at a score of 0.

    Strata are ignored. The risk by such a time is 1 - exp(-hazard × exp(score)).
    """
    time, event = y[:, 0], y[:, 1]
    times, deaths = np.unique(time[event > 0], return_counts=True)
    order = np.argsort(time)
    log_totals = np.logaddexp.accumulate(scores[order][::-1])[::-1]
    log_at_risk = log_totals[np.searchsorted(time[order], times)]
    # The cap keeps the hazard finite when a separating covariate has sent scores far below 0.
    return times, np.cumsum(deaths * np.exp(np.minimum(-log_at_risk, 600)))


def _contiguous(values: Floats) -> Floats:
    """Give Numba one type of array, so that it compiles each function once."""
    return np.require(values, float, ["C", "W"])
