"""Starting the workflow, and finding the files that ship with netsvm."""

import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from netsvm.errors import NetsvmError


def bundled(name: str) -> Path:
    """Give workflow, config or data: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parent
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


def run_workflow(config: Path, cores: str, slurm: bool, extra: list[str]) -> NoReturn:
    """Become Snakemake, so that signals and the exit code need no forwarding.

    Snakemake's own lock outlives a killed run and would block its resumption. The workflow
    holds a lock that dies with the process instead.
    """
    workflow = bundled("workflow")
    where = ["--profile", str(workflow / "profiles" / "slurm")] if slurm else []
    dry = is_dry_run(extra) or slurm
    command = [
        *(sys.executable, "-m", "snakemake", "--snakefile", str(workflow / "Snakefile")),
        *("--configfile", str(config), *([] if dry else ["--quiet", "rules", "host"])),
        *("--local-cores" if slurm else "--cores", cores, *where),
        *("--scheduler", "greedy", "--rerun-incomplete", "--nolock", *extra),
    ]
    sys.stdout.flush()
    os.execv(sys.executable, command)


def is_dry_run(arguments: list[str]) -> bool:
    return bool({"-n", "--dry-run", "--dryrun"} & set(arguments))
