"""Today's code against release 0.2.0, end to end: wall time, CPU time, verdicts and AUCs.

A study is `small` (90 patients × 120 genes, with four models, a test cohort and stability),
`example` (the release's own), or the path of a config that the release runs too. Both sides start
with their code compiled and an empty results folder. It needs git, and this repository's history.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from benchmarks.measure import CORES, gigaflops, require
from benchmarks.simulate import simulate_world
from benchmarks.steps import by_step

RELEASE = "ef8fe14"
ROOT = Path(__file__).parents[1]
AUC_TOLERANCE = 0.003
BRIEFLY = {"validation": {"repeats": 1}, "controls": {"shuffles": 0}, "gene_sets": None}
"""Enough of a study to compile its code."""


class Run(NamedTuple):
    wall: float
    cpu: float
    output: Path

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.output / "tables" / f"{name}.tsv", sep="\t")


def check_out(folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def small_study(folder: Path) -> dict[str, Any]:
    world = simulate_world(0, modules=8, module_size=15)
    world.genes["measured"] = True
    world.network.edges().to_csv(folder / "network.tsv", sep="\t", index=False)
    cohorts = {}
    for role in ("train", "test"):
        expression, samples = world.cohort(role, 90, signal=0.3)
        files = {kind: str(folder / f"{role}_{kind}.tsv") for kind in ("expression", "samples")}
        expression.T.round(3).to_csv(files["expression"], sep="\t")
        samples.to_csv(files["samples"], sep="\t")
        outcome = {"time": "years", "event": "relapse", "horizon": 5}
        cohorts[role] = {**files, "role": role, "outcome": outcome}
    diffusion = {"name": "diffusion", "t": [1, 3], "normalized": True}
    return {
        "cohorts": cohorts,
        "networks": {"network": str(folder / "network.tsv")},
        "models": {
            "diffusion": {"graph_kernel": diffusion},
            "regularized": {"graph_kernel": "regularized"},
            "pseudoinverse": {"graph_kernel": "pseudoinverse"},
            "logistic": {"graph_kernel": diffusion, "estimator": "logistic"},
        },
        "validation": {"repeats": 2},
        "controls": {"shuffles": 0},
        "stability": {"size": 20},
    }


def read_study(name: str, release: Path, folder: Path) -> dict[str, Any]:
    if name == "small":
        return small_study(folder)
    path = release / "config" / "config.yaml" if name == "example" else Path(name)
    start = release if name == "example" else Path.cwd()
    return dict(_with_whole_paths(yaml.safe_load(path.read_text(encoding="utf-8")), start))


def _with_whole_paths(value: Any, start: Path) -> Any:
    if isinstance(value, dict):
        return {key: _with_whole_paths(part, start) for key, part in value.items()}
    if isinstance(value, str) and (start / value).is_file():
        return str((start / value).resolve())
    return value


def as_released(settings: dict[str, Any]) -> dict[str, Any]:
    """Standardise each test cohort on itself, as the release does, so that the AUCs can agree."""
    cohorts = {
        name: cohort | {"standardize": True} if cohort.get("role") == "test" else cohort
        for name, cohort in settings["cohorts"].items()
    }
    return settings | {"cohorts": cohorts}


def _using(code: Path) -> dict[str, str]:
    """Let Python keep bytecode, without which each job compiles SciPy again."""
    return {**os.environ, "PYTHONPATH": str(code), "PYTHONDONTWRITEBYTECODE": ""}


def run(code: Path, settings: dict[str, Any], folder: Path) -> Run:
    folder.mkdir()
    text = yaml.safe_dump(settings | {"output": "results"}, sort_keys=False)
    (folder / "config.yaml").write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "netsvm", "run", "config.yaml", "--cores", str(CORES)]
    wall, cpu = time.perf_counter(), _cpu_seconds()
    done = subprocess.run(command, cwd=folder, env=_using(code), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return Run(time.perf_counter() - wall, _cpu_seconds() - cpu, folder / "results")


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def show_steps(today: Run) -> None:
    """Give the CPU seconds of each step, from the run's log."""
    steps = by_step(today.output)
    for step, jobs, seconds, _ in steps.itertuples():
        print(f"  {step:20} {seconds:7.1f} s in {jobs} job(s)")
    print(f"  {'Snakemake':20} {today.cpu - steps['seconds'].sum():7.1f} s")
    print(f"  The cores were busy for {today.cpu / today.wall / CORES:.0%} of the wall time.")
    print(f"  The largest process had {steps['megabytes'].max()} MB.")


def side_by_side(name: str, column: str, old: Run, new: Run) -> pd.DataFrame:
    """Join a table's rows of the release with today's, which may have more."""
    before, after = old.table(name), new.table(name)
    if before.empty:
        return pd.DataFrame(columns=["metric", column, f"{column}_today"])
    names = ["train", "cohort", "network", "model", "baseline", "selector", "metric"]
    keys = [key for key in names if key in before]
    return before.merge(after, "left", keys, suffixes=("", "_today"), validate="one_to_one")


def compare_answers(old: Run, new: Run) -> None:
    tables = [side_by_side(name, "estimate", old, new) for name in ("performance", "transfer")]
    aucs = pd.concat([table[table["metric"] == "auc"] for table in tables if len(table)])
    gap = (aucs["estimate"] - aucs["estimate_today"]).abs().max(skipna=False)
    tables = [side_by_side(n, "verdict", old, new) for n in ("comparisons", "stability_verdicts")]
    same = [equal for table in tables for equal in table["verdict"] == table["verdict_today"]]
    print(f"  {sum(same)} of {len(same)} verdicts agree, and {len(aucs)} AUCs within {gap:.1g}.")
    require(all(same), "a verdict.")
    require(gap <= AUC_TOLERANCE, "an AUC.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["small"], metavar="STUDY")
    studies = parser.parse_args().studies
    print(f"One core does {gigaflops():.0f} GFLOP/s.")
    with tempfile.TemporaryDirectory() as scratch:
        release = check_out(Path(scratch) / "release")
        for number, name in enumerate(studies):
            folder = Path(scratch) / str(number)
            folder.mkdir()
            settings = read_study(name, release, folder)
            run(ROOT, settings | BRIEFLY, folder / "compiling")
            new = run(ROOT, as_released(settings), folder / "today")
            run(release, settings | BRIEFLY, folder / "compiling the release")
            old = run(release, settings, folder / "release")
            print(f"{name}, on {CORES} cores")
            print(f"  wall: {old.wall:.0f} s to {new.wall:.1f} s, × {new.wall / old.wall:.2f}")
            print(f"  CPU:  {old.cpu:.0f} s to {new.cpu:.1f} s, × {new.cpu / old.cpu:.2f}")
            show_steps(new)
            compare_answers(old, new)


if __name__ == "__main__":
    main()
