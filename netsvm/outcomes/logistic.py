"""The logistic likelihood, as Newton's method and coordinate descent need it."""

import numpy as np
from scipy.special import expit

from netsvm.arrays import Floats
from netsvm.outcomes.newton import Expansion


class LogisticDatafit:
    """Σ weight × log(1 + exp(∓score)), for the labels 1 and 0."""

    has_intercept = True

    def __init__(self, y01: np.ndarray, sample_weights: Floats) -> None:
        self._signs = np.where(np.asarray(y01) > 0, 1.0, -1.0)
        self._weights = np.asarray(sample_weights, dtype=float)

    def expand(self, scores: Floats) -> Expansion:
        return _LogisticExpansion(self._signs, self._weights, scores)


class _LogisticExpansion:
    def __init__(self, signs: Floats, weights: Floats, scores: Floats) -> None:
        margins = signs * scores
        wrong = expit(-margins)
        self.loss = float(weights @ np.logaddexp(0, -margins))
        self.gradient = -weights * signs * wrong
        self._curvature = weights * wrong * expit(margins)

    def hessian_times(self, rows: Floats) -> Floats:
        return np.multiply(rows, self._curvature, order="C")
