"""FASTA files, with one sequence for each sample, as counts of k-mers."""

import re

from netsvm.data.features import count_kmers
from netsvm.errors import NetsvmError, about
from netsvm.io.counted.matrix import counted_matrix
from netsvm.io.expression.request import ExpressionRequest
from netsvm.io.text.files import InputFile
from netsvm.io.text.matrices import Matrix

SUFFIXES = (".fasta", ".fa", ".fna", ".faa", ".fas")
_NO_RESIDUE = re.compile(r"[^A-Za-z*.\s-]")


def is_fasta(lines: list[str]) -> bool:
    return any(line.startswith(">") for line in lines[:1])


def read_spectrum(request: ExpressionRequest) -> Matrix:
    if request.k is None:
        raise NetsvmError(
            f"{request.path} holds sequences, whose runs of k letters are counted. Set `k`: 6 is "
            "usual for DNA, and 3 for proteins."
        )
    sequences = _read_fasta(request)
    options = {"k": request.k, "reverse_complement": bool(request.reverse_complement)}
    with about(request.path):
        counts = count_kmers(sequences, request.k, bool(request.reverse_complement))
    return counted_matrix(request, list(sequences), counts, "k-mers", options, "Lower `k`.")


def _read_fasta(file: InputFile) -> dict[str, str]:
    """Give each sequence under the first word of its header."""
    parts: dict[str, list[str]] = {}
    name = None
    for number, line in file.lines():
        text = line.strip()
        place = f"{file.path}, line {number}"
        if text.startswith(">"):
            name = _new_name(text, parts, place)
            parts[name] = []
        elif text.startswith((";", "#")):
            continue
        elif name is None:
            raise NetsvmError(
                f"{place}: {text[:30]!r} comes before any header. In FASTA, each sequence follows "
                "a line with '>' and its name."
            )
        elif wrong := _NO_RESIDUE.search(text):
            raise NetsvmError(
                f"{place}: the sequence {name!r} has {wrong[0]!r}, which is no base or amino acid. "
                "Keep letters only, and start each header on a line of its own."
            )
        else:
            parts[name].append(text)
    if not parts:
        raise NetsvmError(f"{file.path} has no sequence. Check that it was saved in full.")
    return {name: "".join(lines) for name, lines in parts.items()}


def _new_name(header: str, taken: dict[str, list[str]], place: str) -> str:
    words = header.removeprefix(">").split()
    if not words or words[0] in taken:
        problem = f"repeats the name {words[0]!r}" if words else "has no name"
        raise NetsvmError(
            f"{place}: the header {problem}. Its first word names the sample, and must be unique."
        )
    return words[0]
