"""The methods of a manuscript, written from the run's own settings, with their references."""

from collections.abc import Callable

from netsvm.config.run import POOL
from netsvm.evaluation.bootstrap import BOOTSTRAPS
from netsvm.report import input_methods, model_methods
from netsvm.report.model_methods import describe_kernel
from netsvm.report.references import Citations
from netsvm.report.results import Results
from netsvm.report.stability import PERTURBATIONS
from netsvm.report.validation_methods import validation_sentences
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


def _survival(results: Results, cite: Citations) -> list[str]:
    sentences = []
    if len(results.rows("survival")):
        sentences.append(
            "Any metrics at a horizon were weighted by the inverse probability of censoring "
            f"{cite('graf')}. Harrell's C {cite('harrell')} used all patients, with {BOOTSTRAPS:,} "
            "bootstraps. Risk groups were split at the threshold learned in training, drawn as "
            f"Kaplan-Meier curves {cite('kaplan_meier')}, and compared by the log-rank test and "
            f"Cox models with Efron's rule for ties {cite('cox', 'efron')}."
        )
        adjusted = results.rows("survival", metric="adjusted_hazard_ratio_per_sd")
        sentences += [
            f"In {name}, hazard ratios were also {part.loc[part['patients'].idxmax(), 'note']}."
            for name, part in adjusted.dropna(subset="estimate").groupby("cohort", sort=False)
        ]
    return sentences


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


def _other_cohorts(results: Results, cite: Citations) -> list[str]:
    config, sentences = results.config, []
    if len(results.rows("transfer")):
        sentences.append(
            "Final models were applied to the other cohorts, with each one's expression "
            "standardised on its own, without its labels."
        )
    if config.pools():
        size = results.rows("models", cohort=POOL)["samples"].max()
        left_out = ", and with each cohort left out in turn" * (len(config.pools()) > 1)
        sentences.append(
            f"Models were also trained on {size:,} samples of {listed(config.training_cohorts)} "
            f"pooled on their common genes{left_out}, with tuning across cohorts."
        )
    return sentences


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
    [_survival, _other_cohorts, validation_sentences, input_methods.repeated_tumours],
    [_stability, _gene_sets],
]
