"""What can be told from a gene's name alone: its kind, its plain spelling, a spreadsheet's date."""

import re
from collections import Counter
from collections.abc import Iterable

_KINDS = {
    "Entrez identifiers or numbered probes": r"\d+(\.0)?",
    "Ensembl gene identifiers": r"ENS[A-Z]*G\d{11}.*",
    "Ensembl transcript identifiers": r"ENS[A-Z]*T\d{11}.*",
    "STRING or Ensembl protein identifiers": r"\d+\.[A-Za-z]\S+|ENS[A-Z]*P\d{11}.*",
    "microarray probes": r".*_[as]t|ILMN_\d+|A_\d+_P\d+|Contig\d+(_RC)?",
    "RefSeq or GenBank accessions": r"[NX][MRP]_\d+(\.\d+)?|[A-Z]{2}\d{6}",
    "UniProt accessions": r"[OPQ]\d[A-Z\d]{3}\d",
    "sample names": r"TCGA[-.].*|GSM\d+",
    "gene symbols": r"[A-Z][A-Za-z\d.@|_-]*",
}
_VERSIONED = re.compile(
    r"(ENS[A-Z]*[GTP]\d{11})\.\d+|(\d+)\.0|([^|?]+)\|\d+|(\S+) \(\d+\)", re.IGNORECASE
)
_ENSEMBL_GENE = r"(?P<gene>ENS[A-Z]*G\d{11})(\.\d+)?"
_TWO_NAMES = (
    re.compile(rf"{_ENSEMBL_GENE}[|_](?!PAR_Y)(?P<symbol>[^|]+)"),
    re.compile(rf"(?P<symbol>[^|]+)[|_]{_ENSEMBL_GENE}"),
)

_MONTHS = {"feb": 2, "mar": 3, "mrz": 3, "mär": 3, "apr": 4, "sep": 9, "sept": 9}
_MONTHS |= {"oct": 10, "okt": 10, "nov": 11, "dec": 12, "dez": 12}
_DAY_FIRST = re.compile(r"(\d\d?)[-./ ]+([a-zä]{3,4})\.?([-./ ]+\d{2,4})?")
_MONTH_FIRST = re.compile(r"([a-zä]{3,4})[-./ ]+(\d\d)")
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)([ t]00:00:00)?")
_NUMERIC_DATE = re.compile(r"\d\d?[./]\d\d?[./]\d{2,4}")


def kind_of(names: Iterable[str]) -> str:
    """Say what most of these identifiers seem to be.

    >>> kind_of(["1007_s_at", "1053_at", "TP53"])
    'microarray probes'
    """
    kinds = Counter(
        next((kind for kind, form in _KINDS.items() if re.fullmatch(form, name)), "other names")
        for name in list(names)[:2000]
    )
    return max(kinds, key=kinds.__getitem__, default="no names")


def plain(name: str) -> str:
    """Drop letter case, an Ensembl version, and the number in 'TP53|7157' or 'TP53 (7157)'.

    >>> plain("ENSG00000141510.17"), plain("Tp53|7157"), plain("AC004556.1")
    ('ensg00000141510', 'tp53', 'ac004556.1')
    """
    versioned = _VERSIONED.fullmatch(name.strip())
    return (next(filter(None, versioned.groups())) if versioned else name.strip()).casefold()


def spellings_of(name: str) -> list[str]:
    """Give the plain spelling of a name, and of each half of one that joins two.

    >>> spellings_of("ENSG00000141510.17|TP53")[1:], spellings_of("TP53")
    (['ensg00000141510', 'tp53'], ['tp53'])
    """
    if "ENS" in name:
        for form in _TWO_NAMES:
            if found := form.fullmatch(name.strip()):
                return [plain(name), plain(found["gene"]), plain(found["symbol"])]
    # Protein arrays put the antibody after the gene, as in ERBB2|HER2_pY1248.
    return list(dict.fromkeys([plain(name), plain(name.partition("|")[0])]))


def genes_behind_date(name: str) -> list[tuple[str, ...]] | None:
    """List the genes that a spreadsheet turns into this date, each under all its symbols.

    >>> genes_behind_date("2-Sep"), genes_behind_date("SEPT2")
    ([('SEPT2', 'SEPTIN2')], None)
    """
    text = name.casefold()
    if (found := _DAY_FIRST.fullmatch(text)) and found[2] in _MONTHS:
        return _genes_of(_MONTHS[found[2]], int(found[1]))
    if (found := _MONTH_FIRST.fullmatch(text)) and found[1] in _MONTHS:
        return _genes_of(_MONTHS[found[1]], int(found[2]))
    if found := _ISO.fullmatch(text):
        year, month, day = map(int, found.groups()[:3])
        # Some locales read SEPT2 as September 2002, and store the first of the month.
        numbers = {day, year - 2000} if day == 1 and 2000 < year <= 2015 else {day}
        return [gene for number in sorted(numbers) for gene in _genes_of(month, number)]
    return [] if _NUMERIC_DATE.fullmatch(text) else None


def _genes_of(month: int, number: int) -> list[tuple[str, ...]]:
    if month == 3:
        ligase = (f"MARCH{number}", f"MARCHF{number}")
        reductase = (f"MARC{number}", f"MTARC{number}", f"MOSC{number}")
        return [ligase, reductase] if number <= 2 else [ligase]
    if month == 9:
        return [("SEP15", "SELENOF") if number == 15 else (f"SEPT{number}", f"SEPTIN{number}")]
    if (month, number) == (12, 1):
        return [("DEC1", "DELEC1")]
    return []
