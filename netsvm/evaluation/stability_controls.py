"""The primary signature again, with the network, the labels or the genes made random.

Each draw holds its null fixed over all the pairs, as the real network and labels are. A new null
for each pair would average away the nulls' spread, and make any real figure look significant.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from netsvm.arrays import stream
from netsvm.evaluation.nested import random_signature
from netsvm.evaluation.stability import SignaturePair, SignatureSpec, Study
from netsvm.evaluation.subsets import PatientSubset
from netsvm.graph.nulls import NULLS

SHUFFLED = "shuffled"
PERMUTED = "permuted"
RANDOM_SIGNATURE = "random_signature"


def control_draws(
    study: Study,
    primary: SignatureSpec,
    pairs: Sequence[int],
    control: str,
    draws: Sequence[int],
    profile: Sequence[int] = (),
) -> dict[str, pd.DataFrame]:
    """Give each draw's means over the pairs.

    Returns
    -------
    dict of DataFrame
        "control_draws" has the measures of the `primary` signature, and "profile_draws" its
        overlap at each size of the `profile`.
    """
    specs = [primary._replace(size=size) for size in profile]
    candidates = len(study.smoother.nodes)
    if dense := study.smoother.dense:
        # Rounding can only swap two genes that all but tie, in a signature that is random anyway.
        study = replace(study, smoother=replace(study.smoother, dense=dense.rounded()))
    measures = []
    overlaps = []
    for draw, null, pair, subsets in _cases(study, pairs, control, draws):
        if control == RANDOM_SIGNATURE:
            genes = random_signature(candidates, primary.size, draw, study.protocol.seed)
            found = SignaturePair(primary, subsets, [genes, genes])
            values = found.accuracy(study.protocol, views=1)
        else:
            drawn = null.pair(pair, subsets)
            (found,) = drawn.signatures([primary])
            values = found.agreement() | found.accuracy(study.protocol, views=1)
            overlaps += [(draw, one.spec.size, one.overlap) for one in drawn.signatures(specs)]
        measures += [(draw, metric, value) for metric, value in values.items()]
    means = _means(measures, "metric", "value").assign(selector=primary.selector, control=control)
    return {"control_draws": means, "profile_draws": _means(overlaps, "size", "overlap")}


def _cases(
    study: Study, pairs: Sequence[int], control: str, draws: Sequence[int]
) -> Iterator[tuple[int, Study, int, list[PatientSubset]]]:
    """Go through the draws and pairs in the order that repeats the least work.

    A shuffle costs nothing to keep, so those share each pair's scaled subsets. Permuted labels
    have subsets of their own, since these are stratified, and a rewired network is large.
    """
    if control in (SHUFFLED, RANDOM_SIGNATURE):
        nulls = {draw: _null(study, control, draw) for draw in draws}
        for pair in pairs:
            subsets = study.subsets(pair)
            for draw in draws:
                yield draw, nulls[draw], pair, subsets
        return
    for draw in draws:
        null = _null(study, control, draw)
        for pair in pairs:
            yield draw, null, pair, null.subsets(pair)


def _null(study: Study, control: str, draw: int) -> Study:
    rng = stream(study.protocol.seed, control, draw)
    if control == PERMUTED:
        return study.permuted(rng)
    if control == RANDOM_SIGNATURE:
        return study
    (smoother,) = NULLS[control]([study.smoother], rng)
    return replace(study, smoother=smoother)


def _means(rows: Sequence[tuple[int, object, float]], key: str, value: str) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["draw", key, value])
    return table.groupby(["draw", key], sort=False, as_index=False).mean()
