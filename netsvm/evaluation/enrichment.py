"""Sets of genes among a model's loadings, judged against permuted outcomes.

Correlated genes have alike loadings and pathways are correlated, so a test that treats genes as
independent finds pathways in pure noise. Permutations keep the correlation. But a penalised model
of a permuted outcome follows the strongest programmes of expression too, so refits would be slow
and would find little. The test therefore takes the loadings in the limit of no penalty, where the
decision is the outcome itself. That limit is the same for every kernel, and needs no fit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from netsvm.arrays import Floats, Ints, ratio, spread, stream
from netsvm.evaluation.training import Trained
from netsvm.names import CLINICAL

_AT_ONCE = 250


@dataclass(frozen=True)
class Followed:
    """What a model follows in one sample of each patient. The arrays have a column per output.

    Attributes
    ----------
    decisions : array
        The expression's part of the model's decisions.
    signal : array
        The outcome, less what the model's covariates explain of it.
    """

    samples: pd.Index
    decisions: Floats
    signal: Floats

    @classmethod
    def by(cls, trained: Trained) -> Followed:
        samples = trained.samples
        rows = np.sort(np.unique(samples.data.patients, return_index=True)[1])
        signal = samples.outcome.signal(samples.target[rows])
        known = np.ones((len(rows), 1))
        if CLINICAL in samples.values:
            known = np.hstack([known, samples.values[CLINICAL][rows]])
        signal = signal - known @ np.linalg.lstsq(known, signal)[0]
        return cls(samples.data.samples.index[rows], trained.fit.of_genes()[rows], signal)

    def draws(self, values: Floats, output: int, permutations: int, seed: int) -> Iterator[Floats]:
        """Yield the genes' covariances with the real outcome, and then with permuted ones."""
        rng = stream(seed, "gene sets")
        signal = self.signal[:, output].astype(np.float32)
        outcomes = np.array([signal, *(rng.permutation(signal) for _ in range(permutations))])
        genes = ratio(values - values.mean(axis=0), spread(values)).astype(np.float32)
        for start in range(0, len(outcomes), _AT_ONCE):
            yield outcomes[start : start + _AT_ONCE] @ genes


def membership(sets: Sequence[Sequence[str]], genes: pd.Index) -> sparse.csr_array:
    """Give a 0/1 matrix of sets by genes."""
    rows = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
    columns = genes.get_indexer([gene for members in sets for gene in members])
    return sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows, columns)), (len(sets), len(genes))
    )


def judge_means(
    draws: Iterator[Floats], members: sparse.csr_array, loading: Floats
) -> pd.DataFrame:
    """Test whether each set stands out from the rest, on the side of the model's `loading`."""
    sizes = members.sum(axis=1)
    parts = []
    for batch in draws:
        centred = ratio((members @ batch.T).T, sizes) - batch.mean(axis=1, keepdims=True)
        parts.append(ratio(centred, batch.std(axis=1, keepdims=True)))
    means = np.vstack(parts)
    # The real outcome counts as one of the draws, which makes the p-values exact.
    distance = np.abs(means - means.mean(axis=0))
    z = ratio(means[0] - means[1:].mean(axis=0), means[1:].std(axis=0))
    p_value = (distance >= distance[0] - 1e-6).mean(axis=0)
    agrees = z * (ratio(members @ loading, sizes) - loading.mean()) > 0
    return pd.DataFrame({"z": z, "p_value": np.where(agrees, p_value, 1.0)})


def judge_overlaps(draws: Iterator[Floats], members: sparse.csr_array, top: Ints) -> pd.DataFrame:
    """Count each set's genes among the model's `top` ones, and among as many of each draw."""
    parts = []
    for batch in draws:
        sizes = np.abs(batch)
        least = np.partition(sizes, -max(len(top), 1), axis=1)[:, [-max(len(top), 1)]]
        parts.append((members @ ((sizes >= least) & (sizes > 0)).T).T)
    hits = np.vstack(parts)
    own = members[:, top].sum(axis=1)
    # Both the model and its limit must have them, so the test stays valid.
    p_value = (hits >= np.minimum(own, hits[0])).mean(axis=0)
    columns = {"top_genes": own.astype(int), "top_genes_permuted": hits[1:].mean(axis=0)}
    return pd.DataFrame(columns | {"p_value": p_value})


def false_discovery_rate(p_values: pd.Series) -> Floats:
    """Give Benjamini and Hochberg's q-values."""
    from statsmodels.stats.multitest import fdrcorrection

    return np.asarray(fdrcorrection(p_values)[1])
