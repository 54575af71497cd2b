"""What helps to read a final model's weights."""

import numpy as np
import pandas as pd

from netsvm.arrays import ratio
from netsvm.evaluation.external import one_per_patient
from netsvm.evaluation.training import Fit, Training
from netsvm.learning.solve import one_against_rest
from netsvm.signatures.filters import slope_t, welch_t


def with_own_t(fit: Fit, training: Training) -> pd.DataFrame:
    """Add each gene's own t statistic: its neighbours can lift a gene that has no signal.

    A patient's samples are averaged, since they are not independent evidence.
    """
    patients, values = one_per_patient(training.data, fit.problem.sources[0].space.values)
    if training.classes:
        t = np.hstack([welch_t(values, positive) for positive in one_against_rest(patients.y).T])
    else:
        t = slope_t(values, patients.y)
    return fit.model.weights.assign(t=t)


def network_measures(fit: Fit) -> dict[str, float]:
    """Give βᵀLβ/βᵀβ over all the network's genes, and the small components' shares.

    L is the plain Laplacian for every model, so that their figures compare.
    """
    source, part = fit.problem.by_source(fit.solution)[0]
    space, network, nodes = source.space, source.space.smoother.network, source.space.smoother.nodes
    assert network is not None
    beta = space.smoother.spread_over_network(space.preimage(part)).T
    small = (nodes >= 0) & (network.components[nodes] != np.bincount(network.components).argmax())
    trace = np.einsum("ij,ij->j", space.values - space.values.mean(axis=0), space.smoothed)
    return {
        "smoothness": float(ratio(np.vdot(beta, network.laplacian() @ beta), np.vdot(beta, beta))),
        "small_components_genes": float(small.mean()),
        "small_components_trace": float(ratio(trace[small].sum(), trace.sum())),
    }
