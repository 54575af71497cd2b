"""Average each model's top genes, and the outcome, in groups of patients of rising score."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, centred_within
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import standardized
from netsvm.evaluation.batches import telling_batches
from netsvm.evaluation.nested import concatenate
from netsvm.evaluation.per_patient import one_per_patient
from netsvm.evaluation.weights import OPENING
from netsvm.outcomes.forecast import UnseenFold, averaged
from netsvm.outcomes.judging.survival import aalen_johansen
from netsvm.outcomes.time_metrics import status_of
from netsvm.study.steps.fit import FinalModel
from netsvm.study.steps.outputs import Cohort, StepOutput

GROUPS = 10
FEWEST_IN_GROUP = 5
"""The mean of fewer patients would say too much about each."""


def profile_genes(
    cohort: Cohort, folds: Iterable[StepOutput], fits: Iterable[FinalModel]
) -> StepOutput:
    """The scores are those of the test folds. The final model's would flatter the outcomes."""
    data = telling_batches(cohort.data.with_outcome())
    unseen: dict[str, list[UnseenFold]] = defaultdict(list)
    for part in folds:
        unseen[part.names["model"]] += list(part.tables["forecasts"]["unseen"])
    tables = []
    for fit in filter(lambda fit: fit.model.genes, fits):
        scores = averaged(unseen[fit.key[2]]).ranking
        for score, name in zip(scores.T, fit.model.response.outputs, strict=True):
            genes = fit.tables["gene_weights"].loc[lambda rows, name=name: rows["class"] == name]
            top = genes.head(OPENING).sort_values("loading", ascending=False)["gene"]
            table = _profiles(data, score, list(top), name)
            tables.append({"gene_profiles": table.assign(model=fit.key[2], **{"class": name})})
    return StepOutput(names=cohort.names, tables=concatenate(tables))


def _profiles(data: Dataset, score: Floats, genes: list[str], label: str) -> pd.DataFrame:
    values = np.column_stack([score, standardized(data.all_genes[genes])])
    patients, means = one_per_patient(data, values)
    count = min(GROUPS, patients.samples["patient"].nunique() // FEWEST_IN_GROUP)
    if patients.samples["batch"].nunique() > 1:
        means = _within_batches(means, patients.samples["batch"].to_numpy())
    group = 1 + np.argsort(np.argsort(means[:, 0], kind="stable")) * count // len(means)
    rows = []
    for number in range(1, count + 1):
        members = group == number
        about = {"group": number, "patients": members.sum(), **_outcome(patients, members, label)}
        expression = means[members, 1:].mean(axis=0)
        rows += [
            about | {"gene": g, "expression": e} for g, e in zip(genes, expression, strict=True)
        ]
    return pd.DataFrame(rows)


def _within_batches(values: Floats, batch: np.ndarray) -> Floats:
    """Turn the score, in the first column, into its place in the batch, and centre the genes."""
    scores = pd.Series(values[:, 0]).groupby(batch)
    place = (scores.rank() - 0.5) / scores.transform("size")
    return np.column_stack([place, centred_within(values[:, 1:], batch)])


def _outcome(patients: Dataset, members: np.ndarray, label: str) -> dict[str, float]:
    """Give the risk by the horizon or the median time, the share of a class, or the mean."""
    samples = patients.samples[members]
    if endpoint := patients.outcome.follow_up:
        horizon = next(iter(endpoint.horizons), patients.samples["time"].median())
        curve = aalen_johansen(samples["time"].to_numpy(dtype=float), status_of(samples))
        free = curve["survival"][curve["time"] <= horizon].iloc[-1]
        return {"outcome": 1 - free, "horizon": horizon}
    if patients.classes:
        return {"outcome": np.mean(patients.outcome.labels(samples) == label)}
    return {"outcome": samples["label"].mean()}
