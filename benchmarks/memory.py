"""The peak memory of each kind of job, in one repeat of a run with all three graph kernels."""

import argparse
import re
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.inputs import simulated_config, three_kernels
from benchmarks.measure import run_pipeline, timed


def jobs(results: Path) -> pd.DataFrame:
    """Read the seconds and megabytes that each job logged."""
    rows = [
        (log.relative_to(results / "logs").parts[0].removesuffix(".log"), *map(int, found))
        for log in (results / "logs").rglob("*.log")
        for found in re.findall(r"done in (\d+) s, (\d+) MB", log.read_text())
    ]
    return pd.DataFrame(rows, columns=["step", "seconds", "megabytes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", metavar="EXPRESSION SAMPLES COLUMN POSITIVE NETWORK")
    inputs = parser.parse_args().inputs
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if inputs:
            config = three_kernels({"expression": inputs[0], "samples": inputs[1]}, *inputs[2:])
        else:
            config = simulated_config(folder, 20_000, 865_000, 400, 10_000)
        seconds, _ = timed(run_pipeline, {**config, "validation": {"repeats": 1}}, folder / "run")
        print(jobs(folder / "run").groupby("step").max(), f"{seconds:.0f} s in all", sep="\n")


if __name__ == "__main__":
    main()
