"""The table of metrics. Over several classes, a metric is the mean of one against the rest.

Tuning calls them thousands of times, where scikit-learn's input checks would cost more than the
fits. Each takes the outcome, decisions of shape (samples, outputs), and the samples' weights.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np

from netsvm.arrays import Floats, Ints, levels, mean_ranks, ratio, share, spread
from netsvm.outcomes import time_metrics
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.sigmoid import rising_sigmoid


@dataclass(frozen=True)
class Metric:
    """A measure of how good a model or a signature is.

    Attributes
    ----------
    name, label : str
        In the tables, and for a reader.
    measure : function, optional
        For the metrics that one set of decisions settles.
    chance : float, optional
        What a useless model gets, if that does not depend on the cohort.
    direction : int
        1 if higher is better, and otherwise -1.
    meaning : str
        What a metric that verdicts rest on is, in words that follow its label and "is".
    reads : function
        Gives the part of a forecast that `measure` is applied to.
    """

    name: str
    label: str
    measure: Callable[[np.ndarray, Floats, Floats], float] | None = None
    bounds: tuple[float, float] = (0.0, 1.0)
    chance: float | None = None
    direction: int = 1
    meaning: str = ""
    reads: Callable[[Forecast], Floats] = attrgetter("ranking")

    @property
    def is_share(self) -> bool:
        """Whether it is a share of patients or of pairs, which a perfect model takes to 1."""
        return self.bounds == (0.0, 1.0) and self.direction > 0

    def __call__(self, y: np.ndarray, decision: Floats, weights: Floats) -> float:
        assert self.measure is not None
        return float(self.measure(y, decision, weights))


def one_against_rest(y: np.ndarray, classes: int | None = None) -> Ints:
    """Give a 0/1 column for each class; of two classes, only for the second."""
    count = classes or int(y.max()) + 1
    shown = [1] if count == 2 else np.arange(count)
    return np.asarray(y[:, None] == shown, dtype=int)


def predicted_class(decision: Floats) -> np.ndarray:
    """Give class numbers from decisions of shape (samples, outputs)."""
    if decision.shape[1] > 1:
        return decision.argmax(axis=1)
    return (decision[:, 0] > 0).astype(int)


def auc(positive: np.ndarray, decision: Floats, weights: Floats) -> Any:
    """Give the weighted chance that a positive outranks a negative; a tie counts half.

    `weights` may have a column for each of many weightings, and then so has the result.
    """
    good, bad = _weight_at_each_level(positive, decision, weights)
    wins = (good * (bad.cumsum(axis=0) - bad / 2)).sum(axis=0)
    return share(wins, good.sum(axis=0) * bad.sum(axis=0))


def brier(labels: np.ndarray, risk: Floats, weights: Floats) -> Any:
    """Give the mean of (label - risk)², for each weighting. Who has no label must weigh 0."""
    squares = np.where(np.isnan(labels), 0, labels - risk) ** 2
    return share(squares @ weights, weights.sum(axis=0))


def average_precision(positive: Ints, decision: Floats, weights: Floats) -> float:
    """Give the mean, over the positives, of the precision at their own decision."""
    good, bad = _weight_at_each_level(positive, -decision, weights)
    precision = ratio(np.cumsum(good), np.cumsum(good + bad))
    return float(ratio(good @ precision, good.sum()))


def _weight_at_each_level(
    positive: np.ndarray, decision: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Sum each class's weights at each distinct decision, from the lowest."""
    level = levels(decision)
    sums = np.zeros((2, level.max() + 1, *weights.shape[1:]))
    np.add.at(sums, (positive.astype(int), level), weights)
    return sums[1], sums[0]


def _over_classes(
    measure: Callable[[Ints, Floats, Floats], float],
) -> Callable[[np.ndarray, Floats, Floats], float]:
    def mean(y: np.ndarray, decision: Floats, weights: Floats) -> float:
        if decision.shape[1] == 1:
            return measure(y, decision[:, 0], weights)
        values = [measure(y == number, column, weights) for number, column in enumerate(decision.T)]
        return float(np.mean(values))

    return mean


def _balanced_accuracy(y: np.ndarray, decision: Floats, weights: Floats) -> float:
    totals = np.bincount(y, weights)
    hits = np.bincount(y, weights * (predicted_class(decision) == y))
    return float(ratio(hits, totals)[totals > 0].mean())


def _log_loss(y: np.ndarray, decision: Floats, weights: Floats) -> float:
    """Give the mean over the classes, after the rising sigmoid that fits the decisions best.

    Without that sigmoid, a strongly shrunk model would lose merely for its small decisions.
    """
    losses = []
    for positive, values in zip(
        one_against_rest(y, max(2, decision.shape[1])).T, decision.T, strict=True
    ):
        z = ratio(values - values.mean(), spread(values))
        slope, bias = rising_sigmoid(z, positive, weights)
        odds = slope * z + bias
        losses.append(np.average(np.logaddexp(0, odds) - positive * odds, weights=weights))
    return float(np.mean(losses))


def _r2(y: np.ndarray, decision: Floats, weights: Floats) -> float:
    error = weights @ (y - decision[:, 0]) ** 2
    total = weights @ (y - np.average(y, weights=weights)) ** 2
    return float(1 - error / total) if total > 0 else float(error == 0)


def _spearman(y: np.ndarray, decision: Floats, weights: Floats) -> float:
    first = mean_ranks(y) - (len(y) + 1) / 2
    second = mean_ranks(decision[:, 0]) - (len(y) + 1) / 2
    return float(ratio(first @ second, np.sqrt((first @ first) * (second @ second))))


def _rmse(y: np.ndarray, decision: Floats, weights: Floats) -> float:
    return float(np.sqrt(np.average((y - decision[:, 0]) ** 2, weights=weights)))


def _c_index(y: np.ndarray, decision: Floats, weights: Floats) -> float:
    return time_metrics.c_index(decision[:, 0], y[:, 0], y[:, 1])


AUC = Metric(
    "auc",
    "AUC",
    _over_classes(auc),
    chance=0.5,
    meaning="how often a patient with the outcome scores higher than one without it",
)
BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "Balanced accuracy",
    _balanced_accuracy,
    chance=0.5,
    reads=attrgetter("margins"),
)
AVERAGE_PRECISION = Metric(
    "average_precision", "Average precision", _over_classes(average_precision)
)
C_INDEX = Metric(
    "c_index",
    "C-index",
    _c_index,
    chance=0.5,
    meaning="how often, of two patients, the one with the higher score has the event first",
)
BRIER = Metric("brier", "Brier score", _over_classes(brier), direction=-1)
LOG_LOSS = Metric("log_loss", "log loss", _log_loss, (0.0, np.inf), direction=-1)
PARTIAL_LIKELIHOOD = Metric(
    "partial_likelihood", "partial log-likelihood per event", bounds=(-np.inf, 0.0)
)
R2 = Metric(
    "r2",
    "R²",
    _r2,
    (-np.inf, 1.0),
    chance=0.0,
    meaning="the share of the outcome's variance that is predicted",
)
SPEARMAN = Metric(
    "spearman",
    "Spearman's ρ",
    _spearman,
    (-1.0, 1.0),
    chance=0.0,
    meaning="the correlation of the predicted order with the observed one",
)
RMSE = Metric("rmse", "RMSE", _rmse, (0.0, np.inf), direction=-1)

RANKINGS = {metric.name: metric for metric in (C_INDEX, AUC, SPEARMAN)}
"""The metrics that ask only for the order of the patients."""

WITHIN_BATCHES = {
    name: replace(metric, name=f"{name}_within_batches", label=f"{metric.label} within batches")
    for name, metric in RANKINGS.items()
}
PLAIN_NAMES = {metric.name: name for name, metric in WITHIN_BATCHES.items()}
"""The name of each metric within batches, with that of the same metric across them."""

METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        AUC,
        BALANCED_ACCURACY,
        AVERAGE_PRECISION,
        C_INDEX,
        BRIER,
        LOG_LOSS,
        PARTIAL_LIKELIHOOD,
        R2,
        SPEARMAN,
        RMSE,
        *WITHIN_BATCHES.values(),
        Metric("hazard_ratio_per_sd", "Hazard ratio per SD", bounds=(0.0, np.inf), chance=1.0),
        Metric("calibration_slope", "Calibration slope"),
        Metric("observed_expected", "Observed over expected"),
        Metric("overlap", "Overlap"),
        Metric("nogueira", "Nogueira's index", bounds=(-1.0, 1.0)),
    )
}
