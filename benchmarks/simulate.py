"""Simulated cohorts in the style of breast-cancer studies, with a known answer.

Genes form co-expressed modules on a network with hubs. In a few modules, expression sets the
hazard. The genes are called SIM-0001 and so on, so that none can be taken for a real one.
"""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from netsvm.arrays import stream
from netsvm.graph.network import GeneNetwork

PROGNOSTIC_MODULES = 3


@dataclass(frozen=True)
class World:
    """A network, and each gene's ``module``, ``effect`` and whether it is ``measured``."""

    network: GeneNetwork
    genes: pd.DataFrame
    seed: int

    def cohort(
        self, name: str, size: int, *, signal: float = 0.16, shift: float = 0.0
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Draw the expression (samples × genes) and the sample sheet.

        A planted gene follows the patient's hidden risk with the slope `signal` × effect, against
        noise of variance about 1. `shift` is the size of this cohort's batch effect on each gene.
        """
        rng, genes = stream(self.seed, "cohort", name), self.genes[self.genes["measured"]]
        risk = rng.standard_normal(size)
        activity = rng.standard_normal((size, self.genes["module"].max() + 1))
        values = (
            signal * np.outer(risk, genes["effect"])
            + 0.15 * activity[:, genes["module"]]
            + rng.standard_normal((size, len(genes)))
        )
        values *= np.exp(0.3 * shift * rng.standard_normal(len(genes)))
        values += genes["level"].to_numpy() + shift * rng.standard_normal(len(genes))
        index = pd.Index([f"{name}-{number + 1:03d}" for number in range(size)], name="sample")
        return pd.DataFrame(values, index, genes.index), _clinical(risk, rng).set_index(index)


def simulate_world(
    seed: int = 0, modules: int = 40, module_size: int = 20, links: int = 3
) -> World:
    """Grow each module, and a sparse backbone between them, by preferential attachment."""
    rng, size = stream(seed, "world"), modules * module_size
    parts = [nx.barabasi_albert_graph(module_size, links, seed=rng) for _ in range(modules)]
    backbone = rng.permutation(size)[: size // 2]
    hubs = nx.barabasi_albert_graph(len(backbone), 1, seed=rng)
    edges = np.vstack([list(nx.disjoint_union_all(parts).edges), backbone[list(hubs.edges)]])
    names = pd.Index([f"SIM-{number + 1:04d}" for number in rng.permutation(size)], name="gene")
    weights = rng.uniform(0.4, 1, len(edges)).round(3)
    module = np.arange(size) // module_size
    genes = {
        "module": module,
        "effect": np.where(module < PROGNOSTIC_MODULES, (-1) ** module, 0),
        "measured": rng.random(size) < 0.9,
        "level": rng.normal(8, 1.5, size),
    }
    network = GeneNetwork.from_edges(names[edges[:, 0]], names[edges[:, 1]], weights)
    return World(network, pd.DataFrame(genes, names).sort_index(), seed)


def _clinical(risk: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    size = len(risk)
    diameter = np.exp(rng.normal(0.7, 0.4, size))
    relapse = rng.exponential(16 * np.exp(-1.8 * risk - 0.3 * (diameter - 2)))
    follow_up = rng.uniform(4, 15, size)
    columns = {
        "years": np.minimum(relapse, follow_up).round(2),
        "relapse": (relapse <= follow_up).astype(int),
        "age": rng.normal(56, 11, size).round().astype(int),
        "size_cm": diameter.round(1),
        "grade": 1 + np.digitize(0.4 * risk + rng.standard_normal(size), [-0.7, 0.5]),
        "er": np.where(rng.standard_normal(size) - 0.3 * risk > -0.7, "positive", "negative"),
    }
    return pd.DataFrame(columns)
