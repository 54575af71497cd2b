"""List the patients who occur twice, within a cohort or in two."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations, product

import pandas as pd

from netsvm.data.dataset import Dataset
from netsvm.data.groups import NAME_PATTERNS, stems
from netsvm.data.same_names import identifier_columns, same_patients
from netsvm.data.shared_patients import (
    COLUMNS,
    are_too_many_for_chance,
    can_compare,
    copies,
    is_sparse,
    matching_mutations,
    matching_samples,
)
from netsvm.errors import counted
from netsvm.io.names.identifiers import IdentifierMap, match_names
from netsvm.io.names.samples import barcode_patient, match_samples
from netsvm.io.samples.column_values import as_text
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.study.steps.match_answers import (
    Stated,
    as_stated,
    match_question,
    require_matches,
    require_samples,
)
from netsvm.study.steps.outputs import Cohort, StepOutput

_MOST_SAMPLES = 4


def find_shared_patients(
    cohorts: Iterable[Cohort], stated: Mapping[str, Stated], identifiers: IdentifierMap | None
) -> StepOutput:
    """The logbook has a question for each cohort that has doubtful matches."""
    logbook = Logbook()
    datasets, replicates = {}, {}
    for cohort in cohorts:
        if not len(cohort.data):  # A question has stopped its reading.
            return StepOutput()
        require_samples(cohort, stated[cohort.name])
        datasets[cohort.name] = cohort.data.kept()
        replicates[cohort.name] = cohort.tables["replicates"]
    found = [
        pairs.assign(cohort=name, other_cohort=name, by="values", is_doubtful=False)
        for name, pairs in replicates.items()
    ]
    unsearched = []
    for first, second in combinations(datasets, 2):
        ours = datasets[first]
        theirs = _under_names_of(ours, datasets[second], identifiers)
        # A replicate would be its sibling's runner-up, and hide a match in another cohort.
        matches = _matches(
            ours.expression.drop(replicates[first]["other_sample"]),
            theirs.expression.drop(replicates[second]["other_sample"]),
        )
        if matches is None:
            unsearched.append((first, second))
            matches = pd.DataFrame(columns=COLUMNS)
        pairs = _with_evidence(matches, ours, theirs, list(_namesakes(ours, datasets[second])))
        pairs = as_stated(pairs, stated[first], stated[second])
        found.append(pairs.assign(cohort=first, other_cohort=second))
        if len(pairs):
            logbook.note(
                f"{first} and {second} share at least {counted(len(pairs), 'patient')}. Unless "
                "keep_shared_patients is set, they are left out of external figures."
            )
    if unsearched:
        listed = ", ".join(map(" and ".join, unsearched))
        logbook.note(f"Too small to be searched for more than equal names and copies: {listed}.")
    table = _stacked(found)
    is_doubtful = table.pop("is_doubtful")
    for name, doubtful in table[is_doubtful].groupby("other_cohort"):
        logbook.ask(match_question(name, doubtful, stated[name]))
    for name, data in datasets.items():
        require_matches(name, data, stated[name], table)
    skipped = pd.DataFrame(unsearched, columns=["cohort", "other_cohort"])
    tables = {"shared_patients": table, "unsearched": skipped}
    return StepOutput(tables=tables, logbooks={"Shared patients": logbook})


def shared_pairs(shared: StepOutput, keep_shared_patients: bool) -> pd.DataFrame | None:
    """Give the pairs of samples that must not count twice."""
    return None if keep_shared_patients else shared.tables["shared_patients"]


def _namesakes(first: Dataset, second: Dataset) -> Iterator[pd.DataFrame]:
    """Pair samples by their names, and then the rest by each name that their patients may have."""
    names = match_samples(list(first.samples.index), list(second.samples.index)).pairs
    yield pd.DataFrame(names.items(), list(names), COLUMNS[:2])
    seen = set(names.items())
    for own, other in product(_patient_names(first), _patient_names(second)):
        pairs = pd.concat([own, other], axis=1, join="inner", keys=COLUMNS[:2])
        found = set(pairs.itertuples(index=False, name=None))
        if not found <= seen:
            seen |= found
            yield pairs


def _patient_names(data: Dataset) -> Iterator[pd.Series]:
    """Give, for each way to name patients, a sample of each under that name."""
    sheet = data.tables[CLINICAL]
    columns = [as_text(sheet[title]) for title in identifier_columns(sheet)]
    parts = [stems(sheet.index, pattern) for pattern in NAME_PATTERNS]
    guesses = [names for names in (*parts, *columns) if _could_name_patients(names, data.samples)]
    for names in (data.samples["patient"], *guesses):
        distinct = names.dropna().drop_duplicates()
        yield pd.Series(distinct.index, distinct.to_numpy())


def _could_name_patients(names: pd.Series, samples: pd.DataFrame) -> bool:
    """Tell patients from hospitals, whose samples are many or differ in barcode or follow-up."""
    facts = samples[["time"]].assign(barcode=samples.index.map(barcode_patient))
    groups = facts.groupby(names)
    differ = (groups.nunique() > 1).any(axis=1)
    sizes = groups.size()
    return bool(sizes.mean() <= _MOST_SAMPLES and differ.sum() <= (sizes > 1).sum() / 2)


def _under_names_of(first: Dataset, second: Dataset, identifiers: IdentifierMap | None) -> Dataset:
    names = match_names(second.expression.columns, first.expression.columns, identifiers)
    renamed = second.expression.rename(columns=names)
    return replace(second, tables={EXPRESSION: renamed.loc[:, ~renamed.columns.duplicated()]})


def _matches(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame | None:
    if is_sparse(first) and is_sparse(second):
        return matching_mutations(first, second)
    return matching_samples(first, second) if can_compare(first, second) else None


def _with_evidence(
    matches: pd.DataFrame, first: Dataset, second: Dataset, namesakes: list[pd.DataFrame]
) -> pd.DataFrame:
    """Add the pairs that are known otherwise. A few matches without such support are doubtful."""
    by_name = pd.concat(same_patients(first, second, pairs) for pairs in namesakes)
    known = _stacked(
        [copies(first.expression, second.expression).assign(by="values"), by_name.assign(by="name")]
    )
    named = pd.concat(namesakes).set_index(COLUMNS[:2]).index
    is_supported = (
        matches["other_sample"].isin(known["other_sample"])
        | matches.set_index(COLUMNS[:2]).index.isin(named)
        | (matches["correlation"] == 1)  # The two have the very same mutations.
    )
    is_overlap = are_too_many_for_chance((~is_supported).sum(), min(len(first), len(second)))
    matches = matches.assign(by="values", is_doubtful=~(is_supported | is_overlap))
    return _stacked([matches, known.assign(is_doubtful=False)]).drop_duplicates(COLUMNS[:2])


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
