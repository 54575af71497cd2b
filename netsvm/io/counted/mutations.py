"""MAF files and lists of sample and gene, as a matrix with 1 where a gene is mutated."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd

from netsvm.data.features import tabulate
from netsvm.data.scale import MUTATED_GENES
from netsvm.errors import NetsvmError, examples
from netsvm.io.counted.matrix import counted_matrix
from netsvm.io.expression.request import ExpressionRequest
from netsvm.io.folders import SAMPLE_FILES, existing_members, is_collection
from netsvm.io.names.samples import match_samples
from netsvm.io.samples.reader import read_samples
from netsvm.io.text.cells import MISSING, is_number
from netsvm.io.text.files import InputFile, existing, extension
from netsvm.io.text.matrices import Matrix
from netsvm.io.text.tables import WORKBOOKS, Table, name_key, open_table
from netsvm.logbook import Logbook

_SAMPLE_COLUMNS = (
    "Tumor_Sample_Barcode",
    "sample",
    "sample_id",
    "patient",
    "patient_id",
    "barcode",
    "icgc_donor_id",
    "case_id",
)
_GENE_COLUMNS = (
    "Hugo_Symbol",
    "gene",
    "symbol",
    "gene_symbol",
    "gene_name",
    "gene_id",
    "gene_affected",
)
_CLASS_COLUMNS = (
    "Variant_Classification",
    "consequence_type",
    "consequence",
    "effect",
    "mutation_type",
)

# Classes as `name_key` reduces them, in the words of MAF, the Sequence Ontology and ANNOVAR.
_CHANGES_PROTEIN = re.compile(
    r".*(missense|nonsense|nonstop|nonsynonymous|frameshift|inframe|stop(gain|los)|startlos|"
    r"splice(site|donor|acceptor)(?!5th|region)|splicing|translationstart|startcodon|denovostart|"
    r"initiatorcodon|proteinaltering|transcriptablation|exonloss|truncat|readthrough).*"
)
_LEAVES_PROTEIN = re.compile(
    r".*(silent|synonymous|intron|igr|rna|utr|flank|splice(region|poly|donor)|targetedregion|"
    r"intergenic|stream|noncoding|retained|regulatory|nmdtranscript|exonvariant).*"
)
_NO_CALL = {
    "Mutation_Status": r"germline|loh|wildtype",
    "Validation_Status": r"invalid|wildtype|redacted",
    "FILTER": r"(?!(pass|na|nan|wga|nativewgamix|[,;])*$).*",
}
"""What marks a row as no somatic mutation. TCGA's wga only notes how the DNA was amplified."""

_ALL_CLASSES = "all"
_SEQUENCED = "#sequenced_samples:"
_CASE_LIST = "case_list_ids:"
_HYPERMUTATED = 10
_FEWEST_HYPERMUTATED = 50


def is_maf(table: Table) -> bool:
    return all(
        table.find(*names) is not None for names in (_SAMPLE_COLUMNS, _GENE_COLUMNS, _CLASS_COLUMNS)
    )


def is_mutation_list(table: Table) -> bool:
    columns = table.find(*_SAMPLE_COLUMNS), table.find(*_GENE_COLUMNS)
    others = [i for i, title in enumerate(table.header) if title and i not in columns]
    has_values = any(is_number(cells[i]) for cells in table.preview for i in others)
    return None not in columns and not has_values


def read_mutations(request: ExpressionRequest) -> Matrix:
    """Read rows of a sample, a gene and any class, from one file or a folder of them."""
    parts = []
    for number, path in enumerate(existing_members(request.path, SAMPLE_FILES)):
        # The first file's notes stand for all.
        table = open_table(
            replace(request, path=path, logbook=Logbook() if number else request.logbook)
        )
        if table.preview or not is_collection(request.path):
            parts.append(_calls(table, request))
        else:
            request.logbook.note(
                "A file without a variant names no sample; see `sequenced`.", [path.name]
            )
    calls = pd.concat(parts, ignore_index=True)
    counts = calls["gene"] != ""
    if request.variants != [_ALL_CLASSES]:
        counts &= _are_somatic(calls, request)
    if "class" in calls:
        counts &= calls["class"].isin(_chosen_classes(calls["class"][counts], request))
    elif request.variants:
        raise NetsvmError(
            f"`variants` is set, but {request.path} has no classes. Set `class_column`."
        )
    return _mutation_matrix(calls["sample"], calls["gene"].where(counts), request)


def _calls(table: Table, request: ExpressionRequest) -> pd.DataFrame:
    """A sample without a mutation has a row with no gene."""
    roles = {
        "sample": (request.sample_column, _SAMPLE_COLUMNS),
        "gene": (request.gene_column, _GENE_COLUMNS),
        "class": (request.class_column, _CLASS_COLUMNS),
        **{title: (None, (title,)) for title in _NO_CALL},
    }
    found = {
        role: table.position(chosen) if chosen else table.find(*usual)
        for role, (chosen, usual) in roles.items()
    }
    if found["class"] is None:
        found["class"] = _column_of_classes(table, taken=found.values())
    if found["sample"] is None and table.find(*_GENE_COLUMNS) is None and len(table.header) == 2:
        request.logbook.note(f"{table.path.name} has no header: its first row is a mutation.")
        table.drop_header()
        gene = 1 if found["gene"] is None else found["gene"]
        found |= {"gene": gene, "sample": 1 - gene}
    positions = {role: position for role, position in found.items() if position is not None}
    if not {"sample", "gene"} <= positions.keys():
        raise NetsvmError(
            f"{table.path} has the columns {examples(table.header, 12)}. Mutations need 'sample' "
            "and 'gene', or just those two without a header. Or name them, with `sample_column` "
            "and `gene_column`."
        )
    cells = table.frame(list(positions.values()), pad="class" not in positions)
    _require_filled(table, cells, positions["sample"])
    if "class" in positions:
        _require_filled(table, cells[cells[positions["gene"]] != ""], positions["class"])
    return pd.DataFrame({role: cells[position] for role, position in positions.items()})


def _column_of_classes(table: Table, taken: Collection[int | None]) -> int | None:
    """Find the classes by their words, in the first rows, where their title is unusual."""
    for position in range(len(table.header)):
        cells = [name_key(row[position]) for row in table.preview if position < len(row)]
        changing = sum(bool(_CHANGES_PROTEIN.fullmatch(cell)) for cell in cells)
        leaving = sum(bool(_LEAVES_PROTEIN.fullmatch(cell)) for cell in cells)
        if position not in taken and changing and 2 * (changing + leaving) > sum(map(bool, cells)):
            return position
    return None


def _are_somatic(calls: pd.DataFrame, request: ExpressionRequest) -> pd.Series:
    somatic = pd.Series(True, calls.index)
    for title in calls.columns.intersection(_NO_CALL):
        failed = calls[title].fillna("").map(name_key).str.fullmatch(_NO_CALL[title])
        if failed.any():
            request.logbook.note(
                f"{request.path.name}: {failed.sum():,} calls were left out by their {title} "
                f"({examples(calls[title][failed].unique())}). `variants: all` counts every row."
            )
        somatic &= ~failed
    return somatic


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
        chosen = [name for name in seen if not set(asked).isdisjoint(_terms(name))]
    else:
        chosen = [name for name in seen if _CHANGES_PROTEIN.fullmatch(name_key(name))]
        others = (name for name in seen if name not in chosen)
        if unknown := [name for name in others if not _LEAVES_PROTEIN.fullmatch(name_key(name))]:
            request.logbook.warn(
                f"{request.path.name}: the classes {examples(unknown, 12)} are not known to change "
                "a protein, and do not count. To choose, list the classes under `variants`."
            )
    tallies = {name: f"{count:,} {name}" for name, count in seen.most_common()}
    kept = ", ".join(tally for name, tally in tallies.items() if name in chosen)
    lost = ", ".join(tally for name, tally in tallies.items() if name not in chosen)
    request.logbook.note(
        f"{request.path.name}: the variants that count are {kept or 'none'}. Left out: "
        f"{lost or 'none'}. `variants` chooses other classes."
    )
    absent = [
        name
        for name in request.variants or []
        if not any(name_key(name) in _terms(own) for own in seen)
    ]
    if absent and asked != [_ALL_CLASSES]:
        request.logbook.warn(f"{request.path.name} has no variant of the class {examples(absent)}.")
    return chosen


def _terms(name: str) -> list[str]:
    """A variant may have several classes, joined by commas or by &."""
    return list(map(name_key, [name, *re.split("[,&;]", name)]))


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
    """Read a sample table, a list with a name on each line, or cBioPortal's case list."""
    if extension(file.path) not in WORKBOOKS:
        for line in file.first_lines():
            if line.startswith(_CASE_LIST):
                return line.removeprefix(_CASE_LIST).split()
    table = open_table(file)
    if len(table.header) > 1:
        samples = read_samples(file.path, sample_names=listed, columns_in_use=[], logbook=Logbook())
        return list(samples.index)
    if table.find(*_SAMPLE_COLUMNS) is None:
        table.drop_header()
    return list(table.frame([0])[0])


def _names_in_comments(request: ExpressionRequest) -> list[str]:
    """cBioPortal lists the sequenced samples above the header."""
    if is_collection(request.path) or extension(request.path) in WORKBOOKS:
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
            "zeros.",
            clean,
        )
    median = np.median(list(burden.values()))
    most = max(_HYPERMUTATED * median, _FEWEST_HYPERMUTATED)
    high = [sample for sample in sorted(burden, key=burden.__getitem__) if burden[sample] > most]
    if high:
        request.logbook.warn(
            f"{len(high):,} samples of {name} are hypermutated, with up to {burden[high[-1]]:,} "
            f"mutated genes against a median of {median:g}. A model may learn the number of "
            "mutations and not the genes: compare a run without them.",
            high[::-1],
        )
