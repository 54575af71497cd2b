"""Thresholds and probabilities for classes, learned from held-out decisions."""

import numpy as np
from scipy.special import expit, logit

from netsvm.arrays import Floats, Ints, ratio, spread
from netsvm.outcomes.metrics import one_against_rest
from netsvm.outcomes.responses import Calibration

SLOPE_PENALTY = 0.1
"""It only matters when the classes separate, and the slope would diverge."""
TOLERANCE = 1e-4
MAX_STEPS = 100


def calibrate(held_out: Floats, y: Ints, weights: Floats) -> tuple[Floats, Calibration]:
    """Learn thresholds, midway between the classes' mean decisions, and Platt's sigmoids."""
    fitted = []
    for positive, values in zip(one_against_rest(y).T, held_out.T, strict=True):
        means = np.bincount(positive, weights * values) / np.bincount(positive, weights)
        threshold = means.mean()
        slope, bias = fit_sigmoid(values - threshold, positive, weights)
        if slope < 0:
            # Worse than chance is chance; a falling curve would turn the model upside down.
            slope = 0.0
            bias = logit(np.average(positive, weights=weights))
        fitted.append((threshold, slope, bias))
    thresholds, slopes, biases = np.array(fitted).T
    return thresholds, Calibration(slopes, biases)


def fit_sigmoid(values: Floats, positive: Ints, weights: Floats) -> tuple[float, float]:
    """Give the slope and the bias of a logistic regression, by Newton's method."""
    design = np.column_stack([values, np.ones(len(values))])
    shares = weights / weights.sum()
    penalty = np.array([SLOPE_PENALTY / weights.sum(), 0.0])

    def loss(coef: Floats) -> float:
        odds = design @ coef
        return float(shares @ (np.logaddexp(0, odds) - positive * odds) + penalty @ coef**2 / 2)

    coef = np.zeros(2)
    last_gain = np.inf
    for _ in range(MAX_STEPS):
        chance = expit(design @ coef)
        gradient = design.T @ (shares * (chance - positive)) + penalty * coef
        if max(np.abs(gradient).max(), last_gain) <= TOLERANCE:
            break
        hessian = (design.T * (shares * chance * (1 - chance))) @ design + np.diag(penalty)
        step = np.linalg.solve(hessian, gradient)
        last_gain = step @ gradient / 2
        while loss(coef - step) > loss(coef) + 1e-15:
            step /= 2
        coef = coef - step
    return float(coef[0]), float(coef[1])


def common_scale(training_decisions: Floats) -> tuple[Floats, Floats]:
    """Give the gain and offset that standardise a model's decisions on its training samples."""
    deviation = spread(training_decisions)
    gain = ratio(np.ones(len(deviation)), deviation)
    return gain, -gain * training_decisions.mean(axis=0)
