"""Read a cohort: probes become genes, samples are joined by name, and outcomes become labels."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netsvm.config.inputs import CohortSpec, ExpressionFile, SampleFile
from netsvm.data.cautions import caution
from netsvm.data.dataset import Dataset
from netsvm.data.scale import Scale
from netsvm.errors import NetsvmError, examples
from netsvm.io.expression.probes import probes_to_genes
from netsvm.io.expression.reader import read_expression
from netsvm.io.expression.sample_kernel import read_sample_kernel
from netsvm.io.names.samples import match_samples
from netsvm.io.samples import tcga
from netsvm.io.samples.column_values import as_text, column
from netsvm.io.samples.reader import join_samples, read_samples
from netsvm.io.samples.selection import filter_samples, recode_samples
from netsvm.io.samples.sheet import Sheet
from netsvm.learning.alignment import check_kernel
from netsvm.logbook import Logbook
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.study.inputs import Inputs, checksums, paths
from netsvm.study.steps.outputs import Cohort


def read_cohort(name: str, spec: CohortSpec, files: Inputs) -> Cohort:
    logbook = Logbook()
    expression, sheet = _read(spec, paths(files), logbook)
    expression, sheet = select_samples(spec, expression, sheet, logbook)
    others = _others(spec, paths(files), sheet.index, logbook)
    tables = {EXPRESSION: expression, CLINICAL: sheet, **others}
    return build_cohort(name, spec, tables, checksums(files), logbook)


def select_samples(
    spec: CohortSpec, expression: pd.DataFrame, sheet: pd.DataFrame, logbook: Logbook
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Join the two tables by sample, recode and filter them, and drop what has no values."""
    empty = expression.isna().all(axis=1)
    logbook.leave_out("sample", expression.index[empty], "no expression values")
    expression, sheet = join_samples(expression[~empty], sheet, logbook=logbook)
    sheet = recode_samples(sheet, spec.recode, logbook=logbook)
    sheet = filter_samples(sheet, spec.filter, logbook=logbook)
    if spec.outcome.time:
        sheet = tcga.without_normals(sheet, logbook)
    elif spec.outcome.column:
        tcga.warn_of_normals(sheet, column(sheet, spec.outcome.column), logbook)
    tcga.warn_of_repeats(sheet.index, column(sheet, spec.group) if spec.group else None, logbook)
    expression = expression.loc[sheet.index]
    unmeasured = expression.isna().all()
    logbook.leave_out("gene", expression.columns[unmeasured], "no value in any sample")
    return expression.loc[:, ~unmeasured], sheet


def build_cohort(
    name: str,
    spec: CohortSpec,
    tables: dict[str, pd.DataFrame],
    inputs: dict[str, str],
    logbook: Logbook,
) -> Cohort:
    """Add the outcome to tables that have the same samples. This reads no file."""
    sheet = tables[CLINICAL]
    outcome, columns = spec.outcome.declared.read(spec.outcome.given, Sheet(sheet, logbook))
    for role, key in {"patient": spec.group, "batch": spec.batch}.items():
        if key:
            columns[role] = _complete(sheet, key, _sheet_of(spec).path)
    scales = _scales(spec, tables, logbook)
    scaled = {key: scale.rows(tables[key]) for key, scale in scales.items()}
    data = replace(Dataset.build(tables | scaled, outcome, origin=name, **columns), scales=scales)
    unknown = data.samples.index.delete(data.outcome_rows)
    logbook.leave_out("sample", unknown, "the outcome is missing")
    caution(data.with_outcome(), logbook)
    provenance = {
        "inputs": inputs,
        "cohort": spec.model_dump(mode="json"),
        "features": {key: table.shape[1] for key, table in data.tables.items()},
    }
    logbooks = {f"Cohort {name}": logbook}
    return Cohort(names={"cohort": name}, data=data, provenance=provenance, logbooks=logbooks)


def _scales(
    spec: CohortSpec, tables: dict[str, pd.DataFrame], logbook: Logbook
) -> dict[str, Scale]:
    scales = {}
    for name, file in {EXPRESSION: spec.expression, **spec.matrices}.items():
        scale = scales[name] = Scale.named(file.scale, tables[name])
        if scale.unit_length:
            logbook.note(f"Each sample's {name} is scaled to length 1, and is not standardised.")
        elif file.scale is None and _is_like_mutations(tables[name].to_numpy()):
            logbook.warn(
                f"The {name} is 0 or 1, and mostly 0, as mutations are. Standardising gives rare "
                "ones too much say: set `scale: unit_length`, or `scale: standardize` to keep it."
            )
    return scales


def _is_like_mutations(values: np.ndarray) -> bool:
    ones = np.count_nonzero(values == 1)
    is_binary = ones + np.count_nonzero(values == 0) == values.size
    return bool(is_binary and 0 < ones < 0.1 * values.size)


def _sheet_of(spec: CohortSpec) -> SampleFile:
    """Without a sample sheet, the expression is a series matrix with its own characteristics."""
    file = spec.expression
    return spec.samples or SampleFile(
        path=file.path, format="series_matrix", encoding=file.encoding
    )


def _read(
    spec: CohortSpec, files: dict[str, Path], logbook: Logbook
) -> tuple[pd.DataFrame, pd.DataFrame]:
    try:
        names = list(_read_sheet(spec, files, None, Logbook()).index)
    except NetsvmError:
        names = None  # A CLS file has none, and any real fault comes up again below.
    expression = _read_matrix(spec.expression, files, logbook, sample_names=names)
    sheet = _read_sheet(spec, files, list(expression.index), logbook)
    if spec.probes:
        path = spec.probes.located(files)
        expression = probes_to_genes(expression, path, logbook=logbook, **spec.probes.options())
    return expression, sheet


def _read_sheet(
    spec: CohortSpec, files: dict[str, Path], names: list[str] | None, logbook: Logbook
) -> pd.DataFrame:
    file = _sheet_of(spec)
    outcome = spec.outcome
    columns = [outcome.column, *outcome.time_columns, outcome.event, spec.group, spec.batch]
    columns += [*spec.recode, *spec.filter, *spec.adjust_for]
    return read_samples(
        file.located(files),
        sample_names=names,
        columns_in_use=[name for name in columns if name],
        logbook=logbook,
        **file.options(),
    )


def _read_matrix(
    file: ExpressionFile, files: dict[str, Path], logbook: Logbook, **options: Any
) -> pd.DataFrame:
    options |= file.options("scale")
    for key, other in {"file_table": file.file_table, "sequenced": file.sequenced}.items():
        options[key] = other.located(files) if other else None
    return read_expression(file.located(files), logbook=logbook, **options)


def _others(
    spec: CohortSpec, files: dict[str, Path], samples: pd.Index, logbook: Logbook
) -> dict[str, pd.DataFrame]:
    tables = {}
    for name, file in spec.matrices.items():
        table = _read_matrix(file, files, logbook, sample_names=list(samples), check_scale=False)
        pairs = match_samples(list(table.index), list(samples)).pairs
        table = table.loc[list(pairs)].rename(index=pairs)
        _require_samples(table, samples, file.path)
        tables[name] = table.loc[samples]
    for name, kernel in spec.kernels.items():
        table = read_sample_kernel(files[kernel.path])
        check_kernel(table.to_numpy(), kernel.path)
        _require_samples(table, samples, kernel.path)
        tables[name] = ((table + table.T) / 2).loc[samples, samples]
    return tables


def _require_samples(table: pd.DataFrame, samples: pd.Index, source: str) -> None:
    absent = samples.difference(table.index)
    if len(absent):
        raise NetsvmError(
            f"{source} lacks the samples {examples(absent)}. Add them, or leave them out of the "
            "cohort with a filter. If they were sequenced and had no mutation, set `sequenced`."
        )


def _complete(sheet: pd.DataFrame, name: str, path: str) -> pd.Series:
    values = as_text(column(sheet, name))
    if values.isna().any():
        raise NetsvmError(
            f"{path}: the column {name} is empty for {examples(values.index[values.isna()])}. "
            "Folds rest on it, so every sample needs a value."
        )
    return values
