"""Finding the samples of one patient, so that no patient is on both sides of a split.

A column that repeats names patients if its title says so, or if the samples that share a value
are more alike than those with neighbouring values. That comparison tells a name from a
measurement, such as an age, whose neighbouring values are as alike as its equal ones.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph

from netsvm.arrays import Floats, Ints, Mask
from netsvm.data.dataset import OUTCOME_COLUMNS, Dataset
from netsvm.data.shared_patients import LARGEST_GROUP, can_compare, p_of_closer, profiles_of
from netsvm.errors import NetsvmError

CLEAR = 1e-6
"""The p-value at which a column counts as evidence, of the many that are tried."""

_FEWEST_PATIENTS = 10
_WHO = "patient|participant|subject|subj|donor|case|individual|person|pt|pat|pid|mrn"
_TITLE = re.compile(rf"(bcr|cases|u)?({_WHO})(submitter)?(id|no|nr|num|number|barcode|uuid|code)?")
_LAST_PART = re.compile(r"[-_. ][^-_. ]{1,12}$|(?<=\d)[A-Za-z]{1,2}\d?$")
_FIRST_PART = re.compile(r"^[^-_. ]{1,12}[-_. ]")


def patient_columns(data: Dataset, sheet: pd.DataFrame) -> Iterator[pd.Series]:
    """Give the samples' names if their stems name patients, and the columns that do.

    Once patients are found, one sample stands for each. Otherwise an age, which a patient's
    samples share too, would pass for a name, and join the patients who are equally old.
    """
    likeness = _Likeness(data)
    for stems in stems_of(sheet.index):
        stems = stems[likeness.samples]
        if _could_be_names(stems) and likeness.are_alike(_Pairs(stems)):
            yield stems.reindex(sheet.index).rename("the samples' names")
            likeness = likeness.one_of_each(stems)
    for title in sorted(sheet, key=lambda title: -sheet[title].nunique()):
        values = sheet[title]
        if _is_titled_so(values) or _joins_alike_samples(values[likeness.samples], likeness):
            yield values.rename(f"the column {title!r}")
            likeness = likeness.one_of_each(values)


def stems_of(names: pd.Index) -> list[pd.Series]:
    """Give the names without their last part, as of P1_pre, and without their first."""
    return [names.to_series().map(partial(part.sub, "")) for part in (_LAST_PART, _FIRST_PART)]


def is_patient_title(title: str) -> bool:
    return bool(_TITLE.fullmatch(re.sub(r"[\W_]", "", title.casefold())))


def joined(names: pd.Series, groupings: Iterable[pd.Series]) -> pd.Series:
    """Give samples that any grouping links, however indirectly, the first of their `names`."""
    rows, partners = [], []
    position = pd.Series(np.arange(len(names)), names.index)
    for grouping in (names, *groupings):
        first = position.groupby(grouping).transform("first").dropna()
        rows += list(position[first.index])
        partners += list(first.astype(int))
    links = coo_array((np.ones(len(rows)), (rows, partners)), shape=(len(names), len(names)))
    return names.groupby(csgraph.connected_components(links)[1]).transform("min")


def _is_titled_so(values: pd.Series) -> bool:
    title = str(values.name)
    if not is_patient_title(title) or values.nunique() <= 2 or values.dropna().is_unique:
        return False
    if values.nunique() < _FEWEST_PATIENTS:
        raise _unclear(title, f"has only {values.nunique()} values")
    return True


def _joins_alike_samples(values: pd.Series, likeness: "_Likeness") -> bool:
    if not _could_be_names(values):
        return False
    title, pairs = str(values.name), _Pairs(values)
    agreeing, by_chance = likeness.shared_outcomes(pairs)
    if likeness.are_alike(pairs):
        if agreeing < 0.9 and likeness.are_nearest(pairs):
            raise _unclear(title, "joins samples that are each other's closest match")
        return agreeing >= 0.9
    is_text = values.dtype.kind not in "fiub"
    if is_text and agreeing == 1 and by_chance ** len(pairs.first) < CLEAR:
        raise _unclear(title, "joins samples that always have the same outcome")
    return False


def _could_be_names(values: pd.Series) -> bool:
    known = values.dropna()
    if values.dtype.kind == "f" and (known % 1 != 0).any():
        return False
    sizes = known.value_counts()
    is_fine = len(sizes) >= max(_FEWEST_PATIENTS, len(known) / LARGEST_GROUP)
    return bool(is_fine and (sizes > 1).sum() >= 4)


def _unclear(title: str, evidence: str) -> NetsvmError:
    return NetsvmError(
        f"the column {title!r} may name patients with several samples each: it {evidence}. If it "
        f"does, give the cohort `group: {title}`. If the samples are independent, `group: false`."
    )


class _Pairs:
    """For each value that repeats, the rows of two samples with it, and of one with the next."""

    def __init__(self, values: pd.Series) -> None:
        self.codes: Ints = pd.factorize(values, sort=True)[0]
        groups = [np.flatnonzero(self.codes == code) for code in range(self.codes.max() + 1)]
        following = groups[1:] + groups[-2:-1]
        pairs = zip(groups, following, strict=True)
        triples = [(own[0], own[1], other[0]) for own, other in pairs if len(own) > 1]
        self.first, self.second, self.neighbour = np.transpose(triples)


class _Likeness:
    """How alike two samples are, in their expression and in their outcome."""

    def __init__(self, data: Dataset) -> None:
        self._data, self._expression = data, data.expression
        self.samples = data.samples.index
        outcomes = data.samples.groupby(OUTCOME_COLUMNS, dropna=False).ngroup()
        self._outcome = outcomes.to_numpy()

    def one_of_each(self, patients: pd.Series) -> "_Likeness":
        own = patients[self.samples]
        return _Likeness(self._data.take(np.flatnonzero(own.isna() | ~own.duplicated())))

    @cached_property
    def _profiles(self) -> Floats:
        return profiles_of(self._expression)

    def are_alike(self, pairs: _Pairs) -> bool:
        if not can_compare(self._expression, self._expression, fewest_genes=20):
            return False
        own, others = self._profiles[pairs.first], self._profiles[pairs.neighbour]
        return p_of_closer(own, self._profiles[pairs.second], others) < CLEAR

    def are_nearest(self, pairs: _Pairs) -> bool:
        correlations = self._profiles[pairs.first] @ self._profiles.T
        correlations[np.arange(len(pairs.first)), pairs.first] = -np.inf
        hits: Mask = pairs.codes[correlations.argmax(axis=1)] == pairs.codes[pairs.first]
        return bool(hits.mean() > 0.5)

    def shared_outcomes(self, pairs: _Pairs) -> tuple[float, float]:
        """Give the share of pairs with one outcome, and that to be expected of other samples."""
        own = self._outcome[pairs.first]
        at_random = np.sum((np.bincount(self._outcome) / len(self._outcome)) ** 2)
        by_chance = max(at_random, np.mean(own == self._outcome[pairs.neighbour]))
        return float(np.mean(own == self._outcome[pairs.second])), float(by_chance)
