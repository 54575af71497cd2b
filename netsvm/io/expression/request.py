"""What the reader of any format of matrix is given."""

from dataclasses import dataclass
from pathlib import Path

from netsvm.io.text.files import InputFile


@dataclass(frozen=True, kw_only=True)
class Request(InputFile):
    """A file or folder, with the options that only some formats take. Unset ones are None."""

    gene_column: str | int | None = None
    value_column: str | int | None = None
    file_table: Path | None = None
