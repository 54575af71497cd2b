"""Make a cohort: probes become genes, samples are joined by name, and outcomes become labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from netsvm.config.inputs import CohortSpec, ExpressionFile
from netsvm.data.cautions import caution
from netsvm.data.dataset import Dataset
from netsvm.data.missing_codes import refuse_codes
from netsvm.data.scale import Scale
from netsvm.data.shared_patients import is_sparse
from netsvm.errors import NetsvmError, about, examples
from netsvm.io.expression.probes import probes_to_genes
from netsvm.io.expression.reader import Values, tidy_expression
from netsvm.io.expression.scales import why_not_logarithms
from netsvm.io.samples import tcga
from netsvm.io.samples.beside_genes import clinical_columns, is_one_table, outcome_copies
from netsvm.io.samples.column_values import column
from netsvm.io.samples.reader import join_samples
from netsvm.io.samples.selection import filter_samples, recode_samples, without_codes
from netsvm.io.samples.sheet import Sheet
from netsvm.io.text.limits import refuse_huge
from netsvm.learning.alignment import check_kernel
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.study.inputs import Inputs, checksums, paths
from netsvm.study.steps.cohort_files import RawCohort, read_files
from netsvm.study.steps.outputs import Cohort
from netsvm.study.steps.patients import batches, with_patients

MOST_FAULTY = 0.2
"""Up to this share of a test cohort may have codes such as -999, and is left out of its figures."""


def read_cohort(name: str, spec: CohortSpec, covariates: list[str], files: Inputs) -> Cohort:
    """`covariates` are further columns that are no genes, should the expression have them."""
    logbook = Logbook()
    raw = read_files(spec, [*spec.columns, *covariates], paths(files), logbook)
    return build_cohort(name, spec, covariates, raw, checksums(files), logbook)


def build_cohort(
    name: str,
    spec: CohortSpec,
    covariates: list[str],
    raw: RawCohort,
    inputs: dict[str, str],
    logbook: Logbook,
) -> Cohort:
    """Give the cohort with all its samples. Those that its filter drops have no outcome."""
    raw = _genes_apart(raw, [*spec.columns, *covariates], logbook)
    files = {EXPRESSION: spec.expression, **spec.matrices}
    tables = {
        key: _tidy(key, spec, file, raw.matrices[key], logbook) for key, file in files.items()
    }
    if spec.probes and raw.probes:
        options = spec.probes.options()
        tables[EXPRESSION] = probes_to_genes(
            tables[EXPRESSION], raw.probes, logbook=logbook, **options
        )
    sheet_path = (spec.samples or spec.expression).path
    with about(sheet_path):
        tables[EXPRESSION], sheet, kept = _select(spec, tables[EXPRESSION], raw.sheet, logbook)
    samples = tables[EXPRESSION].index
    scales = {}
    for key, file in files.items():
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
    provenance = {
        "inputs": inputs,
        "cohort": spec.model_dump(mode="json"),
        "features": {key: table.shape[1] for key, table in tables.items()},
    }
    return Cohort(
        names={"cohort": name},
        data=replace(data, scales=scales),
        provenance=provenance,
        tables={"replicates": pairs},
        logbooks={f"Cohort {name}": logbook},
    )


def _genes_apart(raw: RawCohort, named: list[str], logbook: Logbook) -> RawCohort:
    """Take the clinical columns out of the matrices and, of one table for both, the genes out."""
    matrices = {}
    sheet = raw.sheet
    for key, (frame, counting) in raw.matrices.items():
        clinical = clinical_columns(frame, raw.sheet, named)
        logbook.leave_out("gene", clinical, "a clinical column, and no gene")
        matrices[key] = Values(frame.drop(columns=clinical) if clinical else frame, counting)
        if is_one_table(frame, raw.sheet):
            sheet = sheet.drop(columns=matrices[key].frame.columns, errors="ignore")
    return raw._replace(matrices=matrices, sheet=sheet)


def _tidy(
    key: str, spec: CohortSpec, file: ExpressionFile, values: Values, logbook: Logbook
) -> pd.DataFrame:
    frame, path = values.frame, Path(file.path)
    if not values.counting:
        frame = without_codes(frame, spec.missing_values or [], path.name, logbook)
        if spec.missing_values != []:
            is_checked_later = spec.role == "test" and file.transform in (None, "none")
            refuse_codes(frame, file.path, MOST_FAULTY * is_checked_later)
    frame = tidy_expression(frame, path, logbook, file.transform or "none")
    is_unstated = key == EXPRESSION and file.transform is None and not values.counting
    if is_unstated and (reason := why_not_logarithms(frame, path)):
        raise NetsvmError(reason)
    return frame


def _select(
    spec: CohortSpec, expression: pd.DataFrame, sheet: pd.DataFrame, logbook: Logbook
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Index]:
    """Join the two tables by sample, recode them, and name the samples that the filter keeps."""
    empty = expression.isna().all(axis=1)
    logbook.leave_out("sample", expression.index[empty], "no expression values")
    expression, sheet = join_samples(expression[~empty], sheet, logbook=logbook)
    sheet = without_codes(sheet, spec.missing_values or [], "the sample table", logbook)
    sheet = recode_samples(sheet, spec.recode, logbook=logbook)
    kept = filter_samples(sheet, spec.filter, logbook=logbook)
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
    columns = Sheet(sheet, logbook, refuses_codes=spec.missing_values != [])
    outcome, values = spec.outcome.declared.read(spec.outcome.given, columns)
    if not is_sparse(tables[EXPRESSION]):  # A mutation can match two classes exactly.
        copies = outcome_copies(tables[EXPRESSION], pd.DataFrame(values, kept))
        logbook.leave_out("gene", copies, "a copy of the outcome, and no gene")
        tables = tables | {EXPRESSION: tables[EXPRESSION].drop(columns=copies)}
    own = {EXPRESSION: tables[EXPRESSION].loc[kept], CLINICAL: sheet}
    data = Dataset.build(own, outcome, origin=name, batch=batches(spec, sheet, logbook), **values)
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
