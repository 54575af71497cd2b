"""Predicted risks against what happened: calibration, decision curves and AUC over time."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import logit

from netsvm.arrays import Floats, Ints, Mask, mean_of_known, mean_ranks, spread
from netsvm.outcomes import newton
from netsvm.outcomes.estimates import Estimate, UnavailableError, exponential, wald, wilson
from netsvm.outcomes.judging import survival
from netsvm.outcomes.logistic import LogisticDatafit
from netsvm.outcomes.metrics import auc
from netsvm.outcomes.partial_likelihood import cox_regression
from netsvm.outcomes.time_metrics import horizon_weights, net_benefit

FEWEST_IN_CLASS = 5
THRESHOLDS = np.arange(1, 100) / 100
MOST_GROUPS = 5
PATIENTS_PER_GROUP = 25
TIMES = 25
FEWEST_AT_A_TIME = 10
"""AUC over time runs from this many events, until only this many patients are still followed."""
_NEAREST_TO_CERTAIN = 1e-9


class Occurrence:
    """Whether each patient has a class: 1 or 0."""

    horizon = np.nan

    def __init__(self, labels: Floats) -> None:
        self.labels = labels
        self.weights: Floats = np.ones(len(labels))

    @property
    def sizes(self) -> dict[str, float]:
        """The patients whose label is known, and the events among them."""
        return {"patients": np.count_nonzero(self.weights), "events": (self.labels == 1).sum()}

    @property
    def cases(self) -> int:
        """The patients of the smaller class."""
        return int(min((self.labels == 0).sum(), (self.labels == 1).sum()))

    def require_both(self) -> None:
        if (fewest := self.cases) < FEWEST_IN_CLASS:
            raise UnavailableError(f"a class has {fewest} of the {FEWEST_IN_CLASS} patients needed")

    def require_risk(self, risk: Floats) -> None:
        self.require_both()
        if np.isnan(risk).any():
            raise UnavailableError("the horizon is beyond the training patients' follow-up")

    def expected(self, risk: Floats, rows: Mask) -> float:
        return float(risk[rows].mean())

    def observed(self, rows: Mask) -> tuple[float, float, float, float]:
        """Give the share of these patients with the event, its interval and its standard error."""
        share = float(self.labels[rows].mean())
        count = int(rows.sum())
        return share, *wilson(share, count), np.sqrt(share * (1 - share) / count)

    def observed_over_expected(self, risk: Floats) -> Estimate:
        """Divide the observed risk by the mean predicted one. Above 1, the model is too hopeful."""
        self.require_risk(risk)
        everyone = np.ones(len(risk), dtype=bool)
        observed, _, _, error = self.observed(everyone)
        if not (expected := self.expected(risk, everyone)):
            raise UnavailableError("the model expects no event by the horizon")
        return exponential(wald(np.log(observed / expected), error / observed))

    def calibration_slope(self, risk: Floats, from_hazard: bool) -> Estimate:
        """Regress the labels on the predicted log odds. Below 1, the risks are too extreme."""
        odds = logit(self._varying(risk))
        deviation = odds.std()
        design = np.column_stack([(odds - odds.mean()) / deviation, np.ones(len(odds))])
        loss = LogisticDatafit(self.labels == 1, self.weights).expand
        ridge = np.full(2, newton.FREE_RIDGE)
        coef = newton.minimise(design, loss, ridge, np.zeros(2))
        local = loss(design @ coef)
        inverse = np.linalg.inv(newton.curvature(design, local, ridge))
        if not np.sqrt(inverse[0, 0]) < survival.LARGEST_ERROR:
            raise UnavailableError("the risks separate the patients completely")
        # The sandwich estimate, since censoring weights are no counts of patients.
        error = np.linalg.norm(local.gradient * (design @ inverse[0]))
        return wald(coef[0] / deviation, float(error / deviation))

    def calibration(self, risk: Floats) -> pd.DataFrame:
        """Set the predicted risk against the observed: in all patients (group 0), then by rank."""
        self.require_risk(risk)
        count = np.clip(len(risk) // PATIENTS_PER_GROUP, 2, MOST_GROUPS)
        # Patients with equal risks stay in one group.
        group = np.unique(np.ceil(count * mean_ranks(risk) / len(risk)), return_inverse=True)[1] + 1
        rows = []
        for number in range(group.max() + 1):
            members = (group == number) | (number == 0)
            expected = self.expected(risk, members)
            rows.append((number, members.sum(), expected, *self.observed(members)[:3]))
        columns = ["group", "patients", "expected", "observed", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def decision_curve(self, risk: Floats) -> pd.DataFrame:
        """Give the net benefit of treating by the model, and of treating everyone."""
        self.require_risk(risk)
        everyone = np.ones(len(risk))
        return pd.DataFrame(
            {
                "threshold": THRESHOLDS,
                "net_benefit": net_benefit(risk, self.labels, self.weights, THRESHOLDS),
                "treat_all": net_benefit(everyone, self.labels, self.weights, THRESHOLDS),
            }
        )

    def _varying(self, risk: Floats) -> Floats:
        self.require_risk(risk)
        inside = np.clip(risk, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
        if not spread(inside) > 0:
            raise UnavailableError("the risk is the same for all patients")
        return inside


class EventBy(Occurrence):
    """Whether each patient has an event by a horizon; NaN if censored earlier."""

    def __init__(self, time: Floats, status: Floats, horizon: float) -> None:
        self.time = time
        self.status = status
        self.horizon = horizon
        self.labels, self.weights = horizon_weights(time, status, horizon)

    def require_both(self) -> None:
        if self.horizon > self.time.max():
            raise UnavailableError(
                f"the horizon is beyond the longest follow-up, {self.time.max():g}"
            )
        super().require_both()

    def observed(self, rows: Mask) -> tuple[float, float, float, float]:
        """Give the cumulative incidence; NaN if these patients were not followed that long."""
        curve = survival.aalen_johansen(self.time[rows], self.status[rows])
        last = curve.iloc[np.searchsorted(curve["time"], self.horizon, side="right") - 1]
        if self.time[rows].max() < self.horizon and last["censored"] > 0:
            return np.nan, np.nan, np.nan, np.nan
        if last["survival"] == 1:
            # Greenwood's interval has no width without an event.
            return 0.0, *wilson(0.0, (self.time[rows] >= self.horizon).sum()), 0.0
        return 1 - last["survival"], 1 - last["high"], 1 - last["low"], last["error"]

    def calibration_slope(self, risk: Floats, from_hazard: bool) -> Estimate:
        """For a Cox model, refit its log hazard on the follow-up until the horizon."""
        if not from_hazard or (self.status == 2).any():
            return super().calibration_slope(risk, from_hazard)
        log_hazard = np.log(-np.log1p(-self._varying(risk)))
        deviation = log_hazard.std()
        y = survival.as_target(np.minimum(self.time, self.horizon), (self.labels == 1) * 1.0)
        slope = survival.first_coefficient(cox_regression(log_hazard[:, None] / deviation, y))
        estimate, low, high = np.array(slope[:3]) / deviation
        return Estimate(estimate, low, high, slope.p_value)


def auc_over_time(
    time: Floats, status: Floats, parts: Iterable[tuple[Ints, Floats]], batch: Ints | None = None
) -> pd.DataFrame:
    """Give the AUC for an event by each of many times, as its mean over the parts.

    A part is some rows, such as a test fold, and their decisions. All patients set the weights.
    A part's AUC is the mean over its batches, by their numbers of patients.
    """
    event_times = np.sort(time[status == 1])
    if len(event_times) < FEWEST_AT_A_TIME:
        return pd.DataFrame()
    first = event_times[FEWEST_AT_A_TIME - 1]
    last = np.sort(time)[-FEWEST_AT_A_TIME]
    if not first < last:
        return pd.DataFrame()
    times = np.linspace(first, last, TIMES)
    at_times = [horizon_weights(time, status, moment) for moment in times]
    cases = np.column_stack([weights * (labels == 1) for labels, weights in at_times])
    controls = np.column_stack([weights * (labels == 0) for labels, weights in at_times])

    def areas(rows: Ints, decision: Floats) -> Floats:
        # Each patient enters twice, as a case and as a control; at any time one has the weight 0.
        labels = np.repeat([1.0, 0.0], len(rows))
        weights = np.vstack([cases[rows], controls[rows]])
        return np.asarray(auc(labels, np.tile(decision, 2), weights))

    curves = []
    for rows, decision in parts:
        own = np.zeros(len(rows)) if batch is None else batch[rows]
        names, sizes = np.unique(own, return_counts=True)
        by_batch = np.array([areas(rows[own == name], decision[own == name]) for name in names])
        curves.append(mean_of_known(by_batch, sizes))
    return pd.DataFrame({"time": times, "auc": pd.DataFrame(curves).mean()})
