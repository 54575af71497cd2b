"""Make a cohort: probes become genes, samples are joined by name, and outcomes become labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from netsvm.config.inputs import CohortSpec
from netsvm.data.cautions import caution
from netsvm.data.dataset import Dataset
from netsvm.data.missing_codes import code_question, suspect_codes, zeros_stand_apart
from netsvm.data.patient_marks import mark_of
from netsvm.data.same_names import identifier_columns
from netsvm.data.scale import Scale
from netsvm.errors import NetsvmError, about, examples
from netsvm.io.expression.probes import probes_to_genes
from netsvm.io.expression.reader import Values, tidy_expression
from netsvm.io.expression.scales import scale_question
from netsvm.io.names.samples import match_samples
from netsvm.io.samples import tcga
from netsvm.io.samples.beside_genes import among
from netsvm.io.samples.column_values import as_text, column
from netsvm.io.samples.reader import join_samples
from netsvm.io.samples.selection import filter_samples, recode_samples, without_codes
from netsvm.io.samples.sheet import Sheet
from netsvm.io.text.limits import refuse_huge
from netsvm.learning.alignment import check_kernel
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.questions import Answer, Question, UnansweredError
from netsvm.study.inputs import Inputs, checksums, paths
from netsvm.study.steps.cohort_files import RawCohort, key_of, read_files
from netsvm.study.steps.cohort_genes import ask_about_copies, genes_apart
from netsvm.study.steps.outputs import Cohort
from netsvm.study.steps.patients import with_patients


def read_cohort(
    name: str, spec: CohortSpec, covariates: list[str], files: Inputs, columns: list[str]
) -> Cohort:
    """`covariates` are further columns that are no genes, should the expression have them.

    The result is saved, so it keeps only the `columns` of the sample table that the study uses,
    and those by which another cohort may know a patient.
    """
    read = partial(read_files, spec, [*spec.columns, *covariates], paths(files))
    cohort = build_cohort(name, spec, covariates, read, checksums(files))
    sheet = cohort.data.tables[CLINICAL]
    kept = [*among(sheet.columns, columns), *identifier_columns(sheet)]
    # The titles stay, for the message on a misspelt covariate.
    cohort.data.tables[CLINICAL] = sheet.loc[:, sheet.columns.isin(kept)].reindex_like(sheet)
    return cohort


def build_cohort(
    name: str,
    spec: CohortSpec,
    covariates: list[str],
    read: Callable[[Logbook], RawCohort],
    inputs: dict[str, str],
) -> Cohort:
    """Give the cohort with all its samples. Those that its filter drops have no outcome.

    Its logbook has any open questions. If one of them stops the reading, the cohort is empty.
    """
    logbook = Logbook()
    try:
        raw = genes_apart(spec, read(logbook), [*spec.columns, *covariates], logbook)
        data, pairs = _dataset(name, spec, raw, logbook)
    except NetsvmError as error:
        logbook.questions += error.questions if isinstance(error, UnansweredError) else []
        if not logbook.questions:
            raise
        nothing = {EXPRESSION: pd.DataFrame(), CLINICAL: pd.DataFrame()}
        data, pairs = Dataset.build(nothing, spec.outcome.declared), pd.DataFrame()
    provenance = {
        "inputs": inputs,
        # Model files carry this record, and they must name no sample.
        "cohort": spec.model_dump(mode="json", exclude={"shared_patients"}),
        "features": {key: table.shape[1] for key, table in data.tables.items()},
    }
    return Cohort(
        names={"cohort": name},
        data=data,
        provenance=provenance,
        mark=mark_of(data.expression.iloc[data.outcome_rows]),
        tables={"replicates": pairs},
        logbooks={f"Cohort {name}": logbook},
    )


def _dataset(
    name: str, spec: CohortSpec, raw: RawCohort, logbook: Logbook
) -> tuple[Dataset, pd.DataFrame]:
    tables = {}
    for key, values in raw.matrices.items():
        with logbook.asking_about(key_of(key)):
            tables[key] = _tidy(key, spec, values, logbook)
    if spec.probes and raw.probes:
        with logbook.asking_about("probes"):
            tables[EXPRESSION] = probes_to_genes(
                tables[EXPRESSION], raw.probes, logbook=logbook, **spec.probes.options()
            )
    sheet_path = (spec.samples or spec.expression).path
    with about(sheet_path):
        tables[EXPRESSION], sheet, kept = _select(spec, tables[EXPRESSION], raw.sheet, logbook)
    samples = tables[EXPRESSION].index
    scales = {}
    for key, file in spec.files.items():
        _require_samples(tables[key], kept, file.path)
        scales[key] = Scale.of(file.scale, tables[key], raw.matrices[key].counting)
        tables[key] = scales[key].rows(tables[key].reindex(samples))
        if done := scales[key].scaling.done_to_rows:
            logbook.note(f"Each sample's values in the {key} are {done}.")
    for key, kernel in raw.kernels.items():
        tables[key] = _kernel(kernel, kept, spec.kernels[key].path).reindex(samples)
    tables[CLINICAL] = sheet
    with about(sheet_path):
        data, pairs = _with_outcome(name, spec, tables, kept, logbook)
    for key in [] if spec.not_genes is not None else spec.files:
        if not raw.matrices[key].counting:
            outcome = data.kept().samples[["label", "time", "event"]]
            ask_about_copies(tables[key], outcome, spec.files[key].path, logbook)
    return replace(data, scales=scales), pairs


def _tidy(key: str, spec: CohortSpec, values: Values, logbook: Logbook) -> pd.DataFrame:
    """Transform a matrix. After a question, it goes on as if the first answer had been given."""
    file = spec.files[key]
    frame, path, transform = values.frame, Path(file.path), file.transform or "none"
    if values.counting:
        return tidy_expression(frame, path, logbook, transform)
    listed = spec.missing_values if file.missing_values is None else file.missing_values
    codes = [*(spec.missing_values or []), *(file.missing_values or [])]
    frame = without_codes(frame, codes, path.name, logbook)
    suspects = suspect_codes(frame.to_numpy(), listed)
    measured = without_codes(frame, list(suspects), path.name, Logbook())
    if key == EXPRESSION and not file.transform and (question := scale_question(measured, path)):
        logbook.ask(question)
        transform = question.answers[0].value
    tidy = tidy_expression(measured, path, logbook, transform)
    may_lack_zeros = file.missing_values is None and listed != [] and transform != "log_cpm"
    if may_lack_zeros and measured.min(axis=None) == 0 and zeros_stand_apart(tidy.to_numpy()):
        suspects.append(0)
    if suspects:
        logbook.ask(code_question(frame, suspects, path.name, file.missing_values))
    return tidy


def _select(
    spec: CohortSpec, expression: pd.DataFrame, sheet: pd.DataFrame, logbook: Logbook
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Index]:
    """Join the two tables by sample, recode them, and name the samples that the filter keeps."""
    empty = expression.isna().all(axis=1)
    logbook.leave_out("sample", expression.index[empty], "no expression values")
    described = match_samples(list(expression.index[empty]), list(sheet.index)).pairs
    if described and not spec.drop_empty_samples:
        text = (
            f"May the samples that have no value at all be left out ({examples(described)})? If "
            "they were measured, the file is damaged and needs to be exported again."
        )
        logbook.ask(Question(text, [Answer("drop_empty_samples", True, "yes")]))
    expression, sheet = join_samples(expression[~empty], sheet, logbook=logbook)
    sheet = without_codes(sheet, spec.missing_values or [], "the sample table", logbook)
    sheet = recode_samples(sheet, spec.recode, logbook=logbook)
    kept = filter_samples(sheet, spec.filter, logbook=logbook)
    for name in spec.categorical:
        sheet[column(sheet, name).name] = as_text(column(sheet, name))
    if spec.outcome.column:
        kept = tcga.without_mislabelled_normals(kept, column(kept, spec.outcome.column), logbook)
    else:
        kept = tcga.without_normals(kept, logbook)
    sheet = sheet[sheet.index.isin(kept.index) | ~tcga.is_normal(sheet)]
    unmeasured = expression.loc[kept.index].isna().all()
    logbook.leave_out("gene", expression.columns[unmeasured], "no value in any sample")
    expression = expression.loc[expression.index.isin(sheet.index), ~unmeasured]
    return expression, sheet, expression.index[expression.index.isin(kept.index)]


def _with_outcome(
    name: str, spec: CohortSpec, tables: dict[str, pd.DataFrame], kept: pd.Index, logbook: Logbook
) -> tuple[Dataset, pd.DataFrame]:
    sheet = tables[CLINICAL].loc[kept].rename_axis(tables[CLINICAL].index.name)
    columns = Sheet(sheet, logbook, spec.missing_values, spec.outcome.negative)
    outcome, values = spec.outcome.declared.read(spec.outcome.given, columns)
    own = {EXPRESSION: tables[EXPRESSION].loc[kept], CLINICAL: sheet}
    data = Dataset.build(own, outcome, origin=name, **values)
    data, pairs = with_patients(spec, data, logbook)
    logbook.leave_out("sample", kept.delete(data.outcome_rows), "the outcome is missing")
    caution(data.with_outcome(), logbook)
    everyone = Dataset.build(tables, outcome, origin=name, kept=False)
    samples = pd.concat([data.samples, everyone.samples.drop(kept)]).loc[everyone.samples.index]
    return replace(everyone, samples=samples), pairs


def _kernel(table: pd.DataFrame, samples: pd.Index, source: str) -> pd.DataFrame:
    _require_samples(table, samples, source)
    _require_samples(table.T, samples, source)
    table = table.loc[samples, samples]
    if not np.isfinite(table.to_numpy()).all():
        raise NetsvmError(f"{source} needs a number for every pair of samples, in both triangles.")
    refuse_huge(table, source)
    check_kernel(table.to_numpy(), source)
    return (table + table.T) / 2


def _require_samples(table: pd.DataFrame, samples: pd.Index, source: str) -> None:
    if table.index.has_duplicates:
        raise NetsvmError(f"{source} has duplicate sample names.")
    absent = samples.difference(table.index)
    if len(absent):
        raise NetsvmError(
            f"{source} lacks the samples {examples(absent)}. Add them, or leave them out of the "
            "cohort with a filter. If they were sequenced and had no mutation, set `sequenced`."
        )
