"""The downloads of STRING, BioGRID, Reactome and HIPPIE."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from netsvm.errors import NetsvmError, examples
from netsvm.io.networks.edges import Edges, NetworkRequest, read_edges, weight_position
from netsvm.io.text.files import InputFile
from netsvm.io.text.tables import Block, Table, open_table, text_table
from netsvm.logbook import Logbook

_STRING_PROTEIN = re.compile(r"\d+\.[A-Za-z]\S+")
_TAXA = {"human": "9606", "mouse": "10090", "rat": "10116", "yeast": "559292"}


def read_string(request: NetworkRequest) -> Edges:
    """Read a links file or a web export, with scores on 0 to 1."""
    table = open_table(request)
    word = "protein" if table.find("node1") is None else "node"
    ends = table.require(f"{word}1"), table.require(f"{word}2")
    if request.weight_column is None:
        table.require("combined_score")
    edges = read_edges(table, ends, weight_position(table, request, "combined_score"))
    if edges.weights is not None and edges.weights.max() > 1:
        if edges.weights.max() > 1000:
            raise NetsvmError(
                f"{request.path} has the score {edges.weights.max():g}, but STRING's end at 1000. "
                "Set `format: edge_list` to take the scores as they are."
            )
        edges.weights /= 1000
        request.logbook.note(f"The scores of {request.path.name} were divided by 1000.")
    return edges


def name_proteins(edges: Edges, info: Path | None, path: Path, logbook: Logbook) -> Edges:
    """Replace STRING's protein identifiers by the names in its info file."""
    if info is None:
        if all(map(_STRING_PROTEIN.fullmatch, edges.genes)):
            logbook.warn(
                f"{path.name} names proteins ({examples(edges.genes, 2)}), not genes. Set `info` "
                "to STRING's protein.info file to get gene symbols."
            )
        return edges
    names = _protein_names(info, logbook)
    unknown = [protein for protein in edges.genes if protein not in names]
    if len(unknown) == len(edges.genes):
        raise NetsvmError(
            f"{info} names none of the proteins of {path}. It has {examples(names, 2)}; the "
            f"network has {examples(unknown, 2)}. Use the `info` of the same organism and version."
        )
    if unknown:
        logbook.warn(
            f"{info.name} has no name for {len(unknown):,} of the network's proteins "
            f"({examples(unknown, 3)}), which keep their identifiers. Check its version."
        )
    named = edges.renamed([names.get(protein, protein) for protein in edges.genes])
    logbook.note(
        f"{info.name} names the {len(edges.genes):,} proteins as {len(named.genes):,} genes."
    )
    return named


def _protein_names(info: Path, logbook: Logbook) -> dict[str, str]:
    table = text_table(info, InputFile(info, logbook).lines(), logbook, quoted=False)
    name = table.require("preferred_name")
    cells = table.frame([0, name], pad=True)
    return {protein: gene for protein, gene in zip(cells[0], cells[name], strict=True) if gene}


def read_reactome(request: NetworkRequest) -> Edges:
    table = open_table(request)
    ends = table.require("Gene1"), table.require("Gene2")
    return read_edges(table, ends, weight_position(table, request, "Score"))


def read_hippie(request: NetworkRequest) -> Edges:
    """Read rows of a protein, its Entrez gene, a second such pair, a score and the evidence."""
    table = open_table(request)
    table.drop_header()
    if len(table.header) < 5 or not table.preview[0][1].isdecimal():
        raise NetsvmError(
            f"{request.path} is not laid out as HIPPIE's download is, with Entrez identifiers in "
            "columns 2 and 4. Use the file as it came, or set `source_column` and `target_column`."
        )
    note_entrez_names(request)
    return read_edges(table, (1, 3), weight_position(table, request, "5"))


def note_entrez_names(request: NetworkRequest) -> None:
    request.logbook.note(
        f"The genes of {request.path.name} have Entrez identifiers. To match them to gene "
        "symbols, set `identifiers`."
    )


def read_biogrid(request: NetworkRequest) -> Edges:
    """Read the interactions within one organism. Scores differ by study, so none is used."""
    table = text_table(request.path, request.lines(), request.logbook, quoted=False)
    first, second = (table.require(f"Official Symbol Interactor {end}") for end in "AB")
    rows = _BiogridRows(table, (first, second), request.organism)
    edges = read_edges(table, (first, second), weight_position(table, request), rows.keep)
    rows.check(len(edges.sources))
    return edges


def is_organism(asked: str | int | None, taxon: str, name: str) -> bool:
    """Tell whether the option `organism` admits a taxon. Without the option, any is admitted."""
    if asked is None:
        return True
    words = " ".join(str(asked).replace("_", " ").split()).casefold()
    return _TAXA.get(words, words) in (taxon, name.casefold(), name.casefold().split(" (")[0])


def one_organism(asked: str | int | None, seen: Counter[tuple[str, str]], path: Path) -> str:
    """Give the taxon of the one organism that is meant, among the taxa and names in a file."""
    taxa = {taxon for taxon, name in seen if is_organism(asked, taxon, name)}
    if len(taxa) != 1:
        listed = (f"{taxon} ({name})" for (taxon, name), _ in seen.most_common())
        given = "" if asked is None else f", not {asked!r}"
        raise NetsvmError(
            f"{path} has interactions of {examples(listed, 12)}. Set `organism` to the number "
            f"or name of one of them{given}."
        )
    return taxa.pop()


class _BiogridRows:
    """Chooses the rows of one organism, and counts what it sees on the way."""

    def __init__(self, table: Table, ends: tuple[int, int], organism: str | int | None) -> None:
        self.table = table
        self.ends = ends
        self.organism = organism
        self.taxa = [table.require(f"Organism ID Interactor {end}") for end in "AB"]
        self.names = [table.require(f"Organism Name Interactor {end}") for end in "AB"]
        self.seen: Counter[tuple[str, str]] = Counter()
        self.kinds: Counter[str] = Counter()

    def keep(self, block: Block) -> np.ndarray:
        kept = np.ones(len(block.lines), dtype=bool)
        for taxon, name, end in zip(self.taxa, self.names, self.ends, strict=True):
            organisms = list(zip(block.texts(taxon), block.texts(name), strict=True))
            self.seen.update(organisms)
            wanted = set(filter(self._is_wanted, set(organisms)))
            kept &= np.array([organism in wanted for organism in organisms])
            kept &= np.array(block.texts(end)) != "-"
        kinds = np.array(block.texts(self.table.require("Experimental System Type")))
        self.kinds.update(kinds[kept].tolist())
        return kept

    def _is_wanted(self, organism: tuple[str, str]) -> bool:
        return is_organism(self.organism, *organism)

    def check(self, kept: int) -> None:
        path = self.table.path
        one_organism(self.organism, self.seen, path)
        kinds = " and ".join(f"{count:,} {kind}" for kind, count in self.kinds.most_common())
        self.table.logbook.note(
            f"{path.name}: {kinds or 'no'} interactions were kept, and "
            f"{self.seen.total() // 2 - kept:,} with another organism or no symbol were left out."
        )
