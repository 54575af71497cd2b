"""Starting the workflow, and finding the files that ship with netsvm."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from netsvm.errors import NetsvmError


def bundled(name: str) -> Path:
    """Give workflow, config or data: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "bundled" / name if (package / "bundled").is_dir() else package.parent / name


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


def workflow_command(config: Path, cores: str, slurm: bool, extra: list[str]) -> list[str]:
    """Give the call of Snakemake.

    Its own lock outlives a killed run and would block the resumption. The workflow holds a lock
    that dies with the process instead.
    """
    if cores != "all" and not (cores.isdecimal() and int(cores) > 0):
        raise NetsvmError(f"--cores must be a number from 1, or all, not {cores!r}.")
    if slurm and find_spec("snakemake_executor_plugin_slurm") is None:
        raise NetsvmError("--slurm needs snakemake-executor-plugin-slurm: install the extra slurm.")
    workflow = bundled("workflow")
    if slurm:
        where = ["--profile", str(workflow / "profiles" / "slurm")]
        where += [] if cores == "all" else ["--local-cores", cores]
    else:
        where = [*([] if is_dry_run(extra) else ["--quiet", "rules", "host"]), "--cores", cores]
    return [
        *(sys.executable, "-m", "snakemake", "--snakefile", str(workflow / "Snakefile")),
        *("--configfile", str(config), *where),
        *("--scheduler", "greedy", "--rerun-incomplete", "--nolock", *extra),
    ]


def become(command: list[str]) -> NoReturn:
    """Replace this process, so that signals and the exit code need no forwarding."""
    sys.stdout.flush()
    os.execv(command[0], command)


def is_dry_run(arguments: list[str]) -> bool:
    return bool({"-n", "--dry-run", "--dryrun"} & set(arguments))
