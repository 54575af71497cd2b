"""What the reader of any format of matrix is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from netsvm.io.text.files import InputFile


@dataclass(frozen=True, kw_only=True)
class ExpressionRequest(InputFile):
    """A file or folder, with the options that only some formats take. Unset ones are None."""

    gene_column: str | int | None = None
    value_column: str | int | None = None
    file_table: Path | None = None
    variants: Sequence[str] | None = None
    sequenced: Path | None = None
    k: int | None = None
    reverse_complement: bool | None = None
    rounds: int | None = None
    node_label: str | None = None
