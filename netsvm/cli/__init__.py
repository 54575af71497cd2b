"""The commands. Each imports what it needs when it runs, so that --help answers at once."""

from __future__ import annotations

import re
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netsvm import __version__
from netsvm.account import Account
from netsvm.cli import launch
from netsvm.errors import NetsvmError, NetsvmWarning

if TYPE_CHECKING:
    from netsvm.config.run import Config

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
ConfigFile = Annotated[Path, Argument(help="The YAML config; its paths start from here.")]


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
    """Classify tumours with SVMs that are smooth on a gene network, and test whether it helps."""


@app.command()
def init(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path()) -> None:
    """Write a commented config, with a simulated example that runs as it is."""
    launch.start_project(folder)
    print(f"Wrote {folder / 'config.yaml'} and its data. In that folder: netsvm run config.yaml")


@app.command()
def check(config: ConfigFile) -> None:
    """Show what a run would use: samples, classes, and genes kept, renamed and lost."""
    from netsvm.config.run import load_config
    from netsvm.pipeline.check import check as accounts

    settings = load_config(config)
    for title, account in accounts(settings):
        if account.notes or account.warnings:
            print(title)
            print(*(f"  {line}" for line in _lines(account)), sep="\n")
    print(f"Models: {', '.join(settings.variants())}\nThe config is ready to run.")


@app.command()
def run(
    config: ConfigFile,
    extra: Annotated[list[str] | None, Argument(metavar="[-- SNAKEMAKE ARGS]")] = None,
    cores: Annotated[str, Option("--cores", "-c", metavar="N", help="Cores to use.")] = "all",
    slurm: Annotated[bool, Option("--slurm", help="Submit the jobs to Slurm.")] = False,
) -> None:
    """Run the analysis, or resume it. Only what is missing or out of date is computed."""
    from netsvm.config.run import load_config

    settings = load_config(config)
    command = launch.workflow_command(config, cores, slurm, extra or [])
    if not launch.is_dry_run(extra or []) and _inputs_are_news(settings, config):
        from netsvm.pipeline.check import check as accounts

        for title, account in accounts(settings):
            for text in account.warnings:
                print(f"Warning: {title}: {text}", file=sys.stderr)
    launch.become(command)


@app.command()
def predict(
    model: Annotated[Path, Argument(help="A .netsvm file.")],
    expression: Annotated[Path, Argument(help="The new patients' expression.")],
    output: Annotated[Path, Option("--output", "-o", help="The TSV file to write.")],
    standardize: Annotated[
        bool, Option("--standardize", help="Standardise the cohort on its own, for a new platform.")
    ] = False,
    allow_missing: Annotated[
        bool, Option("--allow-missing", help="Go on when over half the model's weight is missing.")
    ] = False,
    explain: Annotated[
        int, Option(min=0, metavar="N", help="List each patient's N largest gene contributions.")
    ] = 0,
    transform: Annotated[
        str | None, Option(help="none, log2 or log_cpm.  [default: as in training]")
    ] = None,
    genes_in: Annotated[str | None, Option(help="rows or columns.")] = None,
    sheet: Annotated[str | None, Option(help="The expression's sheet in a workbook.")] = None,
    probes: Annotated[Path | None, Option(help="A table from probes to genes.")] = None,
    gene_column: Annotated[str | None, Option(help="The probe table's column of genes.")] = None,
    identifiers: Annotated[
        Path | None, Option(help="A table of gene names, such as HGNC's.")
    ] = None,
    sample_column: Annotated[
        str | None, Option(help="The column of --samples that names the samples.")
    ] = None,
    samples: Annotated[Path | None, Option(help="The covariates, if the model uses any.")] = None,
    matrix: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="Another matrix that the model uses.")
    ] = None,
) -> None:
    """Score new patients with a saved model. For research, not for clinical decisions."""
    from netsvm.pipeline import predict as step

    matrices = {
        name: Path(file) for name, _, file in (text.partition("=") for text in matrix or [])
    }
    if Path() in matrices.values():
        raise NetsvmError("--matrix takes NAME=FILE, with the matrix's name in the config.")
    if output.is_dir() or output.suffix.casefold() in (".xlsx", ".xls", ".csv"):
        raise NetsvmError(f"--output must name a tab-separated file, such as scores.tsv: {output}")
    read = [model, expression, probes, identifiers, samples, *matrices.values()]
    if output.resolve() in [path.resolve() for path in read if path]:
        raise NetsvmError(f"{output} is one of the inputs. Choose another --output.")
    reading = (transform, genes_in, sheet, probes, gene_column, identifiers)
    data = step.NewData(expression, *reading, samples, sample_column, matrices)
    account = Account()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", NetsvmWarning)
        options = {"standardize": standardize, "allow_missing": allow_missing}
        try:
            step.predict(model, data, output, account, explain=explain, **options)
        except NetsvmError as error:
            raise NetsvmError(_as_flags(str(error))) from None
    account.warnings += [str(warning.message) for warning in caught]
    print(*map(_as_flags, _lines(account)), sep="\n", file=sys.stderr)


def _as_flags(text: str) -> str:
    """Word the readers' remedies for `netsvm predict`, which has flags and no config."""
    keys = r"`(transform|probes|identifiers|genes_in|gene_column|sample_column|sheet):?( \w+)?`"
    return re.sub(keys, lambda found: f"--{found[1].replace('_', '-')}{found[2] or ''}", text)


def _lines(account: Account) -> list[str]:
    return account.notes + [f"Warning: {text}" for text in account.warnings]


def _inputs_are_news(settings: Config, config: Path) -> bool:
    """Tell whether the config or an input is missing, or newer than the last run's provenance."""
    from netsvm.pipeline.plan import Plan

    plan = Plan(settings)
    files, last = [config, *plan.files(settings).values()], plan.output / "provenance.json"
    if not all(path.exists() for path in [*files, last]):
        return True
    return max(path.stat().st_ctime for path in files) > last.stat().st_ctime


def main() -> None:
    try:
        app(prog_name="netsvm")
    except (NetsvmError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
