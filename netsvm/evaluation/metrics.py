"""How good decisions are. Over two classes, a metric is the mean of one against the rest."""

import numpy as np
from scipy.stats import rankdata
from sklearn import metrics

from netsvm.arrays import Floats, Ints, ratio
from netsvm.learning.model import predicted_class
from netsvm.learning.solve import one_against_rest

RANGES = {
    "auc": (0.0, 1.0),
    "balanced_accuracy": (0.0, 1.0),
    "average_precision": (0.0, 1.0),
    "r2": (-np.inf, 1.0),
    "spearman": (-1.0, 1.0),
    "rmse": (0.0, np.inf),
}


def direction(metric: str) -> int:
    """Give 1 if higher is better, and otherwise -1."""
    return -1 if metric == "rmse" else 1


def auc(positive: Ints, decision: Floats, weights: Floats) -> float:
    """Give the weighted chance that a positive outranks a negative; a tie counts half.

    Tuning calls it thousands of times, where scikit-learn's input checks cost as much as the SVM.
    """
    level = np.unique(decision, return_inverse=True)[1]
    good, bad = (np.bincount(level, weights * (positive == label)) for label in (1, 0))
    pairs = good.sum() * bad.sum()
    return float(good @ (np.cumsum(bad) - bad / 2) / pairs) if pairs else np.nan


def primary_score(y: np.ndarray, decision: Floats, weights: Floats, classes: int) -> float:
    """Give the AUC, or R² if there are no classes. `decision` is (samples, outputs)."""
    if not classes:
        return float(metrics.r2_score(y, decision[:, 0], sample_weight=weights))
    columns = zip(one_against_rest(y, classes).T, decision.T, strict=True)
    return float(np.mean([auc(positive, values, weights) for positive, values in columns]))


def all_scores(y: np.ndarray, decision: Floats, weights: Floats, classes: int) -> dict[str, float]:
    """Give every metric that suits the task."""
    first = primary_score(y, decision, weights, classes)
    if not classes:
        a, b = (rankdata(values) - (len(y) + 1) / 2 for values in (y, decision[:, 0]))
        return {
            "r2": first,
            "spearman": float(ratio(a @ b, np.sqrt((a @ a) * (b @ b)))),
            "rmse": metrics.root_mean_squared_error(y, decision[:, 0]),
        }
    return {
        "auc": first,
        "balanced_accuracy": metrics.balanced_accuracy_score(
            y, predicted_class(decision), sample_weight=weights
        ),
        "average_precision": metrics.average_precision_score(
            one_against_rest(y, classes), decision, sample_weight=weights
        ),
    }
