"""What the commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from netsvm.logbook import Logbook

ConfigFile = Annotated[Path, Argument(help="The YAML config; its paths start from here.")]


def bundled(name: str) -> Path:
    """Give workflow, config or data: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "bundled" / name if (package / "bundled").is_dir() else package.parent / name


def logbook_lines(logbook: Logbook) -> list[str]:
    return logbook.notes + [f"Warning: {text}" for text in logbook.warnings]
