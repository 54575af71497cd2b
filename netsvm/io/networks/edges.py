"""Edges as a file lists them, held as numbers so that millions of rows fit in memory."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, product

import numpy as np
import pyarrow as pa

from netsvm.arrays import Floats, Ints
from netsvm.errors import NetsvmError, examples
from netsvm.io.text.cells import NumberReader, is_number
from netsvm.io.text.files import InputFile
from netsvm.io.text.limits import LARGEST_VALUE, check_limit
from netsvm.io.text.matrices import read_numbers
from netsvm.io.text.tables import Block, Table

UNWEIGHTED = "none"


@dataclass(frozen=True, kw_only=True)
class NetworkRequest(InputFile):
    """What the reader of any network format is given."""

    organism: str | int | None = None
    weight_column: str | None = None
    end_columns: tuple[str, str] | None = None


@dataclass
class Edges:
    """Rows of a network file, with each end as a position in `genes`."""

    genes: list[str]
    sources: Ints
    targets: Ints
    weights: Floats | None = None

    @classmethod
    def from_names(
        cls,
        pairs: Sequence[tuple[str, str]],
        weights: Floats | None = None,
        lone_genes: Iterable[str] = (),
    ) -> "Edges":
        genes = sorted({*lone_genes, *chain.from_iterable(pairs)})
        position = {gene: i for i, gene in enumerate(genes)}
        ends = np.array([(position[a], position[b]) for a, b in pairs], dtype=int).reshape(-1, 2)
        return cls(genes, ends[:, 0], ends[:, 1], weights)

    def select(self, rows: np.ndarray) -> "Edges":
        weights = None if self.weights is None else self.weights[rows]
        return Edges(self.genes, self.sources[rows], self.targets[rows], weights)

    def connected(self) -> np.ndarray:
        """Mark the genes that some row names."""
        named = np.zeros(len(self.genes), dtype=bool)
        named[self.sources] = named[self.targets] = True
        return named

    def renamed(self, names: list[str], kept: np.ndarray | None = None) -> "Edges":
        """Give the genes these names, in sorted order, and keep only some that have no edge."""
        genes = sorted({name for i, name in enumerate(names) if kept is None or kept[i]})
        position = {gene: i for i, gene in enumerate(genes)}
        moved = np.array([position.get(name, -1) for name in names], dtype=np.int32)
        return replace(self, genes=genes, sources=moved[self.sources], targets=moved[self.targets])

    def with_complexes_split(self) -> "Edges":
        """Let a complex A_B stand for each of its genes, and join those, as in a KEGG map."""
        members = [name.removeprefix("COMPLEX:").split("_") for name in self.genes]
        weights = np.ones(len(self.sources)) if self.weights is None else self.weights
        rows = zip(self.sources, self.targets, weights, strict=True)
        found = [(pair, w) for a, b, w in rows for pair in product(members[a], members[b])]
        found += [(pair, weights.max()) for genes in members for pair in combinations(genes, 2)]
        pairs, split = zip(*found, strict=True)
        return Edges.from_names(pairs, None if self.weights is None else np.array(split))


def read_edges(
    table: Table,
    ends: tuple[int, int],
    weight: int | None,
    keep: Callable[[Block], np.ndarray] | None = None,
) -> Edges:
    """Read two columns of genes and one of weights, from the rows that `keep` marks."""
    positions: dict[str, int] = {}
    reader, count = NumberReader(table.separator), 0
    pairs, weights, marks = [], [], []
    for block in table.blocks():
        pairs.append(_encode(table, block, ends, positions))
        if weight is not None:
            weights.append(_read_weights(table, block, weight, reader))
        if keep is not None:
            marks.append(keep(block))
        count += len(block.lines)
        check_limit(table.path, "edge rows", count)
        check_limit(table.path, "network genes", len(positions))
    if reader.ambiguity():
        raise NetsvmError(f"{table.path}: {reader.ambiguity()}.")
    sources, targets = np.concatenate(pairs).T
    edges = Edges(list(positions), sources, targets, np.concatenate(weights) if weights else None)
    if keep is None:
        return edges
    edges = edges.select(np.concatenate(marks))
    return edges.renamed(edges.genes, edges.connected())


def _encode(table: Table, block: Block, ends: tuple[int, int], positions: dict[str, int]) -> Ints:
    encoded: pa.DictionaryArray = block.columns(ends).dictionary_encode()
    names, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    if "" in names:
        row, end = divmod(int(np.argmax(codes == names.index(""))), 2)
        raise NetsvmError(
            f"{table.path}, line {block.lines[row]}, column {table.header[ends[end]]!r}: the gene "
            "is missing. Name both ends of the edge, or remove the row."
        )
    # pandas writes a column of Entrez identifiers as 2099.0 if it once had a gap.
    names = [name[:-2] if name[-2:] == ".0" and name[:-2].isdecimal() else name for name in names]
    known = np.array([positions.setdefault(name, len(positions)) for name in names], dtype=np.int32)
    return known[codes].reshape(-1, 2)


def _read_weights(table: Table, block: Block, position: int, reader: NumberReader) -> Floats:
    weights = read_numbers(table, block, np.array([position]), reader).ravel()
    wrong = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(wrong):
        row = wrong[0]
        problem = "negative" if weights[row] < 0 else "missing or infinite"
        raise NetsvmError(
            f"{table.path}, line {block.lines[row]}, column {table.header[position]!r}: the edge "
            f"weight {block.texts(position)[row]!r} is {problem}. Remove such edges, use absolute "
            f"values if these are correlations, or set `weight_column: {UNWEIGHTED}`."
        )
    if (weights > LARGEST_VALUE).any():
        row = weights.argmax()
        raise NetsvmError(
            f"{table.path}, line {block.lines[row]}: the edge weight {weights[row]:g} is too large "
            "to compute with. Correct it, or remove the edge."
        )
    return weights


def weight_position(table: Table, request: NetworkRequest, *usual: str) -> int | None:
    """Find the column of weights that the user names, or else one of the usual names."""
    if request.weight_column is None:
        found = table.find(*usual)
        cells = [] if found is None else [row[found] for row in table.preview]
        if cells and all(re.fullmatch("[A-Za-z ]+", cell) for cell in cells):
            table.logbook.note(
                f"{table.path.name} grades its edges in words, so each has weight 1."
            )
            return None
        return found
    return None if request.weight_column == UNWEIGHTED else table.position(request.weight_column)


def attribute_weights(
    pairs: Sequence[tuple[str, str]],
    attributes: Sequence[Mapping[str, object]],
    request: NetworkRequest,
) -> Floats | None:
    """Take the weights from the edges' attributes: 'weight', unless the user names another."""
    keys = sorted({key for data in attributes for key in data})
    asked = request.weight_column or "weight"
    key = next((key for key in keys if key.casefold() == asked.casefold()), None)
    if asked == UNWEIGHTED or (key is None and request.weight_column is None):
        return None
    texts = [str(data.get(key or asked)) for data in attributes]
    for (source, target), text in zip(pairs, texts, strict=True):
        if not is_number(text):
            raise NetsvmError(
                f"{request.path}: the edge {source} - {target} has no number as its {asked!r}. Set "
                f"`weight_column` to one of {examples([*keys, UNWEIGHTED], 20)}."
            )
    return np.array([float(text.replace(",", ".")) for text in texts])


def refuse_weight_column(request: NetworkRequest) -> None:
    if request.weight_column not in (None, UNWEIGHTED):
        raise NetsvmError(f"{request.path} has no column of weights. Remove `weight_column`.")
