"""Where one run spends its time and memory, step by step."""

import argparse
import re
import tempfile
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.inputs import simulated_config
from benchmarks.measure import CORES, run_pipeline, timed


def by_step(output: Path) -> pd.DataFrame:
    """Give each step's tasks, CPU seconds and largest process, from a run's log."""
    log = (output / "logs" / "netsvm" / "analyse.log").read_text(encoding="utf-8")
    found = re.findall(r"done in ([\d.]+) s, (\d+) MB \[(\w+)\]", log)
    tasks = pd.DataFrame(found, columns=["seconds", "megabytes", "step"])
    steps = tasks.astype({"seconds": float, "megabytes": int}).groupby("step")
    table = steps.agg(
        tasks=("step", "size"), seconds=("seconds", "sum"), megabytes=("megabytes", "max")
    )
    return table.sort_values("seconds", ascending=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", type=Path, help="by default, a simulated one")
    path = parser.parse_args().config
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if path:
            config = yaml.safe_load(path.read_text(encoding="utf-8"))
        else:
            config = simulated_config(folder, 20_000, 865_000, 400, 10_000)
            config["validation"] = {"repeats": 1}
        seconds, _ = timed(run_pipeline, config, folder / "run")
        print(by_step(folder / "run").round(1))
        print(f"{seconds:.0f} s on {CORES} cores")


if __name__ == "__main__":
    main()
