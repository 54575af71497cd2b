"""The one place where gene names from two sources are matched."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.names.genes import genes_behind_date, kind_of, plain, spellings_of
from netsvm.io.names.identifier_map import IdentifierMap, read_identifiers
from netsvm.io.text.files import keeping_log
from netsvm.io.text.matrices import combine_columns
from netsvm.logbook import Logbook

__all__ = ["IdentifierMap", "align_genes", "match_names", "read_identifiers", "surest_names"]

# From the surest to the least sure, with the words that the logbook uses.
_GROUNDS = {
    "exact": "the same name",
    "spelling": "another letter case, version or punctuation",
    "date": "a spreadsheet had made the name a date",
    "approved symbol": "the same approved symbol",
    "identifier": "the same gene by its identifier",
    "previous symbol": "the same gene by a previous symbol",
    "alias": "the same gene by an alias",
}
_RANKS = {ground: rank for rank, ground in enumerate(_GROUNDS)}
_POOR_OVERLAP = 1 / 3


class _Match(NamedTuple):
    gene: str
    ground: str


class _Matcher:
    """Finds names among `genes`, and remembers those that could mean more than one."""

    def __init__(self, names: list[str], genes: list[str], identifiers: IdentifierMap | None):
        self.identifiers = identifiers or IdentifierMap()
        self.genes, self.own_spellings = set(genes), set(map(plain, names))
        self.ambiguous: list[str] = []
        self.spellings: dict[str, list[_Match]] = defaultdict(list)
        self.symbols: dict[str, list[_Match]] = defaultdict(list)
        their_spellings = set(map(plain, genes))
        for gene in dict.fromkeys(genes):
            for spelling in spellings_of(gene):
                self.spellings[spelling].append(_Match(gene, "spelling"))
            repaired = _repaired(gene, their_spellings)
            for symbol in repaired:
                self.spellings[plain(symbol)].append(_Match(gene, "date"))
            meaning = self.identifiers.meaning(repaired[-1] if repaired else gene)
            if meaning and len(meaning.symbols) == 1:
                self.symbols[min(meaning.symbols)].append(_Match(gene, meaning.relation))

    def match(self, name: str) -> _Match | None:
        if name in self.genes:
            return _Match(name, "exact")
        repaired = _repaired(name, self.own_spellings)
        found = (
            next(filter(None, map(self.spellings.get, spellings_of(name))), None)
            or [_Match(m.gene, "date") for s in repaired for m in self.spellings.get(plain(s), [])]
            # R's make.names turns HLA-A into HLA.A.
            or self.spellings.get(plain(name).replace(".", "-"))
            or self._by_table(name, repaired[-1] if repaired else name)
        )
        surest = [match for match in found if _rank(match) == min(map(_rank, found))]
        if len({match.gene for match in surest}) > 1:
            self.ambiguous.append(name)
            return None
        return surest[0] if surest else None

    def _by_table(self, name: str, spelt: str) -> list[_Match]:
        meaning = self.identifiers.meaning(spelt)
        if meaning is None:
            return []
        found = [match for symbol in meaning.symbols for match in self.symbols.get(symbol, [])]
        if found and len(meaning.symbols) > 1:
            self.ambiguous.append(name)
            return []
        # Of several spellings of the gene take the surest; the match is as sure as its weaker side.
        return [
            _Match(match.gene, max(match.ground, meaning.relation, key=_RANKS.__getitem__))
            for match in found
            if _rank(match) == min(map(_rank, found))
        ]


def _rank(match: _Match) -> int:
    return _RANKS[match.ground]


def _repaired(name: str, neighbours: set[str]) -> tuple[str, ...]:
    """Give the symbols of the one gene behind a date that its own list does not name otherwise."""
    candidates = [
        symbols
        for symbols in genes_behind_date(name) or []
        if neighbours.isdisjoint(map(plain, symbols))
    ]
    return candidates[0] if len(candidates) == 1 else ()


def match_names(
    names: Iterable[str], genes: Iterable[str], identifiers: IdentifierMap | None = None
) -> dict[str, str]:
    """Give the member of `genes` that each name stands for; names that match none are absent.

    >>> match_names(["tp53", "2-Sep", "1-Mar"], ["TP53", "SEPTIN2", "MARCHF1"])
    {'tp53': 'TP53', '2-Sep': 'SEPTIN2'}
    """
    matches, _ = _match_all(list(map(str, names)), list(map(str, genes)), identifiers)
    return {name: match.gene for name, match in matches.items()}


def _match_all(
    names: list[str], genes: list[str], identifiers: IdentifierMap | None
) -> tuple[dict[str, _Match], list[str]]:
    matcher = _Matcher(names, genes, identifiers)
    matches = {name: match for name in names if (match := matcher.match(name))}
    return matches, matcher.ambiguous


def align_genes(
    expression: pd.DataFrame,
    genes: Sequence[str],
    identifiers: IdentifierMap | None = None,
    *,
    source: str = "The expression",
    target: str = "the network",
    logbook: Logbook | None = None,
) -> pd.DataFrame:
    """Rename the expression's columns to the spelling that `genes` has for the same gene.

    Where several columns stand for one gene, the surest match is used (exact, spelling, date,
    identifier, previous symbol, alias) and the others are left out. Equally sure ones are
    averaged. Columns that match nothing stay as they are.

    Parameters
    ----------
    expression : DataFrame of shape (n_samples, n_genes)
    genes : sequence of str
        The genes of a network, a saved model or another cohort.
    identifiers : IdentifierMap, optional
        Applied to both sides.
    source, target : str
        What the expression and the `genes` belong to, for messages.
    """
    names = list(map(str, expression.columns))
    with keeping_log(logbook) as logbook:
        used, surplus = surest_names(names, genes, identifiers, source, target, logbook)
    kept = [name not in surplus for name in names]
    return combine_columns(
        expression if all(kept) else expression.loc[:, kept],
        [used.get(name, name) for name in names if name not in surplus],
    )


class SurestNames(NamedTuple):
    """The gene of each name that is used, and the names that another is a surer match than."""

    used: dict[str, str]
    surplus: set[str]


def surest_names(
    names: list[str],
    genes: Sequence[str],
    identifiers: IdentifierMap | None,
    source: str,
    target: str,
    logbook: Logbook,
) -> SurestNames:
    """Match the names of `source` to the genes of `target`, and record what became of each."""
    others = list(map(str, genes))
    matches, ambiguous = _match_all(names, others, identifiers)
    if not matches:
        raise NetsvmError(
            f"{source} and {target} have no genes in common. {_both_sides(names, others, target)}"
        )
    used = _surest(matches)
    _record_matches(matches, used, target, logbook)
    _record_ambiguities(names, matches, ambiguous, logbook)
    _warn_of_poor_overlap(names, others, matches, target, logbook)
    return SurestNames({name: match.gene for name, match in used.items()}, matches.keys() - used)


def _surest(matches: dict[str, _Match]) -> dict[str, _Match]:
    best: dict[str, int] = {}
    for match in matches.values():
        best[match.gene] = min(_rank(match), best.get(match.gene, len(_RANKS)))
    return {name: match for name, match in matches.items() if _rank(match) == best[match.gene]}


def _record_matches(
    matches: dict[str, _Match], used: dict[str, _Match], target: str, logbook: Logbook
) -> None:
    for ground, words in list(_GROUNDS.items())[1:]:
        renamed = {name: match.gene for name, match in used.items() if match.ground == ground}
        logbook.rename("gene", renamed, f"{words}, to match {target}")
    surplus = [name for name in matches if name not in used]
    logbook.leave_out("gene", surplus, f"another column is a surer match for its gene in {target}")
    landed = pd.Index([match.gene for match in used.values()])
    if landed.has_duplicates:
        shared = landed[landed.duplicated()].unique()
        logbook.note(
            f"Columns that stand for the same gene of {target} were averaged, for "
            f"{len(shared):,} genes ({examples(shared, 3)})."
        )


def _record_ambiguities(
    names: list[str], matches: dict[str, _Match], ambiguous: list[str], logbook: Logbook
) -> None:
    if ambiguous:
        logbook.note(
            f"Names that could mean several genes were not matched: {examples(ambiguous)}."
        )
    spellings = set(map(plain, names))
    dates = [name for name in names if name not in matches and genes_behind_date(name) is not None]
    dates = [name for name in dates if not _repaired(name, spellings)]
    if dates:
        logbook.warn(
            f"A spreadsheet has turned gene names into dates, and it is not clear which genes "
            f"these were: {examples(dates)}. Restore their names, or export the matrix again."
        )


def _warn_of_poor_overlap(
    names: list[str], genes: list[str], matches: dict[str, _Match], target: str, logbook: Logbook
) -> None:
    found = {match.gene for match in matches.values()}
    if len(found) < _POOR_OVERLAP * min(len(names), len(genes)):
        ours = [name for name in names if name not in matches] or names
        theirs = [gene for gene in genes if gene not in found]
        logbook.warn(
            f"Only {len(found):,} of the {len(names):,} measured genes are among the "
            f"{len(genes):,} of {target}. {_both_sides(ours, theirs, target)}"
        )


def _both_sides(names: list[str], genes: list[str], target: str) -> str:
    ours, theirs = kind_of(names), kind_of(genes)
    advice = (
        "Probes need `probes`, other kinds of identifier need `identifiers`, and STRING's "
        "proteins need `info`. Check the organism and `genes_in`."
    )
    if ours == theirs == "gene symbols":
        advice = (
            "They may cover different genes, or another organism. Old symbols need `identifiers`, "
            "and if the first names are samples, set `genes_in`."
        )
    return (
        f"The expression seems to have {ours} ({examples(names, 3)}), and {target} {theirs} "
        f"({examples(genes, 3)}). {advice}"
    )


def approved_names(
    names: Sequence[str], taken: Collection[str], identifiers: IdentifierMap
) -> dict[str, str]:
    """Give the approved symbol of each name that is its surest one, unless that is `taken`."""
    matches = {}
    for name in names:
        meaning = identifiers.meaning(name)
        if meaning and len(meaning.symbols) == 1 and (symbol := min(meaning.symbols)) not in taken:
            matches[name] = _Match(symbol, "exact" if symbol == name else meaning.relation)
    return {name: match.gene for name, match in _surest(matches).items() if match.gene != name}
