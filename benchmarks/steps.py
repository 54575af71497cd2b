"""Where one run spends its time and memory, step by step."""

import argparse
import re
import tempfile
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.inputs import simulated_config
from benchmarks.measure import CORES, run_pipeline, timed

USAGE = re.compile(r"done in ([\d.]+) s of CPU time, with (\d+) MB")


def by_step(output: Path) -> pd.DataFrame:
    """Give each rule's jobs, CPU seconds and largest process, from a run's logs."""
    logs = output / "logs" / "netsvm"
    found = [
        (log.relative_to(logs).parts[0].removesuffix(".log"), float(seconds), int(megabytes))
        for log in logs.rglob("*.log")
        for seconds, megabytes in USAGE.findall(log.read_text(encoding="utf-8"))
    ]
    steps = pd.DataFrame(found, columns=["step", "seconds", "megabytes"]).groupby("step")
    table = steps.agg(
        jobs=("step", "size"), seconds=("seconds", "sum"), megabytes=("megabytes", "max")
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
