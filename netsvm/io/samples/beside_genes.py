"""Telling clinical columns from genes, where one table holds both."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from netsvm.io.text.cells import is_number
from netsvm.io.text.tables import name_key

_CLINICAL_WORD = re.compile(
    "age|batch|censor(ed)?|class|days?|dead|death|died|event|follow(up)?|fu|grade|group|label"
    "|metastasis|months?|nodes|outcome|patient|recurrence|relapse|response|sex|size|stage|status"
    "|surv(ival)?|time|years?|os|dss|[dp]f[is]|(dm|e|r)fs",
    re.IGNORECASE,
)
_SYMBOL = re.compile(r"[A-Z][A-Z\d-]*(orf\d+)?")
_THE_SAME = 0.999
"""The rank correlation of two columns that hold one thing."""
_FEWEST_SAMPLES = 20


def text_columns(sheet: pd.DataFrame, named: Collection[str]) -> list[str]:
    """List the columns that cannot be read as genes. A gene with one faulty cell is not one."""
    found = []
    for title, values in sheet.select_dtypes([object, "string"]).items():
        is_mostly_numbers = values.dropna().map(is_number).mean() > 0.5
        if not is_mostly_numbers or _is_named(title, named) or _sounds_clinical(title):
            found.append(title)
    return found


def clinical_columns(
    matrix: pd.DataFrame, sheet: pd.DataFrame, named: Collection[str]
) -> list[str]:
    """List the columns of a matrix that the sample table has too, and that are no genes.

    `named` are those that the config uses. A gene may be called like one, as PGR is, so a name
    that could be a gene's counts only if the values are the same.
    """
    titles = {name_key(title): title for title in sheet.columns}
    shared = [name for name in matrix.columns.unique() if name_key(name) in titles]
    if not is_one_table(matrix, sheet):
        return [
            name
            for name in shared
            if (_is_named(name, named) or not _SYMBOL.fullmatch(name) or _sounds_clinical(name))
            and _are_the_same(matrix, name, sheet[titles[name_key(name)]], named)
        ]
    is_whole = (matrix.fillna(0) % 1 == 0).all() & (matrix.max() > matrix.min())
    coded = set(is_whole.index[is_whole]) if is_whole.mean() < 0.5 else set()
    return [
        name
        for name in shared
        if _is_named(name, named)
        or _sounds_clinical(name)
        or (name in coded and not _SYMBOL.fullmatch(name))
    ]


def outcome_copies(matrix: pd.DataFrame, outcomes: pd.DataFrame) -> list[str]:
    """List the columns that rise or fall exactly with a column of the outcome, as no gene does."""
    found: list[str] = []
    for _, values in outcomes.items():
        known = values.dropna().sort_values()
        if len(known) < _FEWEST_SAMPLES or known.nunique() < 2:
            continue
        # A few samples from across the range rule out nearly all genes, and quickly.
        few = known.iloc[np.linspace(0, len(known) - 1, _FEWEST_SAMPLES).astype(int)]
        suspects = matrix.columns[_agreement(matrix, few) > 0.9]
        found += list(suspects[_agreement(matrix[suspects], known) > _THE_SAME])
    return list(dict.fromkeys(found))


def _agreement(matrix: pd.DataFrame, values: pd.Series) -> pd.Series:
    ranks = matrix.loc[values.index].rank()
    # Against a table, corrwith takes all columns at once. Against a Series, it loops.
    repeated = np.broadcast_to(values.rank().to_numpy()[:, None], ranks.shape)
    return ranks.corrwith(pd.DataFrame(repeated, ranks.index, ranks.columns)).abs()


def is_one_table(matrix: pd.DataFrame, sheet: pd.DataFrame) -> bool:
    return bool(matrix.columns.isin(sheet.columns).mean() > 0.9)


def _is_named(title: str, named: Collection[str]) -> bool:
    return name_key(title) in set(map(name_key, named))


def _sounds_clinical(title: str) -> bool:
    """Judge by the words of a title.

    >>> [_sounds_clinical(name) for name in ("OS_MONTHS", "timeToRelapse", "OS9", "AGER")]
    [True, True, False, False]
    """
    words = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", title)
    return any(map(_CLINICAL_WORD.fullmatch, words))


def _are_the_same(
    matrix: pd.DataFrame, name: str, column: pd.Series, named: Collection[str]
) -> bool:
    """Tell whether the values rise or fall together, as they do in another unit or coding."""
    if _is_named(name, named) and _sounds_clinical(name):
        return True
    own = matrix.loc[~matrix.index.duplicated(), [name]].iloc[:, 0]
    both = pd.concat([own, column], axis=1, join="inner").dropna().rank()
    return len(both) > 2 and bool(np.abs(both.corr().iloc[0, 1]) > _THE_SAME)
