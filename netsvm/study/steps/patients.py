"""Tell each sample's patient and batch, from the config or else from the cohort itself."""

import re
from dataclasses import replace

import pandas as pd

from netsvm.config.inputs import CohortSpec
from netsvm.data.dataset import Dataset
from netsvm.data.same_patient import joined, patient_columns
from netsvm.data.shared_patients import COLUMNS, can_compare, replicates
from netsvm.errors import NetsvmError, examples
from netsvm.io.names.samples import barcode_patient
from netsvm.io.samples.column_values import as_text, column
from netsvm.io.text.tables import name_key
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL

_BATCH = re.compile(r"(seq|sequencing|rna|array|lab|processing)?batch(id|no|nr|number)?")


def with_patients(
    spec: CohortSpec, data: Dataset, logbook: Logbook
) -> tuple[Dataset, pd.DataFrame]:
    """Give the cohort with its patients, and the pairs of samples that look like one tumour."""
    sheet = data.tables[CLINICAL]
    searchable = spec.group is not False and can_compare(data.expression, data.expression)
    pairs = replicates(data.expression) if searchable else pd.DataFrame(columns=COLUMNS)
    if spec.group is False:
        return data, pairs
    patient = _complete(sheet, spec.group) if spec.group else data.samples["patient"]
    names = sheet.index.to_series()
    first_of = dict(zip(pairs["other_sample"], pairs["sample"], strict=True))
    clues = [names.map(barcode_patient).rename("their barcodes")]
    if not spec.group:
        used = set(map(name_key, spec.columns))
        clues += patient_columns(data, sheet[[key for key in sheet if name_key(key) not in used]])
    clues.append(names.map(lambda name: first_of.get(name, name)).rename("their expression"))
    for clue in clues:
        fewer = joined(patient, [clue])
        if fewer.nunique() < patient.nunique():
            logbook.note(
                f"By {clue.name}, some samples are from one patient. They share a fold, and count "
                "once in other figures. `group: false` says that they are independent.",
                names[fewer.isin(fewer[fewer != patient])],
            )
        patient = fewer
    return replace(data, samples=data.samples.assign(patient=patient)), pairs


def batches(spec: CohortSpec, sheet: pd.DataFrame, logbook: Logbook) -> pd.Series | str:
    """Give the column that the config names, or else one that is called batch."""
    if spec.batch:
        return _complete(sheet, spec.batch)
    outcome = set(map(name_key, spec.outcome.columns))
    found = [
        title for title in sheet if _BATCH.fullmatch(key := name_key(title)) and key not in outcome
    ]
    if spec.batch is False or not found:
        return ""
    logbook.note(f"The column {found[0]!r} is taken for the batch. `batch: false` says it is none.")
    return as_text(sheet[found[0]]).fillna("unknown")


def _complete(sheet: pd.DataFrame, name: str) -> pd.Series:
    values = as_text(column(sheet, name))
    if values.isna().any():
        raise NetsvmError(
            f"the column {name} is empty for {examples(values.index[values.isna()])}. "
            "Folds rest on it, so every sample needs a value."
        )
    return values
