"""A table of the names that each gene goes by, such as HGNC's."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

from netsvm.errors import NetsvmError, examples
from netsvm.io.names.genes import plain, spellings_of
from netsvm.io.text.files import InputFile, existing, keeping_log
from netsvm.io.text.tables import Table, name_key, open_table
from netsvm.logbook import Logbook

Relation = Literal["approved symbol", "identifier", "previous symbol", "alias"]

# The first relation under which a name is listed decides what it means.
RELATIONS: tuple[Relation, ...] = ("approved symbol", "identifier", "previous symbol", "alias")
_APPROVED = ("approved_symbol", "hgnc_symbol", "symbol", "gene_symbol", "gene_name")
_COLUMNS: dict[Relation, str] = {
    "identifier": r"(entrez|ncbi)(gene)?(id)?|geneid|ensembl(gene)?(id)?|genestableid|hgncid",
    "previous symbol": r"prev(ious)?symbols?|oldsymbol|ncbisymbol|symbol",
    "alias": r"alias(es|symbols?)?|synonyms?",
}
# What R and pandas write for a missing name. HGNC also lists NA as an old name of XK.
_PLACEHOLDERS = {"", "-", "NA", "NaN", "nan"}


class Meaning(NamedTuple):
    """The approved symbols that a name may stand for, and on what grounds."""

    symbols: frozenset[str]
    relation: Relation


@dataclass
class IdentifierMap:
    """The approved symbols behind each name, by the name's relation to them."""

    names: dict[Relation, dict[str, set[str]]] = field(
        default_factory=lambda: {relation: {} for relation in RELATIONS}
    )

    def add(self, symbol: str, relation: Relation, names: Iterable[str]) -> None:
        for name in names:
            self.names[relation].setdefault(plain(name), set()).add(symbol)

    def meaning(self, name: str) -> Meaning | None:
        """Look a name up. An approved symbol means itself, even if it is another gene's alias."""
        relations = RELATIONS[:1] if name in _PLACEHOLDERS else RELATIONS
        for key, relation in product(spellings_of(name), relations):
            symbols = self.names[relation].get(key)
            if symbols:
                exact = relation == "approved symbol" and name in symbols
                return Meaning(frozenset([name] if exact else symbols), relation)
        return None


def read_identifiers(path: str | Path, *, logbook: Logbook | None = None) -> IdentifierMap:
    """Read a table with a column of approved symbols and columns of their other names.

    The columns are known by their headers: those of HGNC's complete set and custom downloads,
    NCBI's gene_info and BioMart, or ``symbol`` and ``approved_symbol``.
    """
    file, identifiers = existing(path), IdentifierMap()
    with keeping_log(logbook) as logbook:
        table = open_table(InputFile(file, logbook))
        approved, others = _find_columns(table)
        status = table.find("status") or approved
        cells = table.frame([approved, status, *others], pad=True)
        is_withdrawn = cells[status].str.casefold().str.endswith("withdrawn")
        cells = cells[~cells[approved].isin(_PLACEHOLDERS) & ~is_withdrawn]
        for symbol in cells[approved].unique():
            identifiers.add(symbol, "approved symbol", [symbol])
        for position, relation in others.items():
            for symbol, text in zip(cells[approved], cells[position], strict=True):
                identifiers.add(symbol, relation, _split(text, relation))
        logbook.note(
            f"{file.name} has {cells[approved].nunique():,} genes in {table.header[approved]!r}, "
            f"and their other names in {examples((table.header[i] for i in others), 8)}."
        )
    return identifiers


def _find_columns(table: Table) -> tuple[int, dict[int, Relation]]:
    approved = table.find(*_APPROVED)
    others = {
        position: relation
        for position, name in enumerate(table.header)
        for relation, form in _COLUMNS.items()
        if position != approved and re.fullmatch(form, name_key(name.partition("(supplied")[0]))
    }
    if approved is None or not others:
        raise NetsvmError(
            f"{table.path} is not a table of gene identifiers: its columns are "
            f"{examples(table.header, 12)}. It needs 'symbol', and at least one of 'entrez_id', "
            "'ensembl_gene_id', 'prev_symbol' and 'alias_symbol'."
        )
    return approved, others


def _split(text: str, relation: Relation) -> list[str]:
    names = [name.strip() for name in re.split(r"\||, ", text)]
    # A number is an Entrez identifier, never a symbol, though a few aliases are numbers.
    return [
        name
        for name in names
        if name not in _PLACEHOLDERS and (relation == "identifier" or not name.isdecimal())
    ]
