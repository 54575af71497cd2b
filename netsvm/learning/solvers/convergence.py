"""When a solver gives up, so that a hopeless problem ends in an error and not in a hang."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from netsvm.arrays import Floats
from netsvm.errors import ConvergenceError

ADVICE = "The solver did not converge. Standardise the expression, or lower C."
STIFF = 1e5
"""Of C × the samples' variance. Unless the classes separate, the steps needed grow with it."""


def short_limit(samples: int) -> int:
    """Give the steps within which nearly every problem on scaled data is solved."""
    return 1000 * max(samples, 200)


def step_limit(gram: Floats, C: float) -> int:
    """Give a dual solver's limit, on a centred Gram matrix. Unscaled data get a short one."""
    short = short_limit(len(gram))
    variance = gram.diagonal().mean()
    stiff = variance > 0 and C * variance > STIFF
    return short if stiff else min(100 * short, 2**31 - 1)


@contextmanager
def converging() -> Iterator[None]:
    """Run scikit-learn's solvers on checked arrays, and refuse a result that did not converge."""
    import sklearn
    from sklearn.exceptions import ConvergenceWarning

    trusted = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
    with trusted, warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        try:
            yield
        except ConvergenceWarning as warning:
            raise ConvergenceError(ADVICE) from warning
