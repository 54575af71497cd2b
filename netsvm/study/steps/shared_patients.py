"""List the patients who occur twice, within a cohort or in two."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import pandas as pd

from netsvm.data.dataset import Dataset
from netsvm.data.same_names import same_patients
from netsvm.data.shared_patients import (
    COLUMNS,
    can_compare,
    is_sparse,
    matching_mutations,
    matching_samples,
)
from netsvm.io.names.identifiers import IdentifierMap, match_names
from netsvm.io.names.samples import match_samples
from netsvm.logbook import Logbook
from netsvm.names import EXPRESSION
from netsvm.study.steps.outputs import Cohort, StepOutput


def find_shared_patients(
    cohorts: Iterable[Cohort], identifiers: IdentifierMap | None
) -> StepOutput:
    logbook = Logbook()
    found = []
    unsearched = []
    datasets, replicates = {}, {}
    for cohort in cohorts:
        datasets[cohort.name] = cohort.data.kept()
        replicates[cohort.name] = cohort.tables["replicates"]
        found.append(
            replicates[cohort.name].assign(
                cohort=cohort.name, other_cohort=cohort.name, by="values"
            )
        )
    for first, second in combinations(datasets, 2):
        ours = datasets[first]
        theirs = _under_names_of(ours, datasets[second], identifiers)
        # A replicate would be its sibling's runner-up, and hide a match in another cohort.
        by_values = _by_values(
            ours.expression.drop(replicates[first]["other_sample"]),
            theirs.expression.drop(replicates[second]["other_sample"]),
        )
        if by_values is None:
            unsearched.append((first, second))
        names = match_samples(list(ours.samples.index), list(theirs.samples.index)).pairs
        by_name = pd.DataFrame(same_patients(ours, theirs, names).items(), columns=COLUMNS[:2])
        parts = [part for part in (by_values, by_name.assign(by="name")) if part is not None]
        pairs = pd.concat([part for part in parts if len(part)] or parts).drop_duplicates(
            COLUMNS[:2]
        )
        found.append(pairs.assign(cohort=first, other_cohort=second))
        if len(pairs):
            logbook.note(
                f"{first} and {second} share at least {len(pairs)} patients. Unless "
                "keep_shared_patients is set, they are left out of external figures."
            )
    if unsearched:
        listed = ", ".join(map(" and ".join, unsearched))
        logbook.note(f"Too small to be searched for shared patients, but by name: {listed}.")
    table = pd.concat([part for part in found if len(part)] or found[:1])
    skipped = pd.DataFrame(unsearched, columns=["cohort", "other_cohort"])
    tables = {"shared_patients": table, "unsearched": skipped}
    return StepOutput(tables=tables, logbooks={"Shared patients": logbook})


def shared_pairs(shared: StepOutput, keep_shared_patients: bool) -> pd.DataFrame | None:
    """Give the pairs of samples that must not count twice."""
    return None if keep_shared_patients else shared.tables["shared_patients"]


def _under_names_of(first: Dataset, second: Dataset, identifiers: IdentifierMap | None) -> Dataset:
    names = match_names(second.expression.columns, first.expression.columns, identifiers)
    renamed = second.expression.rename(columns=names)
    return replace(second, tables={EXPRESSION: renamed.loc[:, ~renamed.columns.duplicated()]})


def _by_values(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame | None:
    if is_sparse(first) and is_sparse(second):
        return matching_mutations(first, second).assign(by="values")
    return (
        matching_samples(first, second).assign(by="values") if can_compare(first, second) else None
    )
