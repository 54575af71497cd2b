"""Recognising one sample under the names that different programs give it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

_BARCODE = re.compile(r"TCGA[-._]\w\w[-._]\w{4}([-._]\d\d[A-Z]?([-._]\w+)*)?", re.IGNORECASE)
_TYPED_BARCODE = re.compile(
    r"TCGA([-._ ]?)[A-Z\d]{2}\1[A-Z\d]{4}[-._ ]?(?P<type>\d\d)(?!\d)", re.IGNORECASE
)
_ALIGNMENT_SUFFIX = re.compile(
    r"([._-]?(Aligned|sortedByCoord|out)|[._-](sorted|sort|dedup|markdup))*\.(bam|sam|cram)$"
    r"|\.cel(\.gz)?$|\.AVG_Signal$",
    re.IGNORECASE,
)


@dataclass
class SampleMatch:
    """Which of the other side's names each name has, and why some have none."""

    pairs: dict[str, str] = field(default_factory=dict)
    ambiguous: list[str] = field(default_factory=list)
    not_tumours: list[str] = field(default_factory=list)


def match_samples(names: Sequence[str], others: Sequence[str]) -> SampleMatch:
    """Pair the expression's sample names with a table's, one to one.

    >>> match_samples(["X1.a", "/data/s2.bam", "s3"], ["1-a", "S2"]).pairs
    {'X1.a': '1-a', '/data/s2.bam': 'S2'}
    """
    match = SampleMatch()
    for key in (str, spelling, _file_stem):
        _pair(match, names, others, key)
    # A vial, a sample, a patient: cut longer barcodes to the length that one side uses.
    lengths = {len(name) for name in (*names, *others) if _BARCODE.fullmatch(name)}
    for length in sorted(lengths & {12, 15, 16}, reverse=True):
        _pair_barcodes(match, names, others, length)
    match.ambiguous = [name for name in dict.fromkeys(match.ambiguous) if name not in match.pairs]
    return match


def match_spellings(names: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Pair names that are equal, or equal but for letter case and R's `make.names`."""
    match = SampleMatch()
    for key in (str, spelling):
        _pair(match, names, others, key)
    return match.pairs


def sample_type(name: str) -> int | None:
    """Give the sample type of the TCGA barcode in a name. Tumours have types below 10.

    >>> sample_type("bams/tcga.a1.a0sd.11a.bam"), sample_type("TCGA-A1-A0SD")
    (11, None)
    """
    found = _TYPED_BARCODE.search(name)
    return int(found["type"]) if found else None


def barcode_patient(name: str) -> str | None:
    """Give the patient of a TCGA barcode."""
    return re.sub(r"[._]", "-", name[:12].upper()) if _BARCODE.fullmatch(name) else None


def spelling(name: str) -> str:
    """Give what is left of a name after R's `make.names` and a passage through numbers."""
    text = re.sub(r"[^\w]", ".", re.sub(r"^X(?=[\d\W_])", "", name.strip())).casefold()
    text = re.sub(r"^(\d+)\.0$", r"\1", text)  # As pandas writes a column that had a gap.
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def _file_stem(name: str) -> str:
    if not _ALIGNMENT_SUFFIX.search(name):
        return spelling(name)
    *folders, file = re.split(r"[/\\]", name)
    stem = _ALIGNMENT_SUFFIX.sub("", file)
    # STAR and TopHat give every file the same name, in a folder named after the sample.
    return spelling(folders[-1] if folders and stem in ("", "accepted_hits") else stem)


def _pair_barcodes(
    match: SampleMatch, names: Sequence[str], others: Sequence[str], length: int
) -> None:
    def key(name: str) -> str:
        return re.sub(r"[._]", "-", name[:length].upper())

    ours, theirs = (
        [name for name in side if len(name) >= length and _BARCODE.fullmatch(name)]
        for side in (names, others)
    )
    whole = {key(name) for name in ours + theirs if len(name) == length}
    ours, theirs = ([name for name in side if key(name) in whole] for side in (ours, theirs))
    if length == 12:
        # Sample types from 10 up are normal tissue, which a patient's row does not describe.
        patients = {key(name) for name in theirs if len(name) == 12}
        normal = {name for name in ours + theirs if name[13:15] >= "10"}
        match.not_tumours = [
            name
            for name in ours
            if name in normal and key(name) in patients and name not in match.pairs
        ]
        ours, theirs = ([name for name in side if name not in normal] for side in (ours, theirs))
    _pair(match, ours, theirs, key)


def _pair(
    match: SampleMatch, names: Sequence[str], others: Sequence[str], key: Callable[[str], str]
) -> None:
    """Add the pairs whose key belongs to one name on each side."""
    if len(match.pairs) == len(others) == len(names):
        return
    taken, theirs = set(match.pairs.values()), _grouped(others, key)
    for shared, group in _grouped(names, key).items():
        free = [other for other in theirs.get(shared, []) if other not in taken]
        if free and len(group) == len(theirs[shared]) == 1:
            match.pairs.setdefault(group[0], free[0])
        elif free:
            match.ambiguous += group


def _grouped(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in dict.fromkeys(names):
        groups[key(name)].append(name)
    return groups
