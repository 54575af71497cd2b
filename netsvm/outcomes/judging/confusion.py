"""Which classes a classifier gets right, and what it mistakes them for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, Mask
from netsvm.outcomes.estimates import effective_count, wilson


def confusion_matrix(classes: Sequence[str], y: Ints, predicted: Ints) -> pd.DataFrame:
    """Count the patients of each class (``label``) by the class that they were given."""
    counts = np.bincount(y * len(classes) + predicted, minlength=len(classes) ** 2)
    cells = pd.MultiIndex.from_product([classes, classes], names=["label", "predicted"])
    return cells.to_frame(index=False).assign(patients=counts)


def class_rates(classes: Sequence[str], y: Ints, predicted: Ints, weights: Floats) -> pd.DataFrame:
    """Give each class's sensitivity, specificity and predictive values, with Wilson's intervals.

    The patients' `weights` are one row for all classes, or a row for each.
    """
    rows = []
    by_class = np.broadcast_to(weights, (len(classes), len(y)))
    for number, (name, own) in enumerate(zip(classes, by_class, strict=True)):
        members = y == number
        called = predicted == number
        row = {"class": name, "patients": members.sum()}
        row |= _rate("sensitivity", called[members], own[members])
        row |= _rate("specificity", ~called[~members], own[~members])
        row |= _rate("ppv", members[called], own[called])
        row |= _rate("npv", ~members[~called], own[~called])
        rows.append(row)
    return pd.DataFrame(rows)


def _rate(name: str, right: Mask, weights: Floats) -> dict[str, float]:
    if not weights.any():
        return {}
    share = float(np.average(right, weights=weights))
    low, high = wilson(share, effective_count(weights))
    return {name: share, f"{name}_low": low, f"{name}_high": high}
