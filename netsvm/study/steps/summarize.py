"""Gather all the tasks' results into the tables and provenance.json."""

import json

import pandas as pd

from netsvm.config.run import Config
from netsvm.evaluation import summaries
from netsvm.evaluation.comparisons import Baselines, comparisons, contrasts, pairings
from netsvm.evaluation.meta import across_cohorts, overlaps
from netsvm.evaluation.nested import Tables, concatenate
from netsvm.evaluation.summaries import MODEL
from netsvm.graph.network import GeneNetwork
from netsvm.io.provenance import versions
from netsvm.learning.gene_table import TOP_GENES
from netsvm.logbook import Logbook
from netsvm.report.assemble import CohortDescription, assemble, describe_cohort
from netsvm.report.results import Results
from netsvm.report.store import save_results
from netsvm.report.tables import COLUMNS, laid_out
from netsvm.signatures.modules import describe_module, find_modules
from netsvm.study.output.files import Files
from netsvm.study.stability_tables import stability_tables
from netsvm.study.steps.check import Check
from netsvm.study.steps.cohort import Cohort, ReadCohort
from netsvm.study.steps.gene_set_members import MatchedSets
from netsvm.study.steps.network import Network
from netsvm.study.store import Store
from netsvm.study.tables import KnownTables
from netsvm.study.task import Result, Task


class Summarize(Task[Results]):
    presents = True
    libraries = ("networkx",)
    config: Config
    check: Check
    parts: list[Task[Result]]
    checksums: dict[str, str]

    def run(self, store: Store) -> Results:
        config = self.config
        gathered = _Gathered(store, self)
        models = {n: json.loads(v.spec.model_dump_json()) for n, v in config.variants().items()}
        provenance = {
            "config": json.loads(config.model_dump_json()),
            "models": models,
            "inputs": self.checksums,
            "versions": versions(),
        }
        return assemble(
            config,
            dict(_derive(config, gathered)),
            cohorts=gathered.cohorts,
            networks=gathered.networks,
            genes=gathered.genes,
            logbooks=gathered.logbooks,
            provenance=provenance,
        )


class WriteTables(Task[Files]):
    presents = True
    libraries = ("xlsxwriter",)
    summary: Summarize

    def run(self, store: Store) -> Files:
        results = store.get(self.summary)
        return store.files(lambda folder: save_results(results, folder))


class _Gathered:
    """The parts, read one at a time so that the cohorts are never all in memory."""

    def __init__(self, store: Store, summary: Summarize) -> None:
        self.config = summary.config
        self.logbooks: dict[str, Logbook] = dict(store.get(summary.check).logbooks)
        self.networks: dict[str, GeneNetwork] = {}
        self.cohorts: dict[str, CohortDescription] = {}
        self.gene_sets: dict[tuple[str, str], dict[str, list[str]]] = {}
        self.genes: dict[tuple[str, str], list[str]] = {}
        tables = [self._read(task, store.peek(task)) for task in summary.parts]
        self.tables = KnownTables(concatenate(tables))
        self.logbooks = {key: part for key, part in self.logbooks.items() if part != Logbook()}

    def _read(self, task: Task[Result], result: Result) -> Tables:
        names = task.names
        case = (names.get("cohort", ""), names.get("network", ""))
        self.logbooks[task.title] = result.logbook
        if isinstance(result, Network):
            self.networks[names["network"]] = result.graph
        elif isinstance(result, Cohort) and isinstance(task, ReadCohort):
            self.cohorts[case[0]] = describe_cohort(self.config, case[0], result.data)
        elif isinstance(result, Cohort) and "model" not in names:
            self.genes[case] = list(result.data.expression.columns)
        elif isinstance(result, MatchedSets):
            self.gene_sets[case] = result.collections
        tables = dict(result.tables)
        if result.logbook.changes:
            tables["inputs"] = pd.DataFrame(result.logbook.changes)
        return {name: table.assign(**names) for name, table in tables.items()}


def _derive(config: Config, gathered: _Gathered) -> KnownTables:
    tables = gathered.tables
    scores = tables["scores"]
    draws = laid_out("control_draws", tables.get("control_draws", pd.DataFrame()))
    tables |= _accuracy(config, gathered, draws.dropna(subset="model"))
    if config.stability:
        tables |= stability_tables(config.stability, tables, draws)
    if "gene_weights" in tables:
        genes = summaries.with_frequency(tables["gene_weights"], tables["top_genes"], scores)
        tables |= {"gene_weights": genes, "modules": _modules(genes, gathered)}
    if "mixture" in tables:
        weights = tables["mixture"].groupby([*MODEL, "source"])["weight"]
        by_fold = weights.agg(fold_mean="mean", fold_sd="std")
        mixtures = tables["final_mixture"].join(by_fold, on=[*MODEL, "source"])
        tables["kernel_weights"] = mixtures[mixtures.duplicated(MODEL, keep=False)]
    return tables


def _accuracy(config: Config, gathered: _Gathered, draws: pd.DataFrame) -> Tables:
    """Give the models' performance, and every comparison of it."""
    tables = gathered.tables
    margin = config.validation.margin
    variants = config.variants()
    baselines = Baselines(
        {name: variant.twin for name, variant in variants.items()},
        {name: variant.clinical for name, variant in variants.items()},
    )
    folds = summaries.by_measure(tables["scores"])
    performance = summaries.performance(folds)
    tested = summaries.controls(draws, performance, "model")
    compared = comparisons(folds, tested, baselines, margin)
    pairs = list(pairings(list(performance["network"].unique()), baselines, config.compare_with))
    shared = laid_out("shared_patients", tables.get("shared_patients", pd.DataFrame()))
    samples = {name: gathered.cohorts[name].samples["sample"] for name in config.training_cohorts}
    return {
        "performance": performance,
        "controls": tested,
        "comparisons": compared,
        "contrasts": contrasts(folds, tables.get("bootstraps", pd.DataFrame()), pairs),
        "meta": across_cohorts(compared, performance, draws, overlaps(shared, samples), margin),
    }


def _modules(genes: pd.DataFrame, gathered: _Gathered) -> pd.DataFrame:
    rows = []
    for key, part in genes[genes["rank"] <= TOP_GENES].groupby([*MODEL, "class"], sort=False):
        if key[1] not in gathered.networks:
            continue
        scores, case = part.set_index("gene")["score"], key[:2]
        for number, module in enumerate(find_modules(scores, gathered.networks[key[1]]), start=1):
            sets = gathered.gene_sets.get(case, {})
            sign = "positive" if scores[module[0]] > 0 else "negative"
            described = describe_module(module, sets, len(gathered.genes[case]))
            rows.append((*key, number, sign, len(module), *described, ", ".join(module)))
    return pd.DataFrame(rows, columns=COLUMNS["modules"].split())
