"""The parameters that the estimators share, each described once."""

import inspect
import re
from typing import Any, TypeVar

Estimator = TypeVar("Estimator", bound=type)

_GLOSSARY = """
network : GeneNetwork, optional
    None gives the ordinary model. The columns of a DataFrame are matched to it by name;
    those of a bare array are in its order, with a warning, unless `genes` names them.
graph_kernel : graph kernel, its name, or None
    K_G. None gives the model's twin: K_G = I, on the network's genes.
C : float > 0
    The weight of the loss against the penalty. To `NetworkSVC`, ``inf`` means a hard margin.
l1_ratio : float from 0 to 1
    Above 0 the model is sparse, and needs the linear kernel and, with a network, the
    regularized graph kernel. 1 is the lasso, in which a network plays no part.
alpha : float > 0
    The weight of the penalty against the squared errors.
epsilon : float >= 0
    The largest error that costs nothing.
nu : float in (0, 1]
    The largest share of the training samples that may lie outside.
kernel : {"linear", "poly", "rbf", "laplace", "min"}
    The kernel on Φ(x) = K_G^½ x. "laplace" is exp(-γ‖Φ(x) - Φ(x')‖₂). "min" is
    Σ min(x, x'), for non-negative data without a network.
degree : int
    The power of "poly".
gamma : float, optional
    By default one over the training samples' mean squared distance from their centre or,
    for "laplace", over the root of that.
coef0 : float
    The constant of "poly".
class_weight : "balanced" or dict, optional
    Multiplies C by class.
keep_outside_genes : bool
    Keep the genes outside the network, unsmoothed, instead of giving them the weight 0.
solver : {"auto", "dual", "primal"}
    "auto" takes the primal for a linear kernel with over 5,000 samples and fewer genes.
random_features : int, optional
    Approximate "rbf" by this many random Fourier features, in the primal.
tol : float
    The solver's stopping tolerance, as in libsvm.
genes : list of str, optional
    The gene of each column, for an X without names, as inside ``BaggingClassifier``.
random_state : int, RandomState or None
    Fixes any random features, and the order of tied genes.
X : DataFrame or array of shape (samples, genes)
    The expression, already scaled and without gaps.
y : array-like
    Each sample's class or number. Follow-up is a DataFrame with the columns time and event
    (1, or 0 if censored), or scikit-survival's structured array.
times : array-like of float
    In the unit of the training times.
sample_weight : array-like of shape (samples,), optional
    Each sample's weight in the score.
"""
_ENTRIES = {entry.split()[0]: entry for entry in re.split(r"\n(?=\S)", _GLOSSARY.strip())}
_FIRST_SECTION = re.compile(r"(?=\n\n\w+\n-+\n)|\Z")


def documented(kind: Estimator) -> Estimator:
    """Give a class and its public methods a Parameters section, from their signatures."""
    for name, member in vars(kind).items():
        if name == "__init__":
            kind.__doc__ = _with_parameters(kind.__doc__, member)
        elif inspect.isfunction(member) and not name.startswith("_"):
            member.__doc__ = _with_parameters(member.__doc__, member)
    return kind


def _with_parameters(text: str | None, function: Any) -> str:
    entries = [_ENTRIES[name] for name in inspect.signature(function).parameters if name != "self"]
    section = "\n".join(["\n\nParameters\n----------", *entries])
    return _FIRST_SECTION.sub(lambda _: section, inspect.cleandoc(text or ""), count=1)
