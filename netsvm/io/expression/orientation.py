"""Telling whether a matrix has its genes in rows or in columns."""

import re
from collections.abc import Sequence
from pathlib import Path

from netsvm.io.names.genes import spellings_of
from netsvm.io.names.samples import match_samples
from netsvm.io.text.matrices import Axis, Matrix
from netsvm.io.text.tables import name_key
from netsvm.logbook import Logbook

_SAMPLE_CORNER = re.compile(r"sample|patient|subject|case|barcode|specimen|tumou?r|donor")
_GENE_CORNER = re.compile(r"gene|probe|symbol|entrez|ensembl|hugo|idref|feature|spot|transcript")
_SAMPLE_NAME = re.compile(r"(TCGA|TARGET|GTEX|ACH)[-.]|(GSM|[SED]RR)\d+$|.*\.(bam|CEL)")
_GENE_NAME = re.compile(r"ENS[A-Z]*[GT]\d{11}|ILMN_\d|.*_at$|(ACTB|GAPDH|TP53|ESR1|ERBB2|EGFR)$")
_NUMBERED_GENE = re.compile(r"(\S+)(?: \(|\|)(\d+)\)?")


def find_genes(
    matrix: Matrix,
    sample_names: Sequence[str],
    gene_names: Sequence[str],
    path: Path,
    logbook: Logbook,
) -> Axis:
    """Weigh the names that are expected on each side, then the kinds of name, then the corner."""
    axis, reason = _evidence(matrix, list(sample_names), gene_names)
    if axis is None:
        logbook.note(
            f"Nothing in {path.name} tells genes from samples, so its {len(matrix.rows):,} rows "
            "were taken as genes. If they are samples, set `genes_in: columns`."
        )
    else:
        logbook.note(f"{path.name} has genes in {axis}, to judge by {reason}.")
    return axis or "rows"


def _evidence(
    matrix: Matrix, sample_names: list[str], gene_names: Sequence[str]
) -> tuple[Axis | None, str]:
    sides = matrix.rows, matrix.columns
    if sample_names:
        down, across = (_share_matched(side, sample_names) for side in sides)
        if down != across:
            return "columns" if down > across else "rows", "the sample names"
    if gene_names:
        down, across = (_count_among(side, gene_names) for side in sides)
        if down != across:
            return "rows" if down > across else "columns", "the gene names"
    # Names come before the corner, because Xena writes 'sample' above its column of genes.
    down, across = (any(map(_SAMPLE_NAME.match, side)) - _has_genes(side) for side in sides)
    if down != across:
        return "columns" if down > across else "rows", "the kinds of name"
    corner = name_key(matrix.corner)
    samples, genes = bool(_SAMPLE_CORNER.search(corner)), bool(_GENE_CORNER.search(corner))
    if samples != genes:
        return "columns" if samples else "rows", f"its first cell, {matrix.corner!r}"
    return None, ""


def _has_genes(names: list[str]) -> bool:
    """Look for a well-known gene, or for DepMap's and Firehose's symbols with Entrez numbers."""
    if any(map(_GENE_NAME.match, names)):
        return True
    # Replicates such as 'WT (1)' and 'KO (1)' repeat their words and numbers, and genes do not.
    numbered = [found for found in map(_NUMBERED_GENE.fullmatch, names) if found]
    distinct = min(len({found[part] for found in numbered}) for part in (1, 2))
    return distinct > max(0.9 * len(names), 1)


def _count_among(names: list[str], gene_names: Sequence[str]) -> int:
    """Count the expected genes. Numbers are no evidence, since samples have them too."""
    expected = {spelling for gene in gene_names for spelling in spellings_of(gene)}
    expected = {spelling for spelling in expected if not spelling.isdecimal()}
    return sum(not expected.isdisjoint(spellings_of(name)) for name in names)


def _share_matched(names: list[str], sample_names: list[str]) -> float:
    match = match_samples(names, sample_names)
    matched = [*match.pairs, *match.ambiguous]
    share = len(matched) / max(len(names), 1)
    # Numbered samples also turn up, by chance, among Entrez identifiers and numbered probes.
    return 0 if share < 0.2 and all(map(str.isdecimal, matched)) else share
