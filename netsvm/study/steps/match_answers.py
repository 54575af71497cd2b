"""Ask whether samples that match across cohorts are one patient's, and apply the answers."""

from collections.abc import Mapping

import pandas as pd

from netsvm.data.dataset import Dataset
from netsvm.errors import NetsvmError, examples
from netsvm.questions import Answer, Question
from netsvm.study.steps.outputs import Cohort

Stated = Mapping[str, bool]
"""A cohort's `shared_patients`: whether a sample is from the same patient as its match."""


def as_stated(pairs: pd.DataFrame, ours: Stated, theirs: Stated) -> pd.DataFrame:
    """Drop the pairs that the config denies. Those that it confirms are no longer doubtful."""
    answers = pd.concat([pairs["sample"].map(ours), pairs["other_sample"].map(theirs)], axis=1)
    is_confirmed, is_denied = answers.eq(True).any(axis=1), answers.eq(False).any(axis=1)
    for pair in pairs[is_confirmed & is_denied].itertuples():
        raise NetsvmError(
            f"The samples {pair.sample!r} and {pair.other_sample!r} match, but shared_patients has "
            "true for one and false for the other. Remove the wrong entry."
        )
    return pairs.assign(is_doubtful=pairs["is_doubtful"] & ~is_confirmed)[~is_denied]


def match_question(cohort: str, pairs: pd.DataFrame, stated: Stated) -> Question:
    lines = [
        "Is each of these samples from the same patient as its match in another cohort? They are "
        "far more alike than other samples, but so are two tumours of a rare kind. You can give "
        "true for some and false for others."
    ]
    lines += [
        f"  {pair.other_sample!r} and {pair.sample!r} of {pair.cohort}: they correlate at "
        f"{pair.correlation:.2f}, and the next best match at {pair.runner_up:.2f}."
        for pair in pairs.itertuples()
    ]
    meanings = {
        True: "yes, or I cannot tell; leave them out of tests",
        False: "no, they are other people",
    }
    answers = [
        Answer("shared_patients", {**stated, **dict.fromkeys(pairs["other_sample"], value)}, text)
        for value, text in meanings.items()
    ]
    return Question("\n".join(lines), answers, ("cohorts", cohort))


def require_samples(cohort: Cohort, stated: Stated) -> None:
    if unknown := [name for name in stated if name not in cohort.data.samples.index]:
        raise NetsvmError(
            f"The cohort {cohort.name} has no sample {examples(unknown)}, which its "
            "shared_patients names."
        )


def require_matches(cohort: str, data: Dataset, stated: Stated, pairs: pd.DataFrame) -> None:
    """A sample that is said to be shared must not be counted twice for want of a match."""
    between = pairs[pairs["cohort"] != pairs["other_cohort"]]
    matched = {
        *between["sample"][between["cohort"] == cohort],
        *between["other_sample"][between["other_cohort"] == cohort],
    }
    if lone := [name for name in data.samples.index if stated.get(name) and name not in matched]:
        raise NetsvmError(
            f"The cohort {cohort} gives {examples(lone)} under shared_patients, but netsvm finds "
            "no match in another cohort. Remove that entry, or leave the sample out with a filter."
        )
