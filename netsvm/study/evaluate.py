"""The whole analysis from Python: the workflow's own steps, on tables in memory."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from netsvm.config.inputs import CohortSpec
from netsvm.config.run import Config, parse_config
from netsvm.errors import NetsvmError, NetsvmWarning
from netsvm.graph.network import GeneNetwork
from netsvm.logbook import Logbook
from netsvm.names import EXPRESSION
from netsvm.questions import Answer, Question, UnansweredError, asking
from netsvm.report.contents import input_warnings
from netsvm.study.analysis import Analysis
from netsvm.study.frames import as_matrix, as_sample_table
from netsvm.study.in_memory import analyse, prepare
from netsvm.study.inputs import fetch_inputs
from netsvm.study.objects import model_keys
from netsvm.study.steps.cohort import build_cohort
from netsvm.study.steps.cohort_files import RawCohort, not_values
from netsvm.study.steps.network import build_network
from netsvm.study.steps.outputs import Cohort

Frames: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame]
Given = dict[str, Any]
"""The user's tables and networks, under the names that stand for their files in the config."""
_COHORT_KEYS = CohortSpec.model_fields.keys() - {"expression", "samples", "probes"}
_NETWORK_KEYS = {"largest_component", "keep_outside_genes", "not_genes"}
_FOR_FILES = {"output", "small_jobs"}


def evaluate(
    X: Frames,
    samples: Frames,
    network: GeneNetwork | Mapping[str, GeneNetwork] | None = None,
    *,
    scale: str | Mapping[str, str] | None = None,
    transform: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Analysis:
    """Run the analysis of ``netsvm run`` on DataFrames. It writes no file, and uses one core.

    Parameters
    ----------
    X : DataFrame of shape (n_samples, n_genes), or a dict of them by cohort
        Expression, with the sample names as the index.
    samples : DataFrame, or a dict of them by cohort
        The outcome and any covariates, indexed by sample name, in any order.
    network : GeneNetwork, or a dict of them by name, optional
        A single cohort is called "cohort" in the tables, and a single network "network".
    scale : {"standardize", "unit_length"}, or a dict of them by matrix, optional
        The scale of X, which a dict calls "expression". By default X is standardised, unless
        it holds rare 0/1 values, or `read_expression` counted it.
    transform : {"none", "log2", "log_cpm"}, optional
        What is done to X first. It must be given for values that look like raw counts.
    progress : bool
        Whether to show a progress bar.
    **settings : dict
        The config's sections, such as ``models``, ``validation``, ``controls`` and ``seed``. A key
        of a cohort, such as ``outcome`` or ``group``, holds for all of them; ``cohorts`` and
        ``networks`` give keys to one, as in ``cohorts={"b": {"role": "test"}}``. ``matrices`` and
        ``kernels`` hold DataFrames. Gene sets and identifiers are paths, as in the config.

    Returns
    -------
    Analysis
        With the tables that ``netsvm run`` gives for the same data, settings and seed.

    Raises
    ------
    NetsvmError
        If the data could mean two things. The message has every open question, and the
        argument that gives each answer.
    """
    config, given = _configure(X, samples, network, scale, transform, settings)
    with threadpool_limits(1, "blas"):  # BLAS rounds differently on more threads.
        cohorts = [_given_cohort(config, name, given) for name in config.cohorts]
        networks = [
            build_network(name, spec, given[spec.path], {}, Logbook())
            for name, spec in config.networks.items()
        ]
        try:
            study = prepare(config, fetch_inputs(config, without=given), cohorts, networks)
        except UnansweredError as error:
            remedy = "use one of its lines in the call, and join any that set one argument"
            text = asking(error.questions, remedy, partial(_as_argument, settings))
            raise UnansweredError(error.questions, text) from None
        study.findings.require_memory()
        for text in study.findings.warnings:
            warnings.warn(text, NetsvmWarning, stacklevel=2)
        plan = study.plan
        total = len(plan.final_models()) + len(plan.stability_groups()) * len(plan.networks)
        with tqdm(total=total, disable=not progress, unit="model", leave=False) as bar:
            results, fits = analyse(study, bar.update)
    for text in input_warnings(results):
        if text not in study.findings.warnings:
            warnings.warn(text, NetsvmWarning, stacklevel=2)
    return Analysis(results, {fit.key: fit.model for fit in fits})


def _configure(
    X: Frames, samples: Frames, network: Any, scale: Any, transform: Any, settings: dict[str, Any]
) -> tuple[Config, Given]:
    for key in _FOR_FILES & settings.keys():
        raise NetsvmError(f"evaluate writes no file and takes no {key}. Its result has save().")
    matrices = _by_name(X, "cohort", pd.DataFrame, "X")
    sheets = _by_name(samples, "cohort", pd.DataFrame, "samples")
    graphs = {} if network is None else _by_name(network, "network", GeneNetwork, "network")
    if matrices.keys() != sheets.keys():
        raise NetsvmError(f"X has the cohorts {list(matrices)}, and samples has {list(sheets)}.")
    given: Given = {}

    def stand_in(value: object, label: str) -> str:
        given[f"<{label}>"] = value
        return f"<{label}>"

    shared = {key: value for key, value in settings.items() if key in _COHORT_KEYS}
    own = _options(settings, "cohorts", matrices, _COHORT_KEYS)
    cohorts = {}
    for name, matrix in matrices.items():
        cohort = shared | own.get(name, {})
        cohort["expression"] = stand_in(matrix, f"X of {name}")
        cohort["samples"] = stand_in(sheets[name], f"samples of {name}")
        for kind in cohort.keys() & {"matrices", "kernels"}:
            tables = _by_name(cohort[kind], kind, pd.DataFrame, kind)
            cohort[kind] = {
                key: stand_in(t, f"{kind} {key} of {name}") for key, t in tables.items()
            }
        cohorts[name] = _with_scales(cohort, scale)
        cohorts[name][EXPRESSION]["transform"] = transform
    own = _options(settings, "networks", graphs, _NETWORK_KEYS)
    networks = {n: own.get(n, {}) | {"path": stand_in(graph, n)} for n, graph in graphs.items()}
    sections = {key: value for key, value in settings.items() if key not in _COHORT_KEYS}
    sections |= {"cohorts": cohorts, "networks": networks}
    if isinstance(models := sections.get("models"), Mapping):
        sections["models"] = {n: model_keys(own, graphs.values()) for n, own in models.items()}
    return parse_config(sections, "The call of evaluate"), given


def _with_scales(cohort: dict[str, Any], scale: str | Mapping[str, str] | None) -> dict[str, Any]:
    scales = {EXPRESSION: scale} if isinstance(scale, str) else dict(scale or {})
    paths = cohort.get("matrices", {}) | {EXPRESSION: cohort[EXPRESSION]}
    for name in scales.keys() - paths.keys():
        raise NetsvmError(f"scale: {name!r} is not among the matrices: {list(paths)}.")
    files = {name: {"path": path, "scale": scales.get(name)} for name, path in paths.items()}
    return cohort | {EXPRESSION: files.pop(EXPRESSION), "matrices": files}


def _by_name(value: Any, default: str, kind: type, argument: str) -> dict[str, Any]:
    named = dict(value) if isinstance(value, Mapping) else {default: value}
    for part in named.values():
        if not isinstance(part, kind):
            raise NetsvmError(
                f"{argument} must be a {kind.__name__} or a dict of them, "
                f"not {type(part).__name__}."
            )
    return named


def _options(
    settings: dict[str, Any], section: str, named: dict[str, Any], allowed: set[str]
) -> dict[str, dict[str, Any]]:
    """Give the keys of single cohorts or networks, and refuse those that only a file could use."""
    options = settings.get(section, {})
    for name, keys in options.items():
        if name not in named:
            raise NetsvmError(f"{section}: {name!r} is not among those given: {list(named)}.")
        if not isinstance(keys, dict) or keys.keys() - allowed:
            raise NetsvmError(f"{section}: {name!r} takes only the keys {sorted(allowed)} here.")
    return dict(options)


def _given_cohort(config: Config, name: str, given: Given) -> Cohort:
    spec = config.cohorts[name]
    assert spec.samples is not None
    sheet = as_sample_table(given[spec.samples.path], spec.samples.path)
    covariates = config.covariates
    texts = not_values(spec, sheet, [*spec.columns, *covariates])
    matrices = {key: as_matrix(given[f.path], f.path, texts) for key, f in spec.files.items()}
    kernels = {key: as_matrix(given[f.path], f.path).frame for key, f in spec.kernels.items()}
    return build_cohort(name, spec, covariates, lambda _: RawCohort(matrices, sheet, kernels), {})


def _as_argument(settings: dict[str, Any], question: Question, answer: Answer) -> str:
    """Word an answer for a caller who has tables and arguments, and no config."""
    file, _, key = answer.key.rpartition(".")
    if key == "transform":
        return f"transform={answer.value!r}"
    if key == "missing_values" and file:
        if answer.value:
            table = "X" if file == EXPRESSION else "matrix"
            return f"{table} = {table}.mask({table}.isin({answer.value}))"
        answer = answer._replace(key=key)
    section, name = question.section
    # The line replaces the argument, so it repeats what the call has there, such as a role.
    entries = {key: _as_typed(own) for key, own in settings.get(section, {}).items()}
    entries[name] = entries.get(name, {}) | question.entry(answer)
    return f"{section}={entries!r}".replace(": Ellipsis", ": ...")


def _as_typed(keys: Any) -> Any:
    """Give an entry's keys, with dots for tables and estimators, which cannot be printed."""
    if not isinstance(keys, dict):
        return ...
    return {key: ... if key in ("matrices", "kernels") else value for key, value in keys.items()}
