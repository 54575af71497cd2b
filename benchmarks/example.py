"""Write the simulated example's files. `make data` renews the copies in data/."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.simulate import simulate_world

COHORTS = {"simulated_a": (240, 0.0), "simulated_b": (120, 0.5)}


def write_example(folder: Path) -> None:
    world = simulate_world()
    folder.mkdir(parents=True, exist_ok=True)
    for name, (size, shift) in COHORTS.items():
        expression, samples = world.cohort(name, size, shift=shift)
        _write(expression.T.round(2), folder / f"{name}_expression.tsv.gz")
        _write(samples, folder / f"{name}_samples.tsv")
    _write(world.network.edges().set_index("source"), folder / "simulated_network.tsv")
    _write(world.genes[["module", "effect", "measured"]], folder / "simulated_truth.tsv")
    lines = [
        "\t".join([f"SIMULATED_MODULE_{module:02d}", "simulated", *genes.index]) + "\n"
        for module, genes in world.genes.groupby("module")
    ]
    (folder / "simulated_modules.gmt").write_text("".join(lines), encoding="utf-8")


def _write(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(
        path, sep="\t", compression={"method": "gzip", "mtime": 0} if path.suffix == ".gz" else None
    )


if __name__ == "__main__":
    write_example(Path(sys.argv[1]))
