"""Running the real commands."""

import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
NETSVM = (sys.executable, "-m", "netsvm")
SNAKEMAKE = (sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile")


def call(folder, *command, code=0):
    """Give all that a command printed, if it exits with `code`."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    result = subprocess.run(command, cwd=folder, check=False, **output)
    assert result.returncode == code, result.stdout
    return result.stdout


def save(folder, config, name="config.yaml"):
    (folder / name).write_text(yaml.safe_dump(config, sort_keys=False))
    return name
