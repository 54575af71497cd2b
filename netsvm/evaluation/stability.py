"""Whether other patients would give the same signature, and how well it predicts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsvm.arrays import Ints, stream
from netsvm.data.dataset import Dataset
from netsvm.evaluation.nested import random_signature
from netsvm.evaluation.splits import assign_folds
from netsvm.graph.nulls import NULLS
from netsvm.graph.smoother import Smoother
from netsvm.outcomes.metrics import auc
from netsvm.signatures.agreement import nogueira, overlap
from netsvm.signatures.ensembles import Rankings
from netsvm.signatures.evidence import Evidence, Subset
from netsvm.signatures.stepwise import plain_svm_weights

FOLDS = {"hard": 2, "soft": 6}
"""Each subset leaves out one fold: of two, they are disjoint; of six, they share 80%."""


@dataclass(frozen=True)
class Protocol:
    """The signatures to compare, and how to score them."""

    selectors: Sequence[str]
    ensembles: Sequence[str]
    sizes: Sequence[int]
    bootstraps: int = 20
    C: float = 0.1
    classifier: str = "centroid"
    seed: int = 0


class Side(NamedTuple):
    """The patients who choose a signature, and those who test it, each already scaled."""

    values: np.ndarray
    y: Ints
    test_values: np.ndarray
    test_y: Ints
    test_weights: np.ndarray

    def auc(self, genes: Ints, protocol: Protocol) -> float:
        """Score a signature from its own genes' unsmoothed values."""
        values = self.values[:, genes]
        if protocol.classifier == "svm":
            weight = plain_svm_weights(values, self.y, protocol.C)
        else:
            weight = values[self.y == 1].mean(axis=0) - values[self.y == 0].mean(axis=0)
        return auc(self.test_y, self.test_values[:, genes] @ weight, self.test_weights)


def draw_pair(cohorts: Sequence[Dataset], perturbation: str, pair: int, seed: int) -> list[Side]:
    """Give two subsets of one cohort or, for "between", the two cohorts."""
    weights = [data.weights[data.labelled_rows] for data in cohorts]
    cohorts = [data.labelled() for data in cohorts]
    if perturbation == "between":
        own = [(data.scaler()(data.expression), data.y) for data in cohorts]
        return [Side(*own[k], *own[1 - k], weights[1 - k]) for k in (0, 1)]
    data, sides = cohorts[0], []
    fold = assign_folds(data, FOLDS[perturbation], stream(seed, perturbation, pair))
    for out in (fold == 0, fold == 1):
        values = data.take(np.flatnonzero(~out)).scaler()(data.expression)
        sides.append(Side(values[~out], data.y[~out], values[out], data.y[out], weights[0][out]))
    return sides


def measure_pair(
    sides: list[Side],
    smoother: Smoother,
    protocol: Protocol,
    *purpose: object,
    after_selector: Callable[[], None] = lambda: None,
) -> pd.DataFrame:
    """Compare the two sides' signatures, for each selector, ensemble and size."""
    seeds = stream(protocol.seed, "signatures", *purpose).integers(2**31, size=2).tolist()
    depth, genes = max(protocol.sizes), len(smoother.nodes)
    evidence = [
        Evidence(Subset(side.values, smoother), np.arange(len(side.y)), side.y, depth, protocol.C)
        for side in sides
    ]
    rows = []
    for selector in protocol.selectors:
        rankings = [Rankings(selector, evidence[k], seeds[k], protocol.bootstraps) for k in (0, 1)]
        for ensemble, size in product(protocol.ensembles, protocol.sizes):
            first, second = (ranking.signature(size, ensemble) for ranking in rankings)
            rows.append(
                {
                    "selector": selector,
                    "ensemble": ensemble,
                    "size": size,
                    "overlap": overlap(first, second),
                    "nogueira": nogueira(first, second, genes),
                    "auc": (sides[0].auc(first, protocol) + sides[1].auc(second, protocol)) / 2,
                    "genes_reached": (len(first) + len(second)) / 2,
                }
            )
        after_selector()
    return pd.DataFrame(rows)


def real_and_permuted(
    cohorts: Sequence[Dataset],
    smoother: Smoother,
    protocol: Protocol,
    perturbation: str,
    pair: int,
    after_selector: Callable[[], None] = lambda: None,
) -> pd.DataFrame:
    """Measure one pair, and the same on permuted labels.

    Each pair has its own permutation, so that the mean over pairs is what chance gives.
    """
    rng = stream(protocol.seed, "permuted pair", perturbation, pair)
    real, null = (
        measure_pair(
            draw_pair(data, perturbation, pair, protocol.seed),
            smoother,
            protocol,
            perturbation,
            pair,
            after_selector=after_selector,
        )
        for data in (cohorts, [data.permuted(rng) for data in cohorts])
    )
    permuted = null[["overlap", "nogueira", "auc"]].add_suffix("_permuted")
    return real.join(permuted).assign(perturbation=perturbation, pair=pair)


def control_draw(
    cohorts: Sequence[Dataset],
    smoother: Smoother,
    protocol: Protocol,
    perturbation: str,
    pairs: Sequence[int],
    control: str,
    draw: int,
) -> dict[str, float]:
    """Repeat a one-signature protocol with one null held fixed over all the pairs.

    The real network and labels are fixed over the pairs too. A new null for each pair would
    average away the nulls' spread, and make any real figure look significant.
    """
    rng = stream(protocol.seed, control, draw)
    if control == "permuted":
        cohorts = [data.permuted(rng) for data in cohorts]
    elif control in NULLS:
        (smoother,) = NULLS[control]([smoother], rng)
    drawn = ((pair, draw_pair(cohorts, perturbation, pair, protocol.seed)) for pair in pairs)
    if control == "random_signature":
        genes = random_signature(len(smoother.nodes), protocol.sizes[0], draw, protocol.seed)
        return {
            "auc": float(np.mean([s.auc(genes, protocol) for _, sides in drawn for s in sides]))
        }
    tables = [measure_pair(sides, smoother, protocol, perturbation, pair) for pair, sides in drawn]
    return dict(pd.concat(tables)[["overlap", "nogueira", "auc"]].mean())


def summarize_pairs(pairs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Average the pairs. Their spread is only Monte Carlo error, since they share patients."""
    groups = pairs.drop(columns="pair").groupby(keys, sort=False)
    summary = groups.mean().assign(monte_carlo_error=groups["overlap"].sem(), pairs=groups.size())
    return summary.reset_index()
