"""How time and memory grow with edges, nodes and samples, on simulated inputs."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import netsvm
from benchmarks.inputs import random_network
from benchmarks.measure import alone, fastest, require
from netsvm.graph import loops
from netsvm.graph.solvers import Laplacian

STRING_ROWS, STRING_PROTEINS = 13_700_000, 19_500


def iteration_seconds(nodes: int, edges: int) -> float:
    """Time the sparse product, which is one iteration of either solver."""
    matrix = loops.as_csr(Laplacian(random_network(nodes, edges), False).matrix)
    panels = loops.new_panel(nodes), loops.new_panel(nodes)
    return fastest(loops.subtract_product, matrix, *panels, runs=200)


def fit(nodes: int, samples: int, genes: int, options: dict[str, Any]) -> float:
    """Fit an SVM to an outcome that a tenth of the genes follow, and score it on new samples."""
    network, rng = random_network(nodes, 10 * nodes), np.random.default_rng(0)
    y = rng.integers(2, size=samples + 100)
    values = rng.standard_normal((len(y), genes))
    values[:, : genes // 10] += np.outer(y, np.full(genes // 10, 10 / np.sqrt(genes)))
    X = pd.DataFrame(values, columns=network.genes[-genes:], copy=False)
    model = netsvm.NetworkSVC(network, **{"C": 0.01, **options}).fit(X[:samples], y[:samples])
    return float(model.score(X[samples:], y[samples:]))


def write_string_links(path: Path) -> None:
    rng = np.random.default_rng(0)
    names = np.array([f"9606.SIM{number:011d}" for number in range(STRING_PROTEINS)], dtype=object)
    first, second = rng.integers(STRING_PROTEINS, size=(2, STRING_ROWS // 2))
    columns = {
        "protein1": names[np.append(first, second)],
        "protein2": names[np.append(second, first)],
        "combined_score": np.tile(rng.integers(150, 1000, len(first)), 2),
    }
    compression = {"method": "gzip", "compresslevel": 1}
    pd.DataFrame(columns).to_csv(path, sep=" ", index=False, compression=compression)


def write_expression(path: Path, genes: int, samples: int) -> None:
    table = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (genes, samples)).round(3))
    table.add_prefix("sample").add_prefix("SIM-", axis=0).to_csv(path, sep="\t", index_label="gene")


def read(reader: str, path: Path) -> None:
    getattr(netsvm, reader)(path)


def show_fit(title: str, *arguments: Any) -> None:
    seconds, peak, accuracy = alone(fit, *arguments)
    print(f"  {title:42}{seconds:7.1f} s {peak:5.2f} GB  accuracy {accuracy:.2f}", flush=True)
    require(accuracy > 0.65, f"{title} did not learn the planted signal.")


def main() -> None:
    print("One iteration")
    sizes = [(20_000, 100_000), (20_000, 1_000_000), (200_000, 1_000_000)]
    seconds = [iteration_seconds(*size) for size in sizes]
    for (nodes, edges), time in zip(sizes, seconds, strict=True):
        print(
            f"  {nodes:7,} nodes {edges:9,} edges {1e3 * time:6.2f} ms {time / seconds[0]:5.1f} ×"
        )
    print("200,000 nodes, 2,000,000 edges, 200 samples × 2,000 genes")
    for kernel in (
        netsvm.LaplacianPseudoinverse(),
        netsvm.RegularizedLaplacian(),
        netsvm.Diffusion(normalized=True),
    ):
        show_fit(kernel.name, 200_000, 200, 2000, {"graph_kernel": kernel, "C": 1})
    print("12,000 nodes, 2,000 genes")
    for samples in (500, 1000, 2000, 5000, 10_000, 20_000):
        show_fit(f"{samples:,} samples", 12_000, samples, 2000, {})
    fourier = {"kernel": "rbf", "random_features": 2000, "C": 0.1}
    show_fit("20,000 samples, rbf, 2,000 random features", 12_000, 20_000, 2000, fourier)
    print("Reading")
    with tempfile.TemporaryDirectory() as name:
        links, small, large = (Path(name) / file for file in ("links.gz", "200.tsv", "2000.tsv"))
        write_string_links(links)
        write_expression(small, 20_000, 200)
        write_expression(large, 20_000, 2000)
        for title, reader, path in [
            (f"STRING links, {STRING_ROWS:,} rows", "read_network", links),
            ("20,000 genes × 200 samples", "read_expression", small),
            ("20,000 genes × 2,000 samples", "read_expression", large),
        ]:
            time, peak, _ = alone(read, reader, path)
            print(f"  {title:42}{time:7.1f} s {peak:5.2f} GB", flush=True)


if __name__ == "__main__":
    main()
