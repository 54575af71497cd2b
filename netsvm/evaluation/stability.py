"""Whether other patients would give the same signature, and how well it predicts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, stream
from netsvm.evaluation.subsets import Labels, Patients, PatientSubset, Population, draw_pair
from netsvm.graph.smoother import Smoother
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.classes import TwoClasses
from netsvm.signatures.agreement import nogueira, overlap, replication
from netsvm.signatures.ensembles import Rankings
from netsvm.signatures.evidence import Evidence, Subset
from netsvm.signatures.selectors import SELECTORS
from netsvm.signatures.stepwise import plain_svm_weights

SIGNATURE = ["selector", "ensemble", "size"]


class SignatureSpec(NamedTuple):
    """One way to choose genes."""

    selector: str
    ensemble: str
    size: int


@dataclass(frozen=True)
class Protocol:
    """How signatures are chosen and scored."""

    bootstraps: int = 20
    C: float = 0.1
    classifier: str = "centroid"
    seed: int = 0


class Chooser:
    """Gives some patients' signatures, and ranks the genes only once for each selector."""

    def __init__(
        self, patients: Patients, smoother: Smoother, protocol: Protocol, seed: int
    ) -> None:
        self._patients = patients
        self._subset = Subset(patients.values, smoother)
        self._protocol = protocol
        self._seed = seed
        self._rankings: dict[tuple[str, int], Rankings] = {}
        self._shared: dict[tuple[Outcome, int], Evidence] = {}

    def signatures(self, specs: Sequence[SignatureSpec]) -> Iterator[Ints]:
        depth = max((spec.size for spec in specs), default=0)
        for spec in specs:
            yield self._ranked(spec.selector, depth).signature(spec.size, spec.ensemble)

    def _ranked(self, name: str, depth: int) -> Rankings:
        selector = SELECTORS[name]
        depth = depth if selector.stops_at_depth else 0
        if (name, depth) not in self._rankings:
            evidence = self._evidence(self._patients.labels(selector.serves), depth)
            rankings = Rankings(name, evidence, self._seed, self._protocol.bootstraps)
            self._rankings[name, depth] = rankings
        return self._rankings[name, depth]

    def _evidence(self, labels: Labels, depth: int) -> Evidence:
        """Selectors that see the same evidence share its statistics."""
        outcome, rows, y, _ = labels
        evidence = Evidence(self._subset, rows, y, depth, self._protocol.C, outcome)
        return self._shared.setdefault((outcome, depth), evidence)


class SignaturePair(NamedTuple):
    """The genes that two subsets chose in the same way."""

    spec: SignatureSpec
    subsets: Sequence[PatientSubset]
    genes: Sequence[Ints]

    @property
    def overlap(self) -> float:
        return overlap(*self.genes)

    def agreement(self) -> dict[str, float]:
        first, second = self.genes
        candidates = self.subsets[0].choosing.values.shape[1]
        return {"overlap": self.overlap, "nogueira": nogueira(first, second, candidates)}

    def replication(self) -> float:
        values = [
            replication(subset.choosing.statistic[genes], subset.testing.statistic[genes])
            for subset, genes in zip(self.subsets, self.genes, strict=True)
        ]
        return float(np.mean(values))

    def accuracy(self, protocol: Protocol, views: int | None = None) -> dict[str, float]:
        """Give the metric of each view of the outcome, or of the first `views`."""
        first, second = (
            _accuracy(subset, genes, protocol, views)
            for subset, genes in zip(self.subsets, self.genes, strict=True)
        )
        return {metric: (first[metric] + second[metric]) / 2 for metric in first}


class SubsetPair:
    """Two subsets on one network. `purpose` names the pair, and fixes its ties and bootstraps."""

    def __init__(
        self,
        subsets: Sequence[PatientSubset],
        smoother: Smoother,
        protocol: Protocol,
        *purpose: object,
    ) -> None:
        seeds = stream(protocol.seed, "signatures", *purpose).integers(2**31, size=2).tolist()
        self._subsets = subsets
        self._choosers = [
            Chooser(subset.choosing, smoother, protocol, seed)
            for subset, seed in zip(subsets, seeds, strict=True)
        ]

    def signatures(self, specs: Sequence[SignatureSpec]) -> Iterator[SignaturePair]:
        first, second = (chooser.signatures(specs) for chooser in self._choosers)
        for spec, *genes in zip(specs, first, second, strict=True):
            yield SignaturePair(spec, self._subsets, genes)


def _accuracy(
    subset: PatientSubset, genes: Ints, protocol: Protocol, views: int | None
) -> dict[str, float]:
    """Score a signature from its own genes' unsmoothed values."""
    score = subset.testing.values[:, genes] @ _weights(subset.choosing, genes, protocol)
    return {
        outcome.metric.name: outcome.metric(y, score[rows, None], weights)
        for outcome, rows, y, weights in subset.testing.views[:views]
    }


def _weights(patients: Patients, genes: Ints, protocol: Protocol) -> Floats:
    """Weigh genes by an SVM, or by their covariance with the outcome.

    For classes, that is the difference of the centroids; for follow-up, Cox's score function.
    """
    values = patients.values[:, genes]
    if protocol.classifier == "svm":
        classes = patients.labels([TwoClasses])
        return plain_svm_weights(values[classes.rows], classes.y, protocol.C)
    labels = patients.views[0]
    signal = labels.outcome.signal(labels.y)[:, 0]
    return np.asarray((signal - signal.mean()) @ values)


@dataclass(frozen=True)
class Study:
    """One cohort, or two to be compared, with the network and the way to draw subsets."""

    cohorts: Sequence[Population]
    smoother: Smoother
    protocol: Protocol
    perturbation: str = "hard"

    def subsets(self, pair: int) -> list[PatientSubset]:
        return draw_pair(self.cohorts, self.perturbation, pair, self.protocol.seed)

    def pair(self, pair: int, subsets: Sequence[PatientSubset] | None = None) -> SubsetPair:
        """Give a pair by its number. Its `subsets` may be given, if they are already drawn."""
        drawn = subsets or self.subsets(pair)
        return SubsetPair(drawn, self.smoother, self.protocol, self.perturbation, pair)

    def permuted(self, rng: np.random.Generator) -> Study:
        cohorts = [cohort.permuted(rng) for cohort in self.cohorts]
        return Study(cohorts, self.smoother, self.protocol, self.perturbation)


def measure_pair(
    study: Study,
    pair: int,
    specs: Sequence[SignatureSpec],
    profiled: Sequence[SignatureSpec] = (),
) -> dict[str, pd.DataFrame]:
    """Measure one pair of subsets, and the same on permuted labels.

    Each pair has its own permutation, so that the mean over pairs is what chance gives.

    Returns
    -------
    dict of DataFrame
        "stability_pairs" has a row for each of `specs`, and "profile_pairs" for each of
        `profiled`. "chosen_genes" lists the columns that each subset chose for `specs`.
    """
    protocol = study.protocol
    real = study.pair(pair)
    null = study.permuted(stream(protocol.seed, "permuted pair", study.perturbation, pair))
    rows = []
    chosen = []
    for found, by_chance in zip(
        real.signatures(specs), null.pair(pair).signatures(specs), strict=True
    ):
        permuted = by_chance.agreement() | by_chance.accuracy(protocol)
        rows.append(
            {
                **found.spec._asdict(),
                **found.agreement(),
                **found.accuracy(protocol),
                "replication": found.replication(),
                "genes_reached": np.mean([len(genes) for genes in found.genes]),
                **{f"{name}_permuted": value for name, value in permuted.items()},
            }
        )
        chosen += [(*found.spec, gene) for genes in found.genes for gene in genes]
    profile = [
        (*found.spec, found.overlap, found.replication()) for found in real.signatures(profiled)
    ]
    tables = {
        "stability_pairs": pd.DataFrame(rows),
        "profile_pairs": pd.DataFrame(profile, columns=[*SIGNATURE, "overlap", "replication"]),
        "chosen_genes": pd.DataFrame(chosen, columns=[*SIGNATURE, "gene"]),
    }
    named = {"perturbation": study.perturbation, "pair": pair}
    return {name: table.assign(**named) for name, table in tables.items()}


def whole_signatures(study: Study, specs: Sequence[SignatureSpec]) -> pd.DataFrame:
    """List the columns that all the patients of one cohort choose, best first."""
    (cohort,) = study.cohorts
    patients = cohort.whole()
    seed = int(stream(study.protocol.seed, "whole signature").integers(2**31))
    chooser = Chooser(patients, study.smoother, study.protocol, seed)
    rows = [
        (*spec, rank, gene, patients.statistic[gene])
        for spec, genes in zip(specs, chooser.signatures(specs), strict=True)
        for rank, gene in enumerate(genes, start=1)
    ]
    return pd.DataFrame(rows, columns=[*SIGNATURE, "rank", "gene", "statistic"])
