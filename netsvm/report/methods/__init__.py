"""The methods of a manuscript and their references, written from the tables of what was done."""

from collections.abc import Callable

from netsvm.config.analysis import GeneSets
from netsvm.report.methods import inputs, models, validation
from netsvm.report.methods.references import Citations
from netsvm.report.methods.stability import stability_sentences
from netsvm.report.results import Results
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
    spec = results.config.gene_sets or GeneSets()
    sources = listed(inputs.credited(file.path, cite) for file in spec.collections.values())
    tested = [f"gene sets ({sources}),"] if len(results.rows("gene_sets")) else []
    if len(results.rows("regions")):
        tested.append(f"the network's regions, found by the Louvain method {cite('blondel')},")
    if not tested or results.ranked_by != "loading":
        return []
    how = ", standardised over all genes," if results.facts.earlier_rules else ""
    sentences = [
        f"To test {' and '.join(tested)} their genes' mean correlation with the outcome{how} "
        f"was set against {spec.permutations:,} permuted outcomes. It had to agree in sign with "
        f"the model's loadings, and had the Benjamini-Hochberg correction "
        f"{cite('benjamini_hochberg')} within each collection."
    ]
    if not how and any(cohort.batch for cohort in results.config.cohorts.values()):
        sentences.append("Where a cohort had batches, this was done within them.")
    return sentences


PARAGRAPHS: list[list[Sentences]] = [
    [inputs.software, inputs.cohorts, inputs.networks],
    [models.models],
    [models.cross_validation, models.baselines],
    [validation.survival, validation.absolute_risk, validation.added_value, validation.batches],
    [validation.other_cohorts, inputs.repeated_tumours],
    [validation.comparisons],
    [stability_sentences, _gene_sets],
]
