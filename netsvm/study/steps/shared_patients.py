"""List the patients who occur twice, within a cohort or in two."""

from collections.abc import Iterable
from itertools import combinations

import pandas as pd

from netsvm.data.dataset import Dataset
from netsvm.data.shared_patients import (
    COLUMNS,
    UNSEARCHED,
    can_compare,
    matching_samples,
    replicates,
)
from netsvm.errors import examples
from netsvm.io.names.identifiers import IdentifierMap, match_names
from netsvm.logbook import Logbook
from netsvm.study.steps.outputs import Cohort, StepOutput


def find_shared_patients(
    cohorts: Iterable[Cohort], identifiers: IdentifierMap | None
) -> StepOutput:
    logbook = Logbook()
    found = []
    unsearched = []
    distinct = {}
    for cohort in cohorts:
        name, data = cohort.name, cohort.data
        pairs = _within(name, data, logbook)
        found.append(pairs.assign(cohort=name, other_cohort=name))
        # A replicate would be its sibling's runner-up, and hide a match in another cohort.
        distinct[name] = data.expression.drop(pairs["other_sample"])
    for first, second in combinations(distinct, 2):
        names = match_names(distinct[second].columns, distinct[first].columns, identifiers)
        other = distinct[second].rename(columns=names)
        other = other.loc[:, ~other.columns.duplicated()]
        if not can_compare(distinct[first], other):
            logbook.warn(f"{first} and {second} {UNSEARCHED}")
            unsearched.append((first, second))
            continue
        pairs = matching_samples(distinct[first], other)
        found.append(pairs.assign(cohort=first, other_cohort=second))
        if len(pairs):
            logbook.warn(
                f"{first} and {second} share at least {len(pairs)} patients. Unless "
                "keep_shared_patients is set, they are left out of external figures."
            )
    columns = ["cohort", "sample", "other_cohort", "other_sample", "correlation", "runner_up"]
    table = pd.concat([part for part in found if len(part)] or found[:1])[columns]
    skipped = pd.DataFrame(unsearched, columns=["cohort", "other_cohort"])
    tables = {"shared_patients": table, "unsearched": skipped}
    return StepOutput(tables=tables, logbooks={"Shared patients": logbook})


def shared_pairs(shared: StepOutput, keep_shared_patients: bool) -> pd.DataFrame | None:
    """Give the pairs of samples that must not count twice."""
    return None if keep_shared_patients else shared.tables["shared_patients"]


def _within(name: str, data: Dataset, logbook: Logbook) -> pd.DataFrame:
    if not can_compare(data.expression, data.expression):
        return pd.DataFrame(columns=COLUMNS)
    pairs, patient = replicates(data.expression), data.samples["patient"]
    apart = pairs[patient[pairs["sample"]].to_numpy() != patient[pairs["other_sample"]].to_numpy()]
    if len(apart):
        logbook.warn(
            f"In {name}, {len(apart)} pair(s) of samples look like one patient each: "
            f"{examples(apart['sample'] + ' = ' + apart['other_sample'], 3)}. Cross-validation is "
            "too optimistic unless a group column keeps them together."
        )
    return pairs
