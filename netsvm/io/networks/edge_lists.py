"""Plain edge lists: telling whether there is a header, and which columns to read."""

import re

from netsvm.errors import NetsvmError, examples
from netsvm.io.networks.edges import UNWEIGHTED, Edges, NetworkRequest, read_edges, weight_position
from netsvm.io.text.cells import MISSING, is_number
from netsvm.io.text.headers import counts_rows
from netsvm.io.text.tables import Table, name_key, open_table

_OR_CHOOSE = "Or set `source_column` and `target_column`, by name or number."
_NO_GENE = {"-", "--", "---", "?", ".", "#N/A", "<NA>"}
_WEIGHTS = ("weight", "weights", "edge_weight", "combined_score", "score", "confidence")
_END_PAIRS = (
    ("source_genesymbol", "target_genesymbol"),
    ("source", "target"),
    ("from", "to"),
    *((f"{word}1", f"{word}2") for word in ("gene", "symbol", "node", "protein")),
    *((f"{word}a", f"{word}b") for word in ("gene", "symbol", "node", "protein")),
)
_END_NAME = re.compile(
    r".*(source|target|gene|node|protein|interactor|symbol|regulator|partner|entrez|ensembl).*|"
    r"from|to|tf|src|dst|bait|prey|ligand|receptor|head|tail|parent|child|(v|var|x|id|name)[12]"
)


def read_edge_list(request: NetworkRequest) -> Edges:
    table = open_table(request)
    if len(table.header) < 2:
        raise NetsvmError(
            f"{table.path}, line {table.header_line}: an edge needs two genes, but there is only "
            f"{table.header[0][:60]!r}. Separate them with a tab, comma, semicolon or space."
        )
    if request.end_columns:
        ends = _chosen_ends(table, request.end_columns)
        weight = weight_position(table, request, *_WEIGHTS)
    elif _has_header(table):
        ends = _named_ends(table)
        weight = weight_position(table, request, *_WEIGHTS)
        _check_ends(table, ends)
    else:
        _start_without_header(table)
        ends = 0, 1
        third = "3" if len(table.header) == 3 and _holds_numbers(table, 2) else ""
        weight = weight_position(table, request, third)
        _check_ends(table, ends)
    _record_columns(table, ends, weight, request)
    edges = read_edges(table, ends, weight)
    if gaps := _NO_GENE.intersection(edges.genes):
        raise NetsvmError(
            f"{table.path}: {examples(sorted(gaps))} stands for a missing gene, and would join "
            "unrelated ones. Remove those rows."
        )
    is_omnipath = name_key(table.header[ends[0]]) == "sourcegenesymbol"
    complexes = [
        name for name in edges.genes if name.startswith("COMPLEX:") or (is_omnipath and "_" in name)
    ]
    if complexes:
        table.logbook.note(
            f"{len(complexes):,} complexes of {table.path.name} stand for their genes."
        )
    return edges.with_complexes_split() if complexes else edges


def _chosen_ends(table: Table, columns: tuple[str, str]) -> tuple[int, int]:
    source, target = map(table.position, columns)
    if source == target:
        raise NetsvmError(f"{table.path}: `source_column` and `target_column` are the same column.")
    if all(map(str.isdecimal, columns)) and not _has_header(table):
        _take_first_row_as_edge(table, (source, target))
    return source, target


def _has_header(table: Table) -> bool:
    first, width = table.header, len(table.header)
    if any(_only_numbers(table, i) and not is_number(first[i]) for i in range(2, width)):
        return first[-1].casefold() not in MISSING or _names_ends(first)
    if _names_ends(first):
        # Genes may themselves be called gene1 and gene2.
        numbered_names = any(re.search(r"\d", cell) for cell in first)
        return not (numbered_names and any(map(_names_ends, table.preview[:3])))
    numbered = _only_numbers(table, 0) and _only_numbers(table, 1)
    return numbered and not any(map(is_number, first[:2]))


def _names_ends(cells: list[str]) -> bool:
    return sum(bool(_END_NAME.fullmatch(name_key(cell))) for cell in cells) >= 2


def _holds_numbers(table: Table, position: int) -> bool:
    return any(is_number(cells[position]) for cells in table.preview)


def _only_numbers(table: Table, position: int) -> bool:
    return bool(table.preview) and all(is_number(cells[position]) for cells in table.preview)


def _start_without_header(table: Table) -> None:
    names = table.header[:2]
    if table.short_header or not all(names) or " " in "".join(names) or _has_kind_in_middle(table):
        raise NetsvmError(
            f"{table.path}, line {table.header_line}: {examples(table.header)} is neither an edge "
            "nor a header that netsvm knows. Start the file with the columns 'source', 'target' "
            f"and, if there is one, 'weight'. {_OR_CHOOSE}"
        )
    _take_first_row_as_edge(table, (0, 1))


def _take_first_row_as_edge(table: Table, ends: tuple[int, int]) -> None:
    source, target = (table.header[end] for end in ends)
    table.logbook.note(
        f"{table.path.name} has no header: its first row, {source} - {target}, is an edge."
    )
    table.drop_header()


def _has_kind_in_middle(table: Table) -> bool:
    """Tell rows such as 'A PPI B', whose third column is more like genes than their second."""
    if len(table.header) < 3 or _holds_numbers(table, 2):
        return False
    middle, last = ({cells[i] for cells in table.preview} for i in (1, 2))
    return 2 * len(middle) < len(last)


def _named_ends(table: Table) -> tuple[int, int]:
    for names in _END_PAIRS:
        source, target = map(table.find, names)
        if source is not None and target is not None:
            return source, target
    unnamed = not table.header[0] and counts_rows([cells[0] for cells in table.preview])
    others = [
        i
        for i, name in enumerate(table.header)
        if not (i == 0 and unnamed) and name_key(name) not in map(name_key, _WEIGHTS)
    ]
    named = [i for i in others if _END_NAME.fullmatch(name_key(table.header[i]))]
    if len(named) == 2:
        return named[0], named[1]
    if len(named) > 2 or len(others) < 2:
        raise NetsvmError(
            f"{table.path}: it is not clear which of the columns {examples(table.header, 12)} are "
            f"the two ends of an edge. Name them 'source' and 'target'. {_OR_CHOOSE}"
        )
    return others[0], others[1]


def _check_ends(table: Table, ends: tuple[int, int]) -> None:
    """Refuse columns that hold different things, and a 'source' that may be the database."""
    mixed = any(
        _only_numbers(table, a) and not _holds_numbers(table, b) for a, b in (ends, ends[::-1])
    )
    rival = _names_ends(table.header[:2]) and min(ends) == 1
    if mixed or rival:
        raise NetsvmError(
            f"{table.path}: it is not clear that its columns {examples(table.header, 12)} hold "
            f"edges. Put each edge's genes first, under 'source' and 'target'. {_OR_CHOOSE}"
        )


def _record_columns(
    table: Table, ends: tuple[int, int], weight: int | None, request: NetworkRequest
) -> None:
    name, header = table.path.name, table.header
    weighted = "" if weight is None else f", weighted by {header[weight]!r}"
    source, target = (header[end] for end in ends)
    table.logbook.note(f"The edges of {name} join the columns {source!r} and {target!r}{weighted}.")
    numeric = [
        label
        for i, label in enumerate(header)
        if label and i not in ends and _holds_numbers(table, i)
    ]
    if numeric and weight is None and request.weight_column is None:
        table.logbook.warn(
            f"Every edge of {name} has weight 1, although it has numbers in the columns "
            f"{examples(numeric)}. Set `weight_column` to one of them, or to {UNWEIGHTED!r}."
        )
