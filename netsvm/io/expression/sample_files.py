"""Which sample each file of a folder or pattern belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from netsvm.errors import NetsvmError, examples
from netsvm.io.expression.request import ExpressionRequest
from netsvm.io.folders import SAMPLE_FILES, existing_members
from netsvm.io.text.files import InputFile, existing, unpacked_name
from netsvm.io.text.limits import check_limit
from netsvm.io.text.tables import Table, open_table

_SAMPLE_COLUMNS = ("sample", "sample_id", "sample_name", "names")


def sample_files(request: ExpressionRequest) -> dict[str, Path]:
    """Give each sample's file. Samples are named by `file_table`, or else after their files."""
    files = existing_members(request.path, SAMPLE_FILES)
    check_limit(request.path, "samples", len(files))
    if request.file_table is None:
        names = dict(zip(files, _own_names(files), strict=True))
        remedy = "Name the samples in a `file_table`, or give a pattern that fits one file of each."
    else:
        names = _listed_names(files, InputFile(existing(request.file_table), request.logbook))
        remedy = f"Keep one of their rows in {request.file_table}."
    by_sample: dict[str, Path] = {}
    for file, name in names.items():
        if by_sample.setdefault(name, file) != file:
            raise NetsvmError(f"{by_sample[name]} and {file} are both sample {name!r}. {remedy}")
    return by_sample


def _own_names(files: Sequence[Path]) -> list[str]:
    """Name samples after their files or, where all files have one name, after their folders.

    >>> _own_names([Path("a/s1_ReadsPerGene.out.tab"), Path("s2/quant.sf"), Path("s3.txt.gz")])
    ['s1', 's2', 's3']
    """
    stems = list(map(_stem, files))
    all_alike = len(files) > 1 and len(set(stems)) == 1
    return [
        file.absolute().parent.name if all_alike or not stem else stem
        for file, stem in zip(files, stems, strict=True)
    ]


def _stem(file: Path) -> str:
    name = unpacked_name(file)
    for pattern in SAMPLE_FILES:
        ending = pattern.removeprefix("*")
        if name.endswith(ending):
            return name.removesuffix(ending).rstrip("._-")
    return Path(name).stem


def _listed_names(files: list[Path], source: InputFile) -> dict[Path, str]:
    """Read a table from file to sample, such as the GDC's sample sheet."""
    table = open_table(source)
    cells = table.frame(range(len(table.header)), pad=True)
    known = _files_by_reference(files)
    found = {i: [known.get(_reference(text)) for text in cells[i]] for i in cells}
    sample = table.find(*_SAMPLE_COLUMNS)
    best = max(found, key=lambda i: (len(set(found[i]) - {None}), i != sample))
    if not any(found[best]):
        raise NetsvmError(
            f"{source.path} has no column that names the files, such as {files[0]}, by their "
            f"name, their folder or their path. Its columns are {examples(table.header, 12)}."
        )
    samples = cells[_sample_column(table, best)]
    names: dict[Path, str] = {}
    for file, name in zip(found[best], samples, strict=True):
        if file and name and names.setdefault(file, name) != name:
            raise NetsvmError(f"{source.path} gives {file} to {names[file]!r} and to {name!r}.")
    if not names:
        raise NetsvmError(f"{source.path} gives no file a sample. Fill in the sample names.")
    absent = [name for file, name in zip(found[best], samples, strict=True) if not file]
    unlisted = [str(file) for file in files if file not in names]
    source.logbook.leave_out("sample", absent, f"in {source.path.name}, but without a file")
    source.logbook.leave_out("sample", unlisted, f"a file that {source.path.name} does not name")
    return names


def _files_by_reference(files: list[Path]) -> dict[str, Path]:
    """Give the file behind each stem, folder or end of a path that fits only one."""
    fitting = defaultdict(set)
    for file in files:
        parts = file.absolute().parts
        ends = (Path(*parts[start:]).as_posix() for start in range(len(parts)))
        for reference in _stem(file), parts[-2], *ends:
            fitting[_reference(reference)].add(file)
    return {text: found.pop() for text, found in fitting.items() if text and len(found) == 1}


def _reference(text: str) -> str:
    return text.replace("\\", "/").removeprefix("./").removesuffix("/").removesuffix(".gz")


def _sample_column(table: Table, file_column: int) -> int:
    position = table.find(*_SAMPLE_COLUMNS)
    if position is None and len(table.header) == 2:
        return 1 - file_column
    if position is None:
        raise NetsvmError(
            f"{table.path} has no column 'sample' or 'Sample ID', only "
            f"{examples(table.header, 12)}. Give that title to the column of sample names."
        )
    return position
