"""``netsvm init``."""

import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument

from netsvm.cli.common import bundled
from netsvm.errors import NetsvmError


def init(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path()) -> None:
    """Write a commented config, with a simulated example that runs as it is."""
    start_project(folder)
    print(f"Wrote {folder / 'config.yaml'} and its data. In that folder: netsvm run config.yaml")


def start_project(folder: Path) -> None:
    """Copy the example's config and data, without overwriting anything."""
    copies = {folder / "config.yaml": bundled("config") / "config.yaml"}
    copies |= {folder / "data" / file.name: file for file in bundled("data").glob("simulated_*")}
    for target in copies:
        if target.exists():
            raise NetsvmError(f"{target} exists already. Choose another folder.")
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
