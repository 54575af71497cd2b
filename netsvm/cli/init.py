"""``netsvm init``."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netsvm.cli.check import check
from netsvm.cli.common import bundled
from netsvm.errors import NetsvmError, about


def init(
    folder: Annotated[Path, Argument(metavar="[DIR]")] = Path(),
    expression: Annotated[str | None, Option(metavar="FILE", help="Your matrix.")] = None,
    samples: Annotated[str | None, Option(metavar="FILE", help="Your clinical table.")] = None,
    time: Annotated[str, Option(metavar="COLUMN", help="Follow-up; or FROM,TO of dates.")] = "",
    event: Annotated[str, Option(metavar="COLUMN", help="Who had the event.")] = "",
    horizon: Annotated[float | None, Option(help="Give risks by this time.")] = None,
    column: Annotated[str, Option("--column", help="A column of classes or numbers.")] = "",
    positive: Annotated[str, Option(metavar="VALUE", help="Of two classes, the positive.")] = "",
    covariates: Annotated[str, Option(metavar="A,B", help="Clinical columns to beat.")] = "",
    network: Annotated[str, Option(help="STRING, a file, or none.  [default: STRING]")] = "",
) -> None:
    """Write a config for your files, and check it. Without files, write a simulated example."""
    from netsvm.study.first_config import first_config

    config = folder / "config.yaml"
    keys = {
        "time": _names(time),
        "event": event,
        "horizon": horizon,
        "column": column,
        "positive": positive,
    }
    outcome = {key: value for key, value in keys.items() if value}
    if not (expression or samples or outcome or covariates or network):
        start_project(folder)
        print(f"Wrote {config} and its data. In that folder: netsvm run config.yaml")
        return
    if not expression:
        raise NetsvmError("name your files, with --expression FILE --samples FILE.")
    if config.exists():
        raise NetsvmError(f"{config} exists already. Edit it, or choose another folder.")
    chosen = None if network.casefold() == "none" else network or _string_if_at_hand(folder)
    text = first_config(
        folder, expression, samples or expression, outcome, _names(covariates), chosen
    )
    folder.mkdir(parents=True, exist_ok=True)
    config.write_text(text, encoding="utf-8")
    print(f"Wrote {config}:\n\n{text}")
    with about(f"{config} was written, but needs a change"):
        check(config)
    print(f"Next: netsvm run {shlex.quote(str(config))}")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _string_if_at_hand(folder: Path) -> str | None:
    from netsvm.io.downloads import NAMED, DownloadError, fetch

    print("Fetching STRING, HGNC and the Hallmark sets, unless they are in the cache.")
    try:
        for name in NAMED:
            fetch(name, folder / "downloads")
    except DownloadError as error:
        print(f"Warning: {error}")
        print("The study has no network until you add `networks: {string: STRING}`.")
        return None
    return "STRING"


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
