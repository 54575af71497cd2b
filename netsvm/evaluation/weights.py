"""What helps to read a final model's weights."""

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, ratio
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import standardized
from netsvm.evaluation.per_patient import one_per_patient
from netsvm.evaluation.training import Trained
from netsvm.learning.fit import Fit
from netsvm.outcomes.follow_up import FollowUp


def with_own_evidence(trained: Trained, cohort: Dataset) -> pd.DataFrame:
    """Add each gene's own statistic: its neighbours can lift a gene that has no signal.

    ``t`` is that of the outcome which the model learned, and ``cox_z`` that of all the follow-up.
    """
    values = trained.fit.on_genes[0].source.values
    table = trained.model.weights.assign(t=own_statistic(trained.samples.data, values).ravel())
    if follow_up := cohort.outcome.viewed_as([FollowUp]):
        followed = cohort.viewed_as(follow_up).labelled()
        values = standardized(followed.expression[trained.model.genes]).to_numpy()
        table["cox_z"] = own_statistic(followed, values).ravel()
    return table


def own_statistic(data: Dataset, values: Floats) -> Floats:
    """Average a patient's samples first, since they are not independent evidence."""
    patients, means = one_per_patient(data, values)
    return data.outcome.gene_statistic(means, patients.y)


def network_measures(fit: Fit) -> dict[str, float]:
    """Give βᵀLβ/βᵀβ over all the network's genes, and the small components' shares.

    L is the plain Laplacian for every model, so that their figures compare. A sparse model has
    no Gram matrix, and none of these.
    """
    _, source, solution, _ = fit.on_genes[0]
    network = source.smoother.network
    if network is None:
        return {}
    nodes = source.smoother.nodes
    beta = source.smoother.spread_over_network(source.preimage(solution)).T
    small = (nodes >= 0) & (network.components[nodes] != np.bincount(network.components).argmax())
    trace = np.einsum("ij,ij->j", source.values - source.values.mean(axis=0), source.smoothed)
    return {
        "smoothness": float(ratio(np.vdot(beta, network.laplacian() @ beta), np.vdot(beta, beta))),
        "small_components_genes": float(small.mean()),
        "small_components_trace": float(ratio(trace[small].sum(), trace.sum())),
    }
