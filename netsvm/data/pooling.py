"""Putting cohorts side by side, with each patient counted once."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from netsvm.arrays import Ints
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import standardized
from netsvm.data.scale import Scale, known_to_all
from netsvm.errors import NetsvmError
from netsvm.names import CLINICAL


def independent_rows(
    data: Dataset, name: str, others: Collection[str], shared: pd.DataFrame | None
) -> Ints:
    """Give the rows with an outcome, less replicates and the patients that `others` have too."""
    keep = np.isin(np.arange(len(data)), data.outcome_rows)
    patient = data.samples["patient"]
    for pair in [] if shared is None else shared.to_dict("records"):
        ends = {pair["cohort"]: pair["sample"], pair["other_cohort"]: pair["other_sample"]}
        if name not in ends:
            continue
        replicate = len(ends) == 1 and patient[pair["sample"]] != patient[ends[name]]
        if replicate or set(ends) & set(others):
            keep &= patient.to_numpy() != patient[ends[name]]
    return np.flatnonzero(keep)


def on_common_genes(cohorts: Mapping[str, Dataset], shared: pd.DataFrame | None) -> list[Dataset]:
    """Scale each cohort on its own, on what all have. A shared patient stays in the first."""
    datasets = list(cohorts.values())
    matrices = [
        n for n in datasets[0].tables if n != CLINICAL and all(n in d.tables for d in datasets)
    ]
    scales = {name: _shared_scale(cohorts, name) for name in matrices}
    common = {
        name: known_to_all([d.tables[name] for d in datasets], [d.scale(name) for d in datasets])
        for name in matrices
    }
    if common["expression"].empty:
        raise NetsvmError(f"The cohorts {', '.join(cohorts)} have no network gene in common.")
    result = []
    for position, (name, data) in enumerate(cohorts.items()):
        tables = {key: _on_own_scale(data, key, genes) for key, genes in common.items()}
        scaled = replace(data, tables={**tables, CLINICAL: data.tables[CLINICAL]}, scales=scales)
        result.append(scaled.take(independent_rows(data, name, list(cohorts)[:position], shared)))
    return result


def _shared_scale(cohorts: Mapping[str, Dataset], matrix: str) -> Scale:
    scales = {name: data.scale(matrix) for name, data in cohorts.items()}
    for (first, scale), (second, other) in combinations(scales.items(), 2):
        if reason := scale.why_incompatible(other):
            raise NetsvmError(f"The {matrix} of {second} is unlike that of {first}: {reason}.")
    return Scale.shared(list(scales.values()))


def _on_own_scale(data: Dataset, matrix: str, features: pd.Index) -> pd.DataFrame:
    scale = data.scale(matrix)
    table = scale.select(data.tables[matrix], features)
    return standardized(table) if scale.scaling.by_feature else table


def pool(cohorts: Mapping[str, Dataset], shared: pd.DataFrame | None) -> Dataset:
    """Stack cohorts, each as one batch, so that tuning leaves out one cohort at a time."""
    parts = on_common_genes(cohorts, shared)
    first = parts[0].outcome
    for name, part in zip(cohorts, parts, strict=True):
        if reason := first.why_incompatible(part.outcome):
            raise NetsvmError(f"The cohorts need the same classes to be pooled. {name}: {reason}.")
    outcome, members = first.pooled([(part.outcome, part.samples) for part in parts])
    samples = pd.concat(members)
    index = pd.Index(samples["origin"] + "/" + samples.index, name="sample")
    samples = samples.assign(
        batch=samples["origin"], patient=samples["origin"] + "/" + samples["patient"]
    )
    tables = {}
    for name in parts[0].tables:
        frames = [part.tables[name] for part in parts]
        if name == CLINICAL:
            frames = [frame.rename(columns=str.casefold) for frame in frames]
            frames = [frame.loc[:, ~frame.columns.duplicated(keep=False)] for frame in frames]
        tables[name] = pd.concat(frames, join="inner").set_axis(index)
    aliases = {name: gene for part in parts for name, gene in part.aliases.items()}
    return Dataset(tables, samples.set_axis(index), outcome, parts[0].scales, aliases)
