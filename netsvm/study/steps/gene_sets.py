"""Test gene sets and the network's regions in the final models, and lay the regions out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from netsvm.arrays import Floats
from netsvm.config.analysis import GeneSets
from netsvm.config.run import Config
from netsvm.evaluation import enrichment
from netsvm.evaluation.nested import Tables, concatenate
from netsvm.graph.regions import ELSEWHERE, Regions, lay_out
from netsvm.io.names.identifiers import IdentifierMap
from netsvm.learning.gene_table import loadings, top_count
from netsvm.logbook import Logbook
from netsvm.study.inputs import Inputs
from netsvm.study.steps.fit import FinalModel
from netsvm.study.steps.gene_lists import SIGNATURES, gene_set_members
from netsvm.study.steps.outputs import Cohort, Network, StepOutput

Sets = dict[tuple[str, str], list[str]]
"""Genes, by their collection and their set."""

LEADING_GENES = 10
LEAST_LIKENESS = 0.2
"""The Jaccard index at which a gene set names a region."""

_REGIONS = "/regions"


def judge_gene_sets(
    config: Config,
    files: Inputs,
    cohort: Cohort,
    fits: Iterable[FinalModel],
    network: Network | None,
    regions: Regions | None,
    identifiers: IdentifierMap | None,
) -> StepOutput:
    spec = config.gene_sets or GeneSets()
    genes = cohort.data.expression.columns
    sets = gene_set_members(spec, files, genes, identifiers, Logbook())
    results: list[Tables] = []
    names: dict[int, str] = {}
    if network and regions:
        degree = pd.Series(network.graph.degree, network.graph.genes).reindex(genes, fill_value=0)
        places = lay_out(regions, degree)
        results.append({"map": places.rename_axis("gene").reset_index()})
        by_region = degree.sort_values(ascending=False, kind="stable").groupby(places["region"])
        members = {number: list(own.index) for number, own in by_region if number != ELSEWHERE}
        names = {number: _name(own, sets) for number, own in members.items()}
        sets = sets | {(_REGIONS, str(number)): own for number, own in members.items()}
    for fit in fits if sets else []:
        for tables in _judged(fit, cohort, sets, spec.permutations, config.seed):
            tables["regions"]["name"] = tables["regions"]["region"].map(names)
            results.append({key: table.assign(model=fit.key[2]) for key, table in tables.items()})
    return StepOutput(names=cohort.names, tables=concatenate(results))


def _name(genes: list[str], sets: Sets) -> str:
    """Name a region by the gene set that it is most like, or else by its hubs, which come first."""
    own = set(genes)
    likeness = {
        name: (shared := len(own.intersection(members))) / (len(own) + len(members) - shared)
        for (collection, name), members in sets.items()
        if collection != SIGNATURES
    }
    best = max(likeness, key=likeness.__getitem__, default="")
    return best if likeness.get(best, 0) >= LEAST_LIKENESS else ", ".join(genes[:3])


def _judged(
    fit: FinalModel, cohort: Cohort, sets: Sets, permutations: int, seed: int
) -> Iterator[Tables]:
    """Give the tables of each class. Even a panel's loadings are taken on all the genes."""
    if fit.followed is None:
        return
    data = cohort.data.take(cohort.data.samples.index.get_indexer(fit.followed.samples))
    genes, values = data.expression.columns, data.scaler()(data.expression)
    members = enrichment.membership(list(sets.values()), genes)
    titles = pd.DataFrame(list(sets), columns=["collection", "gene_set"])
    published = (titles["collection"] == SIGNATURES).to_numpy()
    for output, name in enumerate(fit.model.response.outputs):
        own = fit.model.weights[fit.model.weights["class"] == name]
        top = own.index[(own["rank"] <= top_count(len(genes))) & (own["loading"] != 0)]
        loading = pd.Series(loadings(values, fit.followed.decisions)[output], genes)
        draws = partial(fit.followed.draws, values, output, permutations, seed)
        table = titles.join(enrichment.judge_means(draws(), members, loading.to_numpy()))
        table = table.assign(**_described(sets.values(), own["score"], loading, top, table["z"]))
        table["q_value"] = table.groupby("collection")["p_value"].transform(
            enrichment.false_discovery_rate
        )
        table["class"] = name
        signatures = table.loc[published, ["class", "gene_set", "genes"]].reset_index(drop=True)
        if published.any():
            tested = members[np.flatnonzero(published)]
            overlaps = enrichment.judge_overlaps(draws(), tested, genes.get_indexer(top))
            signatures = signatures.join(overlaps).rename(columns={"gene_set": "signature"})
        is_region = table["collection"] == _REGIONS
        by_size = table[~published & ~is_region].sort_values(
            "z", key=lambda z: -z.abs(), kind="stable"
        )
        yield {
            "gene_sets": by_size,
            "signatures": signatures,
            "regions": _regions(table[is_region], sets, loading),
        }


def _described(
    sets: Iterable[list[str]], score: pd.Series, loading: pd.Series, top: pd.Index, z: Floats
) -> Mapping[str, Sequence[object]]:
    """A mean score is in standard deviations of all the genes' scores."""
    score = score.reindex(loading.index, fill_value=0.0)
    score = (score - score.mean()) / (score.std(ddof=0) or 1.0)
    is_top = loading.index.isin(top)
    rows = []
    for members, side in zip(sets, np.sign(z), strict=True):
        own = loading.index.get_indexer(members)
        pulls = loading.to_numpy()[own]
        leading = [
            members[i]
            for i in np.argsort(-side * pulls, kind="stable")[:LEADING_GENES]
            if side * pulls[i] > 0
        ]
        rows.append(
            (
                len(own),
                score.to_numpy()[own].mean(),
                pulls.mean(),
                is_top[own].sum(),
                ", ".join(leading),
            )
        )
    columns = ["genes", "mean_score", "mean_loading", "top_genes", "leading_genes"]
    return dict(zip(columns, zip(*rows, strict=True), strict=True))


def _regions(table: pd.DataFrame, sets: Sets, loading: pd.Series) -> pd.DataFrame:
    strength = loading.abs()
    members = (sets[_REGIONS, number] for number in table["gene_set"])
    return table[["class", "mean_score", "mean_loading", "p_value", "q_value", "z"]].assign(
        region=table["gene_set"].astype(int),
        size=table["genes"],
        genes=[", ".join(strength[own].sort_values(ascending=False).index) for own in members],
    )
