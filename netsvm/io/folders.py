"""Inputs that are several files: a folder, or a pattern such as ``counts/*.tsv``."""

import glob
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from netsvm.errors import NetsvmError
from netsvm.io.text.files import unpacked_name

# What each program calls the file of one sample. A folder is searched for these in turn, so a
# program's file of genes comes before its file of transcripts.
SAMPLE_FILES = (
    "*.rna_seq.augmented_star_gene_counts.tsv",
    "*quant.genes.sf",
    "*quant.sf",
    "*abundance.tsv",
    "*.genes.results",
    "*ReadsPerGene.out.tab",
    "*.htseq.counts",
    "*.counts",
    "*.graphml",
    "*.maf",
)
PATHWAY_FILES = ("*.kgml", "*.xml")


def is_collection(path: str | Path) -> bool:
    """Tell a folder or a pattern from a single file."""
    place = Path(path)
    return place.is_dir() or (not place.exists() and any(mark in str(path) for mark in "*?"))


def members(path: str | Path, usual: Sequence[str]) -> list[Path]:
    """List a pattern's files, or a folder's, in sorted order.

    A folder gives the files, at any depth, that fit the first of the `usual` patterns to have a
    match. If none has, it gives the files directly in it. Hidden files never count.
    """
    place = Path(path)
    if not is_collection(place):
        return [place]
    if not place.is_dir():
        return _matches(str(place))
    folder = glob.escape(str(place))
    everything = _matches(f"{folder}/**/*")
    for pattern in usual:
        found = [file for file in everything if fnmatch(unpacked_name(file), pattern)]
        if found:
            return found
    return _matches(f"{folder}/*")


def existing_members(path: Path, usual: Sequence[str]) -> list[Path]:
    files = members(path, usual)
    if not files:
        raise NetsvmError(f"{path} has no file to read. Relative paths start from {Path.cwd()}.")
    return files


def _matches(pattern: str) -> list[Path]:
    # Path.glob takes no absolute pattern, and lists hidden files.
    found = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    return sorted(file for file in found if file.is_file())
