"""The commands. Each imports what it needs when it runs, so that --help answers at once."""

import sys
from typing import Annotated

import typer
from typer import Option

from netsvm import __version__
from netsvm.cli import check, describe, init, predict, run
from netsvm.errors import NetsvmError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (init.init, check.check, run.run, predict.predict, describe.describe):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"netsvm {__version__}")
        raise typer.Exit


@app.callback()
def _netsvm(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Predict class and prognosis with models on a gene network, and test whether it helps."""


def main() -> None:
    try:
        app(prog_name="netsvm")
    except (NetsvmError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
