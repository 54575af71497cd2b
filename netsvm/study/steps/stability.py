"""Ask whether other patients would give the same signature: in one cohort, or between two."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import product

import pandas as pd

from netsvm.config.stability import Stability
from netsvm.data.pooling import on_own_scales
from netsvm.evaluation.batches import telling_batches
from netsvm.evaluation.nested import Tables, concatenate
from netsvm.evaluation.stability import (
    Protocol,
    SignatureSpec,
    Study,
    measure_pair,
    whole_signatures,
)
from netsvm.evaluation.stability_controls import RANDOM_SIGNATURE, SHUFFLED, control_draws
from netsvm.evaluation.subsets import Population
from netsvm.names import EXPRESSION
from netsvm.study.cores import ONE_CORE, Cores
from netsvm.study.plan import StabilitySettings
from netsvm.study.steps.align import in_one_spelling
from netsvm.study.steps.gene_lists import check_size
from netsvm.study.steps.kernel import Kernel, smoothers
from netsvm.study.steps.outputs import Cohort, Network, StepOutput
from netsvm.study.steps.shared_patients import shared_pairs


def compare_selectors(
    settings: StabilitySettings,
    cohorts: Iterable[Cohort],
    kernel: Kernel | None,
    network: Network | None,
    shared: StepOutput | None,
    cores: Cores = ONE_CORE,
) -> StepOutput:
    """Run all the selectors on each pair of subsets, and on the whole of a single cohort."""
    spec = settings.spec
    study, genes, names = _load(settings, list(cohorts), kernel, network, shared)
    perturbations = spec.perturbations_of(len(study.cohorts))
    pairs = [(kind, pair) for kind in perturbations for pair in spec.pair_numbers(kind)]
    tables = concatenate(cores.map(partial(_measure, spec, study, len(genes)), pairs))
    if len(study.cohorts) == 1:
        tables["signature_genes"] = whole_signatures(study, _signatures(spec))
    for table in (tables[key] for key in tables.keys() & {"chosen_genes", "signature_genes"}):
        table["gene"] = genes[table["gene"].to_numpy(dtype=int)]
    return StepOutput(names=names, tables=tables)


def stability_control(
    settings: StabilitySettings,
    kind: str,
    draws: list[int],
    cohorts: Iterable[Cohort],
    kernel: Kernel | None,
    network: Network | None,
    shared: StepOutput | None,
    cores: Cores = ONE_CORE,
) -> StepOutput:
    """Repeat the primary setting for each draw of a control."""
    spec = settings.spec
    study, genes, names = _load(settings, list(cohorts), kernel, network, shared)
    primary = SignatureSpec(spec.primary.selector, spec.primary.ensemble, spec.size[0])
    profile = spec.profile_within(len(genes)) if kind == SHUFFLED else []
    pairs = spec.pair_numbers(spec.primary.perturbation)
    run = partial(control_draws, study, primary, pairs, kind, profile=profile)
    # Random signatures cost little beyond their subsets, which the draws of a batch share.
    batches = cores.batches(draws, 100 if kind == RANDOM_SIGNATURE else 10)
    return StepOutput(names=names, tables=concatenate(cores.map(run, batches)))


def _load(
    settings: StabilitySettings,
    cohorts: list[Cohort],
    kernel: Kernel | None,
    network: Network | None,
    shared: StepOutput | None,
) -> tuple[Study, pd.Index, dict[str, str]]:
    """One cohort comes with its `kernel`, and two with their `network` and `shared` patients."""
    spec = settings.spec
    if kernel:
        datasets = [cohorts[0].data.with_genes(kernel.genes).with_outcome()]
    else:
        assert shared is not None
        pairs = shared_pairs(shared, settings.keep_shared_patients)
        both = {one.name: one.data for one in in_one_spelling(cohorts)}
        datasets = on_own_scales(both, pairs, all_genes=False)
        common = datasets[0].expression.columns
        kernel = Kernel(common, smoothers(spec.graph_kernel, common, [network] if network else []))
    check_size(spec.size, kernel.genes)
    (smoother,) = kernel.grids[EXPRESSION]
    datasets = [telling_batches(data) for data in datasets]
    populations = [Population(data.viewed_as(spec.view_of(data.outcome))) for data in datasets]
    protocol = Protocol(spec.bootstraps, spec.C, spec.classifier, settings.seed)
    names = cohorts[0].names | {"cohort": " vs ".join(cohort.name for cohort in cohorts)}
    return Study(populations, smoother, protocol, spec.primary.perturbation), kernel.genes, names


def _signatures(spec: Stability) -> list[SignatureSpec]:
    return [SignatureSpec(*way) for way in product(spec.selectors, spec.ensembles, spec.size)]


def _measure(spec: Stability, study: Study, genes: int, pair: tuple[str, int]) -> Tables:
    perturbation, number = pair
    profiled = []
    if perturbation == spec.primary.perturbation:
        selectors = filter(None, [spec.primary.selector, spec.twin])
        ways = product(selectors, [spec.primary.ensemble], spec.profile_within(genes))
        profiled = [SignatureSpec(*way) for way in ways]
    study = replace(study, perturbation=perturbation)
    return measure_pair(study, number, _signatures(spec), profiled)
