"""The methods of a manuscript, written from the run's own settings, with their references."""

from collections.abc import Callable

from netsvm.report import input_methods, model_methods, validation_methods
from netsvm.report.references import Citations
from netsvm.report.results import Results
from netsvm.report.stability_methods import stability_sentences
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
    [stability_sentences, _gene_sets],
]
