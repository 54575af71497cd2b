"""Tell each sample's patient and batch, and which samples must share a fold.

Only the config and the file's format say who is one patient. Samples that merely look alike share
a fold, which is right either way, and are asked about where they would make a test too sure.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from netsvm.config.inputs import CohortSpec, LookAlikes, NamePattern
from netsvm.data.cautions import batch_goes_with_outcome, has_telling_batches
from netsvm.data.dataset import Dataset
from netsvm.data.groups import NAME_PATTERNS, Evidence, Groups, are_many_and_small, joined, stems
from netsvm.data.shared_patients import COLUMNS, FEWEST_GROUPS, can_compare, replicates
from netsvm.errors import NetsvmError, examples
from netsvm.io.names.samples import barcode_patient
from netsvm.io.samples.beside_genes import among, text_columns
from netsvm.io.samples.column_values import as_text, column
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL
from netsvm.questions import Answer, Question

_TECHNICAL = re.compile(r"batch|(?<![a-z])(plate|chip|slide|lane|run)(id|no)?(?![a-z])", re.I)
_LARGEST_DESIGN_EFFECT = 1.2
_FEWEST_GENES = 10
_FEWEST_SMALL_BATCHES, _SMALL_BATCH = 15, 15


class _Grouping(NamedTuple):
    """A value for each sample, what they are in words, and how a config names them."""

    values: pd.Series
    what: str
    setting: Any


def with_patients(
    spec: CohortSpec, data: Dataset, logbook: Logbook
) -> tuple[Dataset, pd.DataFrame]:
    """Give the cohort with its groups, and the pairs of samples that look like one tumour."""
    sheet = data.tables[CLINICAL]
    pairs = pd.DataFrame(columns=COLUMNS)
    if spec.group is not False and can_compare(data.expression, data.expression, _FEWEST_GENES):
        pairs = replicates(data.expression)
    first_of = dict(zip(pairs["other_sample"], pairs["sample"], strict=True))
    twins = sheet.index.to_series().map(lambda name: first_of.get(name, name))
    patient = _patients(spec, sheet, twins, logbook)
    batch = _stated(spec.batch, sheet) if spec.batch else ""
    samples = data.samples.assign(patient=patient, fold_group=patient, batch=batch)
    data = replace(data, samples=samples)
    labelled = data.labelled()
    if not len(labelled) or data.outcome.what_is_missing(labelled.samples):
        return data, pairs
    look_alikes = [_Grouping(twins, "nearly the same expression", {"by": "expression"})]
    if spec.group is None:
        evidence = Evidence(labelled).one_of_each(patient)
        look_alikes = _look_alikes(spec, data, evidence, look_alikes[0], logbook)
    for grouping in look_alikes:
        samples["fold_group"] = _in_one_fold(data, grouping, logbook)
    if spec.batch is None:
        _ask_about_batches(spec, data, logbook)
    elif _has_small_batches(data):
        # Parted among the folds, a small batch would leave few pairs of patients to compare.
        samples["fold_group"] = _joined_folds(data, samples["batch"])
    return data, pairs


def _patients(
    spec: CohortSpec, sheet: pd.DataFrame, twins: pd.Series, logbook: Logbook
) -> pd.Series:
    names = sheet.index.to_series()
    if spec.group is False:
        return names
    if spec.group:
        return twins if isinstance(spec.group, LookAlikes) else _stated(spec.group, sheet)
    facts = {"their TCGA barcodes": _barcodes(sheet)}
    if sheet.index.name == "SAMPLE_ID" and "PATIENT_ID" in sheet:
        facts["cBioPortal's PATIENT_ID"] = sheet["PATIENT_ID"]
    for source, values in facts.items():
        if (several := values.notna() & values.duplicated(keep=False)).any():
            logbook.note(f"By {source}, some samples are from one patient.", names.index[several])
    return joined(names, facts.values())


def _barcodes(sheet: pd.DataFrame) -> pd.Series:
    """Give the patients of the samples' own barcodes, or else of the first column of barcodes."""
    texts = [sheet.index.to_series(), *(sheet[key] for key in text_columns(sheet))]
    patients = (values.map(str).map(barcode_patient) for values in texts)
    return next(
        (own for own in patients if own.notna().mean() > 0.5), texts[0].map(barcode_patient)
    )


def _stated(source: str | NamePattern, sheet: pd.DataFrame) -> pd.Series:
    if isinstance(source, NamePattern):
        if not any(re.search(source.pattern, name) for name in sheet.index):
            raise NetsvmError(
                f"the pattern {source.pattern!r} matches no name, such as {sheet.index[0]!r}."
            )
        return stems(sheet.index, source.pattern)
    values = as_text(column(sheet, source))
    if values.isna().any():
        raise NetsvmError(
            f"the column {source} is empty for {examples(values.index[values.isna()])}. "
            "Folds rest on it, so every sample needs a value."
        )
    return values


def _unused_columns(spec: CohortSpec, sheet: pd.DataFrame) -> list[pd.Series]:
    """Give the columns that are neither the outcome nor the batch, the finest first."""
    named = [*spec.outcome.columns, spec.group, spec.batch]
    used = among(sheet.columns, [name for name in named if isinstance(name, str)])
    return sorted((sheet[key] for key in sheet if key not in used), key=lambda own: -own.nunique())


def _candidates(spec: CohortSpec, sheet: pd.DataFrame) -> Iterator[_Grouping]:
    columns = _unused_columns(spec, sheet)
    found = [_Grouping(own, f"the same {own.name!r}", own.name) for own in columns]
    # The parts of a TCGA barcode have known meanings: its stem is a hospital, and no patient.
    for pattern in [] if any(map(barcode_patient, sheet.index)) else NAME_PATTERNS:
        values = stems(sheet.index, pattern)
        found.append(_Grouping(values, "the same stem in their names", {"pattern": pattern}))
    found.sort(key=lambda grouping: -grouping.values.nunique())
    return (grouping for grouping in found if are_many_and_small(grouping.values))


def _look_alikes(
    spec: CohortSpec, data: Dataset, evidence: Evidence, twins: _Grouping, logbook: Logbook
) -> list[_Grouping]:
    """Give the groupings that could be patients, and ask about the first that matters to a test."""
    found, questions = [], []
    for grouping in [*_candidates(spec, data.tables[CLINICAL]), twins]:
        groups = evidence.of(grouping.values)
        if grouping is twins or _could_be_patients(grouping.values[evidence.samples], groups):
            found.append(grouping)
            evidence = evidence.one_of_each(grouping.values)
            is_batch = spec.batch and _are_same_groups(grouping.values, data.samples["batch"])
            if groups.design_effect > _LARGEST_DESIGN_EFFECT and not is_batch:
                questions.append(_group_question(spec, grouping, groups))
    logbook.questions += questions[:1]
    return found


def _could_be_patients(values: pd.Series, groups: Groups) -> bool:
    count = values.nunique()
    if groups.agreement > 0.99:
        # A few repeats in a column of names are too few to be tested for their likeness.
        is_name = values.dtype.kind == "O" and count >= 0.8 * len(values)
        return is_name or (groups.likeness > 0 and count >= FEWEST_GROUPS)
    # Samples from before and after a treatment are one patient's, and differ in their outcome.
    return groups.likeness > 0 and count >= 10 and (groups.agreement > 0 or groups.size <= 4)


def _are_same_groups(first: pd.Series, second: pd.Series) -> bool:
    return first.nunique() == second.nunique() == len(set(zip(first, second, strict=True)))


def _group_question(spec: CohortSpec, grouping: _Grouping, groups: Groups) -> Question:
    values = grouping.values
    members = values.index[values == values.value_counts().index[0]]
    text = (
        f"Are samples with {grouping.what} from one patient? They form {groups.repeated:,} groups, "
        f"such as {examples(members, 3)}. The samples of a group are alike in their expression "
        "and their outcome, so intervals and tests that count them all would be too sure."
    )
    answers = [Answer("group", grouping.setting, "yes, each group is one patient")]
    if not spec.batch and grouping.setting != {"by": "expression"} and groups.agreement < 0.99:
        answers.append(Answer("batch", grouping.setting, "no, each group was processed together"))
    return Question(text, [*answers, Answer("group", False, "no, all samples are independent")])


def _has_small_batches(data: Dataset) -> bool:
    sizes = data.labelled().samples["batch"].value_counts()
    are_small = len(sizes) >= _FEWEST_SMALL_BATCHES and sizes.median() <= _SMALL_BATCH
    return are_small and has_telling_batches(data)


def _joined_folds(data: Dataset, values: pd.Series) -> pd.Series:
    """Join the groups of the folds, unless that takes most of a class, as normal tissues would."""
    before = data.samples["fold_group"]
    after = joined(before, [values])
    too_large = after.groupby(after).transform("size") > len(after) / 4
    if data.classes:
        label = data.samples["label"]
        share = after.groupby([after, label]).transform("size") / label.map(label.value_counts())
        too_large |= after.isin(after[share > 0.5])
    return after.mask(too_large, before)


def _in_one_fold(data: Dataset, grouping: _Grouping, logbook: Logbook) -> pd.Series:
    before, after = data.samples["fold_group"], _joined_folds(data, grouping.values)
    if (moved := after.isin(after[after != before])).any():
        logbook.note(
            f"Samples with {grouping.what} may be from one patient, so they share a fold. Each "
            "still counts on its own.",
            after.index[moved],
        )
    return after


def _ask_about_batches(spec: CohortSpec, data: Dataset, logbook: Logbook) -> None:
    """Ask by the title, since two plates look in the data just as two subtypes do."""
    suspects = []
    for values in _unused_columns(spec, data.tables[CLINICAL]):
        if _TECHNICAL.search(str(values.name)) and values.nunique() <= len(values) / 4:
            samples = data.samples.assign(batch=as_text(values).fillna(""))
            if batch_goes_with_outcome(Dataset({}, samples, data.outcome)):
                suspects.append(str(values.name))
    if suspects and not any(a.key == "batch" for q in logbook.questions for a in q.answers):
        text = (
            f"Does {' or '.join(map(repr, suspects))} name a technical batch? The "
            "outcome differs between its groups, so a model could score well by recognising them."
        )
        answers = [Answer("batch", title, "yes; judge models within it") for title in suspects]
        logbook.ask(Question(text, [*answers, Answer("batch", False, "no, it is biology")]))
