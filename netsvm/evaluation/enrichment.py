"""Sets of genes among a model's loadings, judged against permuted outcomes.

Correlated genes have alike loadings and pathways are correlated, so a test that treats genes as
independent finds pathways in pure noise. Permutations keep the correlation. Refitting the model to
thousands of them would take minutes, so the test is made on a stand-in that is linear in the
outcome: the kernel ridge regression that is most like the model. The real outcome and the permuted
ones go through the same stand-in.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from netsvm.arrays import Floats, Ints, ratio, spread, stream
from netsvm.evaluation.training import Trained
from netsvm.learning.gene_table import loadings
from netsvm.names import CLINICAL

MOST_PATIENTS = 2000
"""The stand-in has a patients × patients matrix, so a larger cohort is thinned evenly."""

PENALTIES = np.geomspace(0.1, 1000, 9)
"""Those that the stand-in may take, in units of its kernel's mean eigenvalue."""

_AT_ONCE = 250


@dataclass(frozen=True)
class StandIn:
    """The decisions `smoothing` @ `signal`, for one sample of each patient.

    Attributes
    ----------
    samples : Index
    decisions : array of shape (samples, outputs)
        The real model's, from the expression alone.
    """

    samples: pd.Index
    smoothing: Floats
    signal: Floats
    decisions: Floats

    @classmethod
    def of(cls, trained: Trained) -> StandIn:
        samples = trained.samples
        rows: Ints = np.sort(np.unique(samples.data.patients, return_index=True)[1])
        rows = rows[:: math.ceil(len(rows) / MOST_PATIENTS)]
        decisions = trained.fit.of_genes()[rows]
        signal = samples.outcome.signal(samples.target[rows])
        # What the covariates explain is not the genes' to explain.
        known = np.ones((len(rows), 1))
        if CLINICAL in samples.values:
            known = np.hstack([known, samples.values[CLINICAL][rows]])
        signal = signal - known @ np.linalg.lstsq(known, signal)[0]
        strengths, axes = np.linalg.eigh(_centred(_gram(trained, rows)))
        strengths = ratio(strengths.clip(0), strengths.mean())
        shares = [strengths / (strengths + penalty) for penalty in PENALTIES]
        fitted = [axes @ (share[:, None] * (axes.T @ signal)) for share in shares]
        best = shares[np.argmax([np.trace(loadings(own, decisions)) for own in fitted])]
        smoothing = ((axes * best) @ axes.T).astype(np.float32)
        return cls(samples.data.samples.index[rows], smoothing, signal, decisions)

    def draws(self, values: Floats, output: int, permutations: int, seed: int) -> Iterator[Floats]:
        """Yield batches of loadings, of shape (draws, genes). The first is the real outcome's."""
        rng = stream(seed, "gene sets")
        signal = self.signal[:, output].astype(np.float32)
        outcomes = np.array([signal, *(rng.permutation(signal) for _ in range(permutations))])
        genes = ratio(values - values.mean(axis=0), spread(values)).astype(np.float32)
        for start in range(0, len(outcomes), _AT_ONCE):
            # Each draw is standardised over the genes later, so its own scale does not matter.
            yield outcomes[start : start + _AT_ONCE] @ self.smoothing @ genes


def _gram(trained: Trained, rows: Ints) -> Floats:
    """Give the model's own kernel where it has one on all the genes, and else the plain one."""
    source = trained.fit.on_genes[0].source
    if trained.fit.genes is None and source.kernel.linear and not source.primal:
        return source.restricted(rows)
    values = trained.learners.expression[rows]
    return values @ values.T


def _centred(gram: Floats) -> Floats:
    means = gram.mean(axis=0)
    return gram - means - means[:, None] + means.mean()


def membership(sets: Sequence[Sequence[str]], genes: pd.Index) -> sparse.csr_array:
    """Give a 0/1 matrix of sets by genes."""
    rows = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
    columns = genes.get_indexer([gene for members in sets for gene in members])
    return sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows, columns)), (len(sets), len(genes))
    )


def judge_means(draws: Iterator[Floats], members: sparse.csr_array) -> pd.DataFrame:
    """Test each set's mean loading. A set must stand out from the other genes of its own draw."""
    sizes = members.sum(axis=1)
    parts = []
    for batch in draws:
        centred = ratio((members @ batch.T).T, sizes) - batch.mean(axis=1, keepdims=True)
        parts.append(ratio(centred, batch.std(axis=1, keepdims=True)))
    means = np.vstack(parts)
    # The real outcome counts as one of the draws, which makes the p-values exact.
    distance = np.abs(means - means.mean(axis=0))
    z = ratio(means[0] - means[1:].mean(axis=0), means[1:].std(axis=0))
    return pd.DataFrame({"z": z, "p_value": (distance >= distance[0] - 1e-6).mean(axis=0)})


def judge_overlaps(draws: Iterator[Floats], members: sparse.csr_array, top: Ints) -> pd.DataFrame:
    """Count each set's genes among the model's `top` ones, and among as many of each draw."""
    parts = []
    for batch in draws:
        sizes = np.abs(batch)
        least = np.partition(sizes, -max(len(top), 1), axis=1)[:, [-max(len(top), 1)]]
        parts.append((members @ ((sizes >= least) & (sizes > 0)).T).T)
    hits = np.vstack(parts)
    own = members[:, top].sum(axis=1)
    # Both the model and its stand-in must have them, so the test stays valid.
    p_value = (hits >= np.minimum(own, hits[0])).mean(axis=0)
    columns = {"top_genes": own.astype(int), "top_genes_permuted": hits[1:].mean(axis=0)}
    return pd.DataFrame(columns | {"p_value": p_value})


def false_discovery_rate(p_values: pd.Series) -> Floats:
    """Give Benjamini and Hochberg's q-values."""
    from statsmodels.stats.multitest import fdrcorrection

    return np.asarray(fdrcorrection(p_values)[1])
