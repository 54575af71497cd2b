"""Gather all jobs' results into the tables and provenance.json."""

import json
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from netsvm.account import Account
from netsvm.config.analysis import TWIN_SELECTORS, Stability
from netsvm.config.run import Config
from netsvm.evaluation import summaries
from netsvm.evaluation.nested import TOP_GENES, Tables, concatenate
from netsvm.evaluation.stability import summarize_pairs
from netsvm.evaluation.summaries import CASE, MODEL
from netsvm.graph.network import GeneNetwork
from netsvm.io import work
from netsvm.io.provenance import checksums, versions
from netsvm.io.work import Product
from netsvm.pipeline.steps.headings import heading
from netsvm.report.assemble import CohortDescription, assemble, describe_cohort
from netsvm.report.results import where
from netsvm.report.store import save_results
from netsvm.report.tables import COLUMNS, laid_out
from netsvm.signatures.modules import describe_module, find_modules


class Part(BaseModel):
    """One job's result, and the columns that say whose it is."""

    step: str
    path: Path
    names: dict[str, str]


class _Gathered:
    """The parts, read one at a time so that the cohorts are never all in memory."""

    def __init__(self, config: Config, parts: list[Part]) -> None:
        self.config = config
        self.accounts: dict[str, Account] = {}
        self.networks: dict[str, GeneNetwork] = {}
        self.cohorts: dict[str, CohortDescription] = {}
        self.gene_sets: dict[tuple[str, str], dict[str, list[str]]] = {}
        self.genes: dict[tuple[str, str], list[str]] = {}
        self.tables = concatenate([self._read(part) for part in parts])

    def _read(self, part: Part) -> Tables:
        product, names = work.load(part.path), part.names
        case = (names.get("cohort", ""), names.get("network", ""))
        if product.account != Account():
            self.accounts[heading(part.step, names)] = product.account
        if part.step == "network":
            self.networks[names["network"]] = product.value
        elif part.step == "cohort":
            self.cohorts[case[0]] = describe_cohort(self.config, case[0], product.value)
        elif part.step == "align":
            self.genes[case] = list(product.value.expression.columns)
        elif part.step == "gene_sets":
            self.gene_sets[case] = product.value
        tables = product.tables | {"inputs": pd.DataFrame(product.account.changes)}
        return {name: table.assign(**names) for name, table in tables.items()}


def run(config: Config, parts: list[Part], files: dict[str, Path]) -> Product:
    gathered = _Gathered(config, parts)
    provenance = {
        "config": json.loads(config.model_dump_json()),
        "models": {n: json.loads(v.spec.model_dump_json()) for n, v in config.variants().items()},
        "inputs": checksums(files),
        "versions": versions(),
    }
    results = assemble(
        config,
        _derive(config, gathered),
        cohorts=gathered.cohorts,
        networks=gathered.networks,
        genes=gathered.genes,
        accounts=gathered.accounts,
        provenance=provenance,
    )
    save_results(results, Path(config.output))
    return Product(results)


def _derive(config: Config, gathered: _Gathered) -> Tables:
    tables, variants = gathered.tables, config.variants()
    scores, draws = (
        tables["scores"],
        laid_out("control_draws", tables.get("control_draws", pd.DataFrame())),
    )
    tables["performance"] = summaries.performance(scores)
    tested = summaries.controls(draws.dropna(subset="model"), tables["performance"], "model")
    twins, clinical = (
        {n: getattr(v, key) for n, v in variants.items()} for key in ("twin", "clinical")
    )
    tables["comparisons"] = summaries.comparisons(scores, tested, twins, clinical)
    tables["controls"] = tested
    if config.stability:
        tables |= _stability(config.stability, tables["stability_pairs"], draws, tested)
    if "gene_weights" in tables:
        genes = summaries.with_frequency(tables["gene_weights"], tables["top_genes"], scores)
        tables |= {"gene_weights": genes, "modules": _modules(genes, gathered)}
    by_fold = (
        tables["mixture"].groupby([*MODEL, "source"])["weight"].agg(fold_mean="mean", fold_sd="std")
    )
    mixtures = tables["final_mixture"].join(by_fold, on=[*MODEL, "source"])
    tables["kernel_weights"] = mixtures[mixtures.duplicated(MODEL, keep=False)]
    return tables


def _stability(
    spec: Stability, pairs: pd.DataFrame, draws: pd.DataFrame, tested: pd.DataFrame
) -> Tables:
    table = summarize_pairs(pairs, [*CASE, "selector", "ensemble", "perturbation", "size"])
    setting = where(table, size=spec.size[0], **spec.primary.model_dump(exclude={"selector"}))
    primary, twin = (
        where(setting, selector=name)
        for name in (spec.primary.selector, TWIN_SELECTORS[spec.primary.selector])
    )
    real = primary.melt([*CASE, "selector"], ["overlap", "nogueira", "auc"], "metric", "estimate")
    own = summaries.controls(draws.dropna(subset="selector"), real, "selector")
    verdicts = summaries.stability_gains(primary, twin, own)
    controls = concatenate([{"controls": tested}, {"controls": own}])
    return {"stability": table, "stability_verdicts": verdicts, **controls}


def _modules(genes: pd.DataFrame, gathered: _Gathered) -> pd.DataFrame:
    rows = []
    for key, part in genes[genes["rank"] <= TOP_GENES].groupby([*MODEL, "class"], sort=False):
        scores, case = part.set_index("gene")["score"], key[:2]
        for number, module in enumerate(find_modules(scores, gathered.networks[key[1]]), start=1):
            sets, analysed = gathered.gene_sets.get(case, {}), len(gathered.genes.get(case, []))
            sign = "positive" if scores[module[0]] > 0 else "negative"
            described = describe_module(module, sets, analysed)
            rows.append((*key, number, sign, len(module), *described, ", ".join(module)))
    return pd.DataFrame(rows, columns=COLUMNS["modules"].split())
