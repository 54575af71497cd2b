"""The methods of a manuscript, written from the run's own settings, with their references."""

from collections.abc import Callable

from netsvm.report import input_methods, model_methods, validation_methods
from netsvm.report.model_methods import describe_kernel
from netsvm.report.references import Citations
from netsvm.report.results import Results
from netsvm.report.stability import PERTURBATIONS
from netsvm.report.wording import listed

Sentences = Callable[[Results, Citations], list[str]]


def methods(results: Results) -> str:
    """Give the paragraphs that this run has sentences for, and then the works that they cite."""
    cite = Citations()
    paragraphs = [
        " ".join(sentence for write in writers for sentence in write(results, cite))
        for writers in PARAGRAPHS
    ]
    return "\n\n".join([*filter(None, paragraphs), "\n".join(["References", *cite.lines])])


def _stability(results: Results, cite: Citations) -> list[str]:
    config = results.config
    spec = config.stability
    if spec is None:
        return []
    nulls = f" and {config.controls.shuffles} shuffled networks held fixed over the pairs"
    pairs = "" if spec.primary.perturbation == "between" else f"{spec.pairs} pairs of "
    return [
        f"Stability was the overlap of {spec.size[0]}-gene signatures from {pairs}"
        f"{PERTURBATIONS[spec.primary.perturbation]}, for the selector {spec.primary.selector} "
        f"({spec.primary.ensemble}) with {describe_kernel(spec.graph_kernel)}, against its twin"
        f"{nulls * bool(config.controls.shuffles)}."
    ]


def _gene_sets(results: Results, cite: Citations) -> list[str]:
    spec = results.config.gene_sets
    if spec is None or results.rows("gene_sets").empty:
        return []
    return [
        f"Gene sets ({listed(spec.collections)}) were tested by their mean score against "
        f"{spec.permutations:,} refits on permuted labels, with the Benjamini-Hochberg correction "
        f"{cite('benjamini_hochberg')} within each collection."
    ]


PARAGRAPHS: list[list[Sentences]] = [
    [input_methods.software, input_methods.cohorts, input_methods.networks],
    [model_methods.models],
    [model_methods.cross_validation, model_methods.baselines],
    [validation_methods.survival, validation_methods.absolute_risk, validation_methods.added_value],
    [validation_methods.other_cohorts, input_methods.repeated_tumours],
    [validation_methods.comparisons],
    [_stability, _gene_sets],
]
