"""Read a cohort's files, each into a table."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from netsvm.config.inputs import CohortSpec, ExpressionFile, SampleFile
from netsvm.errors import NetsvmError
from netsvm.io.expression.reader import Values, read_values
from netsvm.io.expression.request import ExpressionRequest
from netsvm.io.names.samples import match_samples
from netsvm.io.samples.beside_genes import text_columns
from netsvm.io.samples.reader import read_samples
from netsvm.io.text.files import InputFile, existing
from netsvm.io.text.matrices import read_square
from netsvm.io.text.tables import open_table
from netsvm.logbook import Logbook
from netsvm.names import EXPRESSION

Paths = dict[str, Path]


class RawCohort(NamedTuple):
    """A cohort's tables as they were given, and the file that maps its probes to genes."""

    matrices: dict[str, Values]
    sheet: pd.DataFrame
    kernels: dict[str, pd.DataFrame]
    probes: Path | None = None


def read_files(spec: CohortSpec, named: list[str], files: Paths, logbook: Logbook) -> RawCohort:
    """The expression and the sample table each help to read the other, by their samples' names."""
    try:
        draft = _read_sheet(spec, files, None, Logbook())
    except NetsvmError:
        draft = pd.DataFrame()  # A CLS file has no names, and any real fault comes up again below.
    is_one_file = spec.samples is not None and spec.samples.path == spec.expression.path
    not_values = text_columns(draft, named) if is_one_file else []
    expression = _read_matrix(
        spec.expression, files, logbook, sample_names=list(draft.index), not_values=not_values
    )
    samples = list(expression.frame.index)
    sheet = _read_sheet(spec, files, samples, logbook)
    matrices = {EXPRESSION: expression}
    for name, file in spec.matrices.items():
        frame, counting = _read_matrix(file, files, logbook, sample_names=samples)
        pairs = match_samples(list(frame.index), samples).pairs
        matrices[name] = Values(frame.loc[list(pairs)].rename(index=pairs), counting)
    kernels = {
        name: read_square(open_table(InputFile(existing(files[file.path]), logbook)), "samples")
        for name, file in spec.kernels.items()
    }
    return RawCohort(matrices, sheet, kernels, spec.probes.located(files) if spec.probes else None)


def _read_sheet(
    spec: CohortSpec, files: Paths, names: list[str] | None, logbook: Logbook
) -> pd.DataFrame:
    """Without a sample table, the expression is a series matrix with its own characteristics."""
    file = spec.samples or SampleFile(
        path=spec.expression.path, format="series_matrix", encoding=spec.expression.encoding
    )
    return read_samples(
        file.located(files),
        sample_names=names,
        columns_in_use=spec.columns,
        logbook=logbook,
        join=file.join.located(files) if file.join else None,
        prefer=spec.filter,
        **file.options("join"),
    )


def _read_matrix(file: ExpressionFile, files: Paths, logbook: Logbook, **options: Any) -> Values:
    options |= file.options("scale", "transform")
    for key, other in {"file_table": file.file_table, "sequenced": file.sequenced}.items():
        options[key] = other.located(files) if other else None
    return read_values(ExpressionRequest(file.located(files), logbook, **options))
