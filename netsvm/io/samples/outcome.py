"""Classes from the columns of a sample table. No row is dropped: unknown outcomes are NaN."""

from collections import Counter

import numpy as np
import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.samples.column_values import (
    Value,
    as_text,
    column,
    has_value,
    place,
    value_key,
)
from netsvm.io.text.files import keeping_log
from netsvm.logbook import Logbook


def binary_outcome(
    samples: pd.DataFrame, name: str, positive: list[Value], *, logbook: Logbook | None = None
) -> tuple[pd.Series, tuple[str, str]]:
    """Give 1 for the `positive` values and 0 for any other, with the two classes' names.

    Returns
    -------
    labels : Series of 0, 1 and NaN
    names : (negative, positive)
    """
    with keeping_log(logbook) as logbook:
        classes = class_outcome(samples, name, logbook=logbook)
        chosen, known = has_value(classes, positive, "positive"), classes.notna().to_numpy()
        positives, negatives = (sorted(set(classes[part])) for part in (chosen, known & ~chosen))
        if not negatives:
            raise NetsvmError(
                f"{place(classes)} has one class only: every sample has a `positive` value "
                f"({examples(positives)}). An outcome needs two."
            )
        if len(negatives) > 1:
            logbook.warn(
                f"Column {classes.name!r} has several values that are not positive, and they were "
                f"pooled as the negative class: {examples(negatives, 12)}. Use `filter` to leave "
                "out any that do not belong there."
            )
    labels = pd.Series(np.where(known, chosen, np.nan), index=samples.index, name=classes.name)
    return labels, (negatives[0] if len(negatives) == 1 else "other", " or ".join(positives))


def class_outcome(samples: pd.DataFrame, name: str, *, logbook: Logbook | None = None) -> pd.Series:
    """Give class names. Spellings that differ in case or spaces take the commonest of them."""
    texts = as_text(column(samples, name))
    usual: dict[str, str] = {}
    for text, _ in Counter(texts.dropna()).most_common():
        usual.setdefault(value_key(text), text)
    spellings = {text: usual[value_key(text)] for text in texts.dropna().unique()}
    changed = [f"{text} → {new}" for text, new in spellings.items() if text != new]
    with keeping_log(logbook) as logbook:
        if changed:
            logbook.note(
                f"Column {texts.name!r} spells a class in several ways: {examples(changed)}."
            )
    texts[:] = [spellings.get(text, np.nan) for text in texts]
    return texts
