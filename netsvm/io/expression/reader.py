"""Reading an expression matrix as samples × genes, whatever its format and layout."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from netsvm.account import Account
from netsvm.errors import NetsvmError, examples
from netsvm.io.expression.formats import FORMATS, detect_format
from netsvm.io.expression.scales import TRANSFORMS, warn_if_linear
from netsvm.io.names.samples import match_samples
from netsvm.io.text.files import accounting, choose, existing, extension
from netsvm.io.text.limits import check_limit
from netsvm.io.text.matrices import Axis, Matrix, combine_columns, labels
from netsvm.io.text.tables import WORKBOOKS, name_key

__all__ = ["FORMATS", "read_expression"]

_AXES: dict[str, Axis] = {"rows": "rows", "columns": "columns"}
_SAMPLE_CORNER = re.compile(r"sample|patient|subject|case|barcode|specimen|tumou?r|donor")
_GENE_CORNER = re.compile(r"gene|probe|symbol|entrez|ensembl|hugo|idref|feature|spot|transcript")
_SAMPLE_NAME = re.compile(r"(TCGA|TARGET|GTEX)[-.]|(GSM|[SED]RR)\d+$|.*\.(bam|CEL)")
_GENE_NAME = re.compile(r"ENS[A-Z]*[GT]\d{11}|ILMN_\d|.*_at$|(ACTB|GAPDH|TP53|ESR1|ERBB2|EGFR)$")
_READ_SUMMARY = re.compile(
    r"__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)|"
    r"N_(unmapped|multimapping|noFeature|ambiguous)|(Grand )?Total|TOTAL|Sum"
)


def read_expression(
    path: str | Path,
    *,
    format: str | None = None,
    genes_in: str | None = None,
    transform: str = "none",
    sheet: str | int | None = None,
    sample_names: Sequence[str] | None = None,
    check_scale: bool = True,
    account: Account | None = None,
) -> pd.DataFrame:
    """Read an expression matrix.

    Parameters
    ----------
    path : str or Path
        A local file. Text may be compressed with gzip, bzip2, xz or zip.
    format : str, optional
        ``text``, ``xlsx``, ``parquet``, ``h5ad``, ``gct``, ``series_matrix``, ``cbioportal``,
        ``xena`` or ``featurecounts``. By default the file's suffix and first lines tell.
    genes_in : {"rows", "columns"}, optional
        By default it is settled by the format, else `sample_names`, else well-known kinds of
        name, else the corner cell. Failing all of them, genes are in rows.
    transform : {"none", "log2", "log_cpm"}
        ``log2`` is log2(x + 1), and ``log_cpm`` is log2(10⁶ x / the sample's total + 1).
    sheet : str or int, optional
        A workbook's sheet, by name or counted from 1. The default is the first.
    sample_names : sequence of str, optional
        Names that the samples are expected to have, used only to tell rows from columns.
    check_scale : bool
        Whether to warn when untransformed values look like counts or linear intensities.
    account : Account, optional
        Receives notes, warnings and the names left out. Without one, warnings are Python's.

    Returns
    -------
    DataFrame of shape (n_samples, n_genes)
        float64 with string labels, and NaN where a value is missing. A gene that the file
        repeats is averaged, after the transform.

    Raises
    ------
    NetsvmError
        If the file is damaged or ambiguous, names a sample twice or has an infinite value.
    """
    file, scale = existing(path), choose("transform", transform, TRANSFORMS)
    axis = None if genes_in is None else choose("genes_in", genes_in, _AXES)
    reader = choose("format", format or detect_format(file), FORMATS)
    if sheet is not None and format != "xlsx" and extension(file) not in WORKBOOKS:
        raise NetsvmError(f"`sheet` is set, but {file} is not an .xlsx workbook. Remove `sheet`.")
    with accounting(account) as account:
        matrix = reader.read(file, sheet, account)
        axis = axis or matrix.genes_in or _find_genes(matrix, sample_names, file, account)
        frame = _oriented(matrix, axis)
        _check_samples(frame, file)
        _check_values(frame, file)
        frame = _without_read_summaries(frame, account)
        if transform == "none" and check_scale:
            warn_if_linear(frame, file, account)
        frame = pd.DataFrame(scale(frame, file, account), frame.index, frame.columns, copy=False)
        frame = _one_column_per_gene(frame, file, account)
        _note_missing(frame, file, account)
    frame.attrs["source"] = str(file)
    return frame


def _find_genes(
    matrix: Matrix, sample_names: Sequence[str] | None, path: Path, account: Account
) -> Axis:
    axis, reason = _evidence(matrix, [] if sample_names is None else list(map(str, sample_names)))
    if axis is None:
        account.note(
            f"Nothing in {path.name} tells genes from samples, so its {len(matrix.rows):,} rows "
            "were taken as genes. If they are samples, set `genes_in: columns`."
        )
    else:
        account.note(f"{path.name} has genes in {axis}, to judge by {reason}.")
    return axis or "rows"


def _evidence(matrix: Matrix, sample_names: list[str]) -> tuple[Axis | None, str]:
    sides = matrix.rows, matrix.columns
    if sample_names:
        down, across = (_share_matched(side, sample_names) for side in sides)
        if down != across:
            return "columns" if down > across else "rows", "the sample names"
    # Names come before the corner, because Xena writes 'sample' above its column of genes.
    down, across = (
        any(map(_SAMPLE_NAME.match, side)) - any(map(_GENE_NAME.match, side)) for side in sides
    )
    if down != across:
        return "columns" if down > across else "rows", "the kinds of name"
    corner = name_key(matrix.corner)
    samples, genes = bool(_SAMPLE_CORNER.search(corner)), bool(_GENE_CORNER.search(corner))
    if samples != genes:
        return "columns" if samples else "rows", f"its first cell, {matrix.corner!r}"
    return None, ""


def _share_matched(names: list[str], sample_names: list[str]) -> float:
    match = match_samples(names, sample_names)
    matched = [*match.pairs, *match.ambiguous]
    share = len(matched) / max(len(names), 1)
    # Numbered samples also turn up, by chance, among Entrez identifiers and numbered probes.
    return 0 if share < 0.2 and all(map(str.isdecimal, matched)) else share


def _oriented(matrix: Matrix, genes_in: Axis) -> pd.DataFrame:
    values, samples, genes = matrix.values, matrix.rows, matrix.columns
    if genes_in == "rows":
        values, samples, genes = values.T, genes, samples
    return pd.DataFrame(values, labels(samples, "sample"), labels(genes, "gene"), copy=False)


def _check_samples(frame: pd.DataFrame, path: Path) -> None:
    check_limit(path, "samples", len(frame))
    check_limit(path, "genes or probes", frame.shape[1])
    if "" in frame.index:
        position = list(frame.index).index("") + 1
        raise NetsvmError(f"{path}: sample number {position} has no name. Name it or remove it.")
    if frame.index.has_duplicates:
        raise NetsvmError(
            f"{path} has duplicate sample names: "
            f"{examples(frame.index[frame.index.duplicated()].unique())}. Give each sample its own "
            "name or, if these are genes, correct `genes_in`."
        )


def _check_values(frame: pd.DataFrame, path: Path) -> None:
    infinite = np.isinf(frame.to_numpy())
    if infinite.any():
        row, column = np.unravel_index(infinite.argmax(), infinite.shape)
        raise NetsvmError(
            f"{path}: {frame.columns[column]!r} is infinite in sample {frame.index[row]!r} "
            f"({infinite.sum():,} infinite values in all). If they are logarithms of 0, give the "
            "values before the logarithm with `transform: log2`; otherwise write NA."
        )
    if np.isnan(frame.to_numpy()).all():
        raise NetsvmError(f"{path} holds no values: every cell is empty or missing.")


def _without_read_summaries(frame: pd.DataFrame, account: Account) -> pd.DataFrame:
    summaries = [name for name in frame.columns if _READ_SUMMARY.fullmatch(name)]
    account.leave_out("gene", summaries, "a total or a tally of reads, not a gene")
    return frame.drop(columns=summaries) if summaries else frame


def _one_column_per_gene(frame: pd.DataFrame, path: Path, account: Account) -> pd.DataFrame:
    unnamed = np.flatnonzero(frame.columns == "")
    if len(unnamed):
        account.leave_out("gene", (f"number {i + 1}" for i in unnamed), f"no name in {path.name}")
        frame = frame.loc[:, frame.columns != ""]
    if frame.empty:
        raise NetsvmError(f"{path} names no genes. Put their names in the first column or row.")
    if not frame.columns.has_duplicates:
        return frame
    repeated = frame.columns[frame.columns.duplicated()].unique()
    account.note(
        f"{path.name} repeats {len(repeated):,} of its gene names ({examples(repeated, 3)}). "
        "The values under each name were averaged."
    )
    return combine_columns(frame, list(frame.columns))


def _note_missing(frame: pd.DataFrame, path: Path, account: Account) -> None:
    missing = np.isnan(frame.to_numpy())
    if missing.any():
        account.note(f"{path.name} lacks {missing.sum():,} of its values ({missing.mean():.1%}).")
    empty = frame.index[missing.all(axis=1)]
    if len(empty):
        account.warn(f"{path.name} has no value at all for the samples {examples(empty)}.")
