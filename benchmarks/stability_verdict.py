"""How often the verdicts on stability say "helps", at one size and at any size of the profile."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed

from benchmarks.measure import CORES
from benchmarks.scenarios import CLASSES, SCENARIOS, SHUFFLES, scenario
from netsvm.arrays import Floats, stream
from netsvm.config.stability import Stability
from netsvm.evaluation import inference
from netsvm.evaluation.stability import Protocol, SignaturePair, SignatureSpec, Study
from netsvm.evaluation.stability_summaries import max_statistic_p
from netsvm.evaluation.subsets import PatientSubset, Population
from netsvm.graph.nulls import shuffled
from netsvm.outcomes.follow_up import FollowUp
from netsvm.signatures.selectors import without_network

SIZES = Stability().profile
PLANNED = SIZES.index(50)
PAIRS = range(1, 11)
OUTCOMES = {
    "classes": (CLASSES, ["network_ttest", "network_blend"]),
    "follow-up": (FollowUp(), ["network_cox_score", "network_blend"]),
}
Subsets = dict[int, list[PatientSubset]]


def signatures(study: Study, subsets: Subsets, selectors: Sequence[str]) -> list[SignaturePair]:
    specs = [SignatureSpec(name, "single", size) for name, size in product(selectors, SIZES)]
    return [found for pair in PAIRS for found in study.pair(pair, subsets[pair]).signatures(specs)]


def by_size(values: list[float]) -> Floats:
    """Average a measure of `signatures` over the pairs, into the shape (selectors, sizes)."""
    return np.asarray(np.reshape(values, (len(PAIRS), -1, len(SIZES))).mean(axis=0).round(12))


def shuffle_until_settled(
    study: Study, subsets: Subsets, selectors: list[str], real: Floats, gains: Floats
) -> dict[str, Floats]:
    """Give the shuffles' overlaps, for the selectors that beat all of them at some size.

    Of 19 shuffles, one that is as good settles a size, as does the want of a gain.
    """
    is_open = gains > 0
    overlaps = np.full((SHUFFLES, *real.shape), np.nan)
    for draw in range(SHUFFLES):
        left = np.flatnonzero(is_open.any(axis=1))
        if not len(left):
            break
        (smoother,) = shuffled([study.smoother], stream(study.protocol.seed, "shuffled", draw + 1))
        found = signatures(replace(study, smoother=smoother), subsets, [selectors[k] for k in left])
        overlaps[draw, left] = by_size([pair.overlap for pair in found])
        is_open[left] &= overlaps[draw, left] < real[left]
    return {name: overlaps[:, k] for k, name in enumerate(selectors) if is_open[k].any()}


def helps(gains: Floats, p_values: Sequence[float]) -> list[bool]:
    cases = zip(gains, p_values, strict=True)
    return [inference.stability_verdict(*case, SHUFFLES)[0] == inference.HELPS for case in cases]


def trial(kind: str, name: str, seed: int) -> list[dict[str, object]]:
    outcome, selectors = OUTCOMES[kind]
    data, smoother = scenario(name, seed, outcome)
    smoother = smoother.densified()
    study = Study([Population(data)], smoother, Protocol(seed=seed))
    subsets = {pair: study.subsets(pair) for pair in PAIRS}
    found = signatures(study, subsets, [*selectors, without_network(selectors[0], outcome)])
    overlap = by_size([pair.overlap for pair in found])
    replication = by_size([pair.replication() for pair in found])
    gains = overlap[:-1] - overlap[-1]
    shuffles = shuffle_until_settled(study, subsets, selectors, overlap[:-1], gains)
    rows = []
    for k, selector in enumerate(selectors):
        alone = adjusted = [1.0] * len(SIZES)
        if selector in shuffles:
            alone = list(map(inference.empirical_p, overlap[k], shuffles[selector].T))
            adjusted = max_statistic_p(overlap[k], shuffles[selector]).tolist()
        rows.append(
            {
                "selector": selector,
                "scenario": name,
                "at 50": helps(gains[k], alone)[PLANNED],
                "any size": any(helps(gains[k], adjusted)),
                "unadjusted": any(helps(gains[k], alone)),
                "overlap gain": gains[k, PLANNED],
                "replication gain": replication[k, PLANNED] - replication[-1, PLANNED],
            }
        )
    return rows


def main(seeds: int, kinds: Sequence[str] = tuple(OUTCOMES)) -> None:
    for kind in kinds:
        cases = product([kind], SCENARIOS, range(seeds))
        trials = Parallel(CORES)(delayed(trial)(*case) for case in cases)
        table = pd.DataFrame([row for rows in trials for row in rows])
        groups = table.groupby(["selector", "scenario"], sort=False)
        counts = groups[["at 50", "any size", "unadjusted"]].sum()
        means = groups[["overlap gain", "replication gain"]].mean().round(2)
        print(f'Stability, for {kind}: "helps" in {seeds} seeds, and mean gains at 50 genes')
        print(counts.join(means).sort_index(level=0, sort_remaining=False).to_string(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--outcome", choices=OUTCOMES, action="append")
    arguments = parser.parse_args()
    main(arguments.seeds, arguments.outcome or list(OUTCOMES))
