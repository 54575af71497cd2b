"""Turns what a run holds in memory into `Results`, which need none of it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netsvm.config.run import Config
from netsvm.data.cautions import has_telling_batches
from netsvm.data.dataset import Dataset
from netsvm.data.scale import Scale
from netsvm.graph.network import GeneNetwork
from netsvm.logbook import Logbook, shareable
from netsvm.names import CLINICAL
from netsvm.report.chapters.network import CONNECTORS, EXPORTED, PICTURED
from netsvm.report.characteristics import characteristics, flow
from netsvm.report.results import Facts, NetworkSize, Remarks, Results
from netsvm.report.tables import COLUMNS, laid_out
from netsvm.signatures.modules import connectors

Tables = dict[str, pd.DataFrame]
_OWNER = ["cohort", "network", "model", "class"]


class CohortDescription(NamedTuple):
    """What the report needs of a cohort, which is far less than its expression."""

    classes: list[str]
    samples: pd.DataFrame
    characteristics: pd.DataFrame
    scales: dict[str, Scale]
    gaps: int
    has_telling_batches: bool


def describe_cohort(config: Config, name: str, data: Dataset) -> CohortDescription:
    """Describe the samples of a cohort that have an outcome."""
    data = data.with_outcome()
    samples = data.samples[["patient", "label", "time", "event", "competing"]]
    if data.samples["batch"].nunique() > 1:
        samples = samples.assign(batch=data.samples["batch"])
    samples = samples.assign(weight=data.weights, label=data.outcome.labels(data.samples))
    described = characteristics(data.tables[CLINICAL], _described_columns(config))
    return CohortDescription(
        data.classes,
        samples.rename_axis("sample").reset_index().assign(cohort=name),
        described.assign(cohort=name),
        data.scales,
        sum(int(data.tables[matrix].isna().to_numpy().sum()) for matrix in data.scales),
        has_telling_batches(data),
    )


def assemble(
    config: Config,
    tables: Tables,
    *,
    cohorts: Mapping[str, CohortDescription],
    networks: Mapping[str, GeneNetwork],
    genes: Mapping[tuple[str, str], Sequence[str]],
    logbooks: Mapping[str, Logbook],
    provenance: dict[str, Any],
) -> Results:
    """Lay out the published tables, and add those that describe the inputs.

    `genes` has the analysed genes of each cohort and network, and `logbooks` is keyed by a heading.
    """
    published = {name: laid_out(name, tables.get(name, pd.DataFrame())) for name in COLUMNS}
    samples = _joined([cohort.samples for cohort in cohorts.values()])
    added = {
        "gene_weights": _with_modules(published["gene_weights"], published["modules"]),
        "modules": published["modules"].assign(genes=published["modules"]["genes"].map(", ".join)),
        "samples": samples,
        "flow": flow(samples, published["inputs"]),
        "characteristics": _joined([cohort.characteristics for cohort in cohorts.values()]),
        **_network_tables(published["gene_weights"], networks),
    }
    published |= {name: laid_out(name, table) for name, table in added.items()}
    by_cohort: dict[str, dict[str, list[str]]] = {}
    for (cohort, network), names in genes.items():
        by_cohort.setdefault(cohort, {})[network] = list(names)
    unsearched = tables.get("unsearched", pd.DataFrame(columns=["cohort", "other_cohort"]))
    facts = Facts(
        classes={name: cohort.classes for name, cohort in cohorts.items()},
        networks={
            name: NetworkSize(genes=len(network), edges=network.n_edges)
            for name, network in networks.items()
        },
        genes=by_cohort,
        scales={name: cohort.scales for name, cohort in cohorts.items()},
        gaps={name: cohort.gaps for name, cohort in cohorts.items()},
        within_batches=[name for name, cohort in cohorts.items() if cohort.has_telling_batches],
        unsearched=list(zip(unsearched["cohort"], unsearched["other_cohort"], strict=True)),
        inputs={
            heading: Remarks(
                notes=list(map(shareable, logbook.notes)),
                warnings=list(map(shareable, logbook.warnings)),
            )
            for heading, logbook in logbooks.items()
        },
    )
    return Results(config, published, facts, provenance)


def _described_columns(config: Config) -> dict[str, bool]:
    """Give the sample table's columns that the config names, and whether each is categorical."""
    names = config.covariates
    names += [name for cohort in config.cohorts.values() for name in cohort.adjust_for]
    categorical = {
        name.casefold() for model in config.models.values() for name in model.categorical
    }
    distinct = {name.casefold(): name for name in names}
    return {name: key in categorical for key, name in distinct.items()}


def _with_modules(weights: pd.DataFrame, modules: pd.DataFrame) -> pd.DataFrame:
    """Give each gene the number of its module, if it is in one."""
    keys = [*_OWNER, "gene"]
    numbers = {
        (*(row[key] for key in _OWNER), gene): row["module"]
        for row in modules.to_dict("records")
        for gene in row["genes"]
    }
    found = [numbers.get(key, np.nan) for key in weights[keys].itertuples(index=False, name=None)]
    return weights.assign(module=np.array(found, dtype=float))


def _network_tables(weights: pd.DataFrame, networks: Mapping[str, GeneNetwork]) -> Tables:
    """Give the genes that join each model's top ones, and the edges among all that are shown."""
    joining, edges = [], []
    for key, part in weights[weights["loading"] != 0].groupby(_OWNER, sort=False):
        scope = dict(zip(_OWNER, key, strict=True))
        network = networks.get(scope["network"])
        if network is None:
            continue
        added = connectors(list(part["gene"].head(PICTURED)), network, CONNECTORS)
        degree = network.degree[network.positions(added)]
        joining.append(pd.DataFrame({**scope, "gene": added, "degree": degree}))
        shown = network.genes.isin([*part["gene"].head(EXPORTED), *added])
        if np.any(shown):
            among = network.subnetwork(network.genes[shown]).edges()
            edges.append(among.assign(network=scope["network"]))
    return {"connectors": _joined(joining), "edges": _joined(edges).drop_duplicates()}


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    filled = [part.dropna(axis=1, how="all") for part in parts if len(part)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()
