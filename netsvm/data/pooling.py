"""Putting cohorts side by side, with each patient counted once."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd

from netsvm.arrays import Ints
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import standardized
from netsvm.data.scale import Scale, known_to_all
from netsvm.errors import NetsvmError
from netsvm.names import CLINICAL, EXPRESSION, OFF_NETWORK


def independent_rows(
    data: Dataset, name: str, others: Collection[str], shared: pd.DataFrame | None
) -> Ints:
    """Give the rows with an outcome, less those of the patients that `others` have too."""
    twice = []
    pairs = [] if shared is None else shared.to_dict("records")
    for pair in pairs:
        ends = {pair["cohort"]: pair["sample"], pair["other_cohort"]: pair["other_sample"]}
        if name in ends and set(ends) & set(others):
            twice.append(ends[name])
    within = [pair for pair in pairs if pair["cohort"] == pair["other_cohort"] == name]
    twice += [pair["sample"] for pair in within if pair["other_sample"] in twice]
    twice += [pair["other_sample"] for pair in within if pair["sample"] in twice]
    patient = data.samples["patient"]
    return np.setdiff1d(data.outcome_rows, np.flatnonzero(patient.isin(patient[twice])))


def on_own_scales(
    cohorts: Mapping[str, Dataset], shared: pd.DataFrame | None, *, all_genes: bool
) -> list[Dataset]:
    """Scale each cohort on its own. A shared patient stays in the first.

    With `all_genes`, a gene that a cohort lacks is missing there. Otherwise it is left out of all.
    """
    cohorts = {name: data.kept() for name, data in cohorts.items()}
    datasets = list(cohorts.values())
    matrices = [
        n for n in datasets[0].tables if n != CLINICAL and all(n in d.tables for d in datasets)
    ]
    scales = {name: _shared_scale(cohorts, name) for name in matrices}
    features = {}
    for name in matrices:
        tables = [data.tables[name] for data in datasets]
        features[name] = known_to_all(tables, [data.scale(name) for data in datasets])
        if name == EXPRESSION and features[name].empty:
            raise NetsvmError(f"The cohorts {', '.join(cohorts)} have no analysed gene in common.")
        if all_genes and name in (EXPRESSION, OFF_NETWORK):
            features[name] = reduce(pd.Index.union, (table.columns for table in tables))
    result = []
    for position, (name, data) in enumerate(cohorts.items()):
        own = {key: _on_own_scale(data, key, genes) for key, genes in features.items()}
        scaled = replace(data, tables={**own, CLINICAL: data.tables[CLINICAL]}, scales=scales)
        result.append(scaled.take(independent_rows(data, name, list(cohorts)[:position], shared)))
    return result


def _shared_scale(cohorts: Mapping[str, Dataset], matrix: str) -> Scale:
    scales = {name: data.scale(matrix) for name, data in cohorts.items()}
    for (first, scale), (second, other) in combinations(scales.items(), 2):
        if reason := scale.why_incompatible(other):
            raise NetsvmError(f"The {matrix} of {second} is unlike that of {first}: {reason}.")
    return replace(Scale.shared(list(scales.values())), pooled=True)


def _on_own_scale(data: Dataset, matrix: str, features: pd.Index) -> pd.DataFrame:
    scale = data.scale(matrix)
    if not scale.scaling.by_feature:
        return scale.select(data.tables[matrix], features)
    known = features if scale.counting else features.intersection(data.tables[matrix].columns)
    return standardized(scale.select(data.tables[matrix], known)).reindex(columns=features)


def pool(cohorts: Mapping[str, Dataset], shared: pd.DataFrame | None) -> Dataset:
    """Stack cohorts, each as one batch, so that tuning leaves out one cohort at a time."""
    parts = on_own_scales(cohorts, shared, all_genes=True)
    first = parts[0].outcome
    for name, part in zip(cohorts, parts, strict=True):
        if reason := first.why_incompatible(part.outcome):
            raise NetsvmError(f"The cohorts need the same classes to be pooled. {name}: {reason}.")
    outcome, members = first.pooled([(part.outcome, part.samples) for part in parts])
    samples = pd.concat(members)
    index = pd.Index(samples["origin"] + "/" + samples.index, name="sample")
    groups = {key: samples["origin"] + "/" + samples[key] for key in ("patient", "fold_group")}
    samples = samples.assign(batch=samples["origin"], **groups)
    tables = {}
    for name in parts[0].tables:
        frames = [part.tables[name] for part in parts]
        if name == CLINICAL:
            frames = [frame.rename(columns=str.casefold) for frame in frames]
            frames = [frame.loc[:, ~frame.columns.duplicated(keep=False)] for frame in frames]
        tables[name] = pd.concat(frames, join="inner").set_axis(index)
    aliases = {name: gene for part in parts for name, gene in part.aliases.items()}
    return Dataset(tables, samples.set_axis(index), outcome, parts[0].scales, aliases)
