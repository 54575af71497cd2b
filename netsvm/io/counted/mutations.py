"""MAF files and lists of sample and gene, as a matrix with 1 where a gene is mutated."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np
import pandas as pd

from netsvm.data.features import tabulate
from netsvm.data.scale import MUTATED_GENES
from netsvm.errors import NetsvmError, examples
from netsvm.io.counted.matrix import counted_matrix
from netsvm.io.expression.request import ExpressionRequest
from netsvm.io.names.samples import match_samples
from netsvm.io.samples.reader import read_samples
from netsvm.io.text.cells import MISSING, is_number
from netsvm.io.text.files import InputFile, existing, extension
from netsvm.io.text.matrices import Matrix
from netsvm.io.text.tables import WORKBOOKS, Table, name_key, open_table
from netsvm.logbook import Logbook

_MAF_SAMPLE = "Tumor_Sample_Barcode"
_MAF_CLASS = "Variant_Classification"
_SAMPLE_COLUMNS = (_MAF_SAMPLE, "sample", "sample_id", "patient", "patient_id", "barcode")
_GENE_COLUMNS = ("Hugo_Symbol", "gene", "symbol", "gene_symbol", "gene_name", "gene_id")
# The classes that leave the protein as it is, in MAF's words and in the Sequence Ontology's.
_SILENT = re.compile(
    r"silent|intron|igr|(linc)?rna|[35]'?(utr|flank)|spliceregion|targetedregion|"
    r"(synonymous|intron|intergenic|spliceregion|[35]primeutr|(up|down)streamgene|"
    r"noncodingtranscript(exon)?)(variant|snv)"
)
_ALL_CLASSES = "all"
_SEQUENCED = "#sequenced_samples:"
_HYPERMUTATED = 10
_FEWEST_HYPERMUTATED = 50


def is_maf(table: Table) -> bool:
    return table.find(_MAF_SAMPLE) is not None and table.find(_MAF_CLASS) is not None


def is_mutation_list(table: Table) -> bool:
    columns = table.find(*_SAMPLE_COLUMNS), table.find(*_GENE_COLUMNS)
    others = [i for i, title in enumerate(table.header) if title and i not in columns]
    has_values = any(is_number(cells[i]) for cells in table.preview for i in others)
    return None not in columns and not has_values


def read_maf(request: ExpressionRequest) -> Matrix:
    table = open_table(request)
    sample = table.require(_MAF_SAMPLE)
    gene = table.position(request.gene_column or "Hugo_Symbol")
    kind = table.require(_MAF_CLASS)
    cells = table.frame([sample, gene, kind])
    _require_filled(table, cells, sample)
    _require_filled(table, cells, kind)
    counted = cells[kind].isin(_chosen_classes(cells[kind], request))
    return _mutation_matrix(cells[sample], cells[gene].where(counted), request)


def read_mutation_list(request: ExpressionRequest) -> Matrix:
    """Read rows of a sample and a gene. A sample without a mutation has a row with no gene."""
    table = open_table(request)
    sample = table.find(*_SAMPLE_COLUMNS)
    gene = (
        table.position(request.gene_column) if request.gene_column else table.find(*_GENE_COLUMNS)
    )
    if sample is None and table.find(*_GENE_COLUMNS) is None and len(table.header) == 2:
        request.logbook.note(f"{table.path.name} has no header: its first row is a mutation.")
        table.drop_header()
        gene = 1 if gene is None else gene
        sample = 1 - gene
    if sample is None or gene is None:
        raise NetsvmError(
            f"{table.path} has the columns {examples(table.header, 12)}. A list of mutations needs "
            "'sample' and 'gene', or just those two columns without a header."
        )
    cells = table.frame([sample, gene], pad=True)
    _require_filled(table, cells, sample)
    return _mutation_matrix(cells[sample], cells[gene].where(cells[gene] != ""), request)


def _require_filled(table: Table, cells: pd.DataFrame, position: int) -> None:
    empty = cells.index[cells[position] == ""]
    if len(empty):
        raise NetsvmError(
            f"{table.path}, line {empty[0]}: column {table.header[position]!r} is empty. Fill it "
            "in, or remove the row."
        )


def _chosen_classes(classes: pd.Series, request: ExpressionRequest) -> list[str]:
    seen = Counter(classes)
    asked = list(map(name_key, request.variants or []))
    if asked == [_ALL_CLASSES]:
        chosen = list(seen)
    elif asked:
        chosen = [name for name in seen if name_key(name) in asked]
    else:
        chosen = [name for name in seen if not _SILENT.fullmatch(name_key(name))]
    tallies = {name: f"{count:,} {name}" for name, count in seen.most_common()}
    kept = ", ".join(tally for name, tally in tallies.items() if name in chosen)
    lost = ", ".join(tally for name, tally in tallies.items() if name not in chosen)
    request.logbook.note(
        f"{request.path.name}: the variants that count are {kept or 'none'}. Left out: "
        f"{lost or 'none'}. `variants` chooses other classes."
    )
    absent = [name for name in request.variants or [] if name_key(name) not in map(name_key, seen)]
    if absent and asked != [_ALL_CLASSES]:
        request.logbook.warn(f"{request.path.name} has no variant of the class {examples(absent)}.")
    return chosen


def _mutation_matrix(samples: pd.Series, genes: pd.Series, request: ExpressionRequest) -> Matrix:
    """Mark each sample's genes. A row whose gene is NaN only shows that a sample was sequenced."""
    mutations = pd.DataFrame({"sample": samples, "gene": genes}).dropna()
    unnamed = np.array([gene.casefold() in MISSING for gene in mutations["gene"]], dtype=bool)
    if unnamed.any():
        request.logbook.note(f"{request.path.name}: {unnamed.sum():,} variants name no gene.")
    mutated: dict[str, dict[str, int]] = {sample: {} for sample in samples}
    for sample, gene in mutations[~unnamed].to_numpy():
        mutated[sample][gene] = 1
    if not any(mutated.values()):
        raise NetsvmError(f"{request.path} has no mutation that counts. Check `variants`.")
    mutated |= {sample: {} for sample in _unlisted_samples(list(mutated), request)}
    _describe_burden({sample: len(hits) for sample, hits in mutated.items()}, request)
    options = {"variants": list(request.variants) if request.variants else None}
    counts = tabulate(mutated.values())
    remedy = "Keep fewer samples or genes."
    return counted_matrix(request, list(mutated), counts, MUTATED_GENES, options, remedy)


def _unlisted_samples(listed: list[str], request: ExpressionRequest) -> list[str]:
    """Give the samples that were sequenced and have no row."""
    if request.sequenced:
        sequenced = _names_in(InputFile(existing(request.sequenced), Logbook()), listed)
    else:
        sequenced = _names_in_comments(request)
    if not sequenced:
        request.logbook.note(
            f"A sample that {request.path.name} does not list counts as not sequenced. If some "
            "had no mutation, name all the sequenced samples under `sequenced`."
        )
        return []
    match = match_samples(sequenced, listed)
    if not match.pairs:
        raise NetsvmError(
            f"None of the sequenced samples ({examples(sequenced, 3)}) is in {request.path}, which "
            f"has {examples(listed, 3)}. Give them the same names."
        )
    explained = {*match.pairs, *match.ambiguous, *match.not_tumours}
    return [name for name in dict.fromkeys(sequenced) if name not in explained]


def _names_in(file: InputFile, listed: list[str]) -> list[str]:
    """Read a sample table, or a list with a name on each line."""
    table = open_table(file)
    if len(table.header) > 1:
        samples = read_samples(file.path, sample_names=listed, columns_in_use=[], logbook=Logbook())
        return list(samples.index)
    if table.find(*_SAMPLE_COLUMNS) is None:
        table.drop_header()
    return list(table.frame([0])[0])


def _names_in_comments(request: ExpressionRequest) -> list[str]:
    """cBioPortal lists the sequenced samples above the header."""
    if extension(request.path) in WORKBOOKS:
        return []
    comments = takewhile(lambda line: line.startswith("#"), request.first_lines())
    lists = (line.removeprefix(_SEQUENCED) for line in comments if line.startswith(_SEQUENCED))
    return " ".join(lists).split()


def _describe_burden(burden: dict[str, int], request: ExpressionRequest) -> None:
    name = request.path.name
    clean = [sample for sample, genes in burden.items() if not genes]
    if clean:
        request.logbook.note(
            f"{len(clean):,} sequenced samples of {name} have no mutation that counts, and are all "
            f"zeros ({examples(clean, 3)})."
        )
    median = np.median(list(burden.values()))
    most = max(_HYPERMUTATED * median, _FEWEST_HYPERMUTATED)
    high = [sample for sample in sorted(burden, key=burden.__getitem__) if burden[sample] > most]
    if high:
        request.logbook.warn(
            f"{len(high):,} samples of {name} are hypermutated, with up to {burden[high[-1]]:,} "
            f"mutated genes against a median of {median:g} ({examples(high[::-1], 3)}). A model "
            "may learn the number of mutations and not the genes: compare a run without them."
        )
