"""The methods' sentences on the models, their tuning and their cross-validation."""

from pathlib import PurePosixPath

from netsvm.config.grids import GraphKernelSpec
from netsvm.config.models import GeneSetFile, ModelSpec
from netsvm.errors import counted
from netsvm.evaluation.recurrence import PAIRS
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.outcomes.metrics import PLAIN_NAMES
from netsvm.plugins import is_path
from netsvm.report.characteristics import MISSING
from netsvm.report.methods.references import Citations
from netsvm.report.results import Results
from netsvm.report.wording import listed, when

_NULLS = {
    "shuffled": "networks with shuffled gene names",
    "rewired": "degree-preserving rewirings",
    "random_signature": "random signatures",
}
_MIXTURES = {"equal": "equal weights", "alignment": "weights from U-centred kernel alignment"}


def models(results: Results, cite: Citations) -> list[str]:
    sentences = []
    for name in results.config.models:
        spec = results.variants[name].spec
        sentences.append(f"The model {name} was {describe_model(spec, cite)}.")
        sentences += _trained_on(results, name)
        if spec.threshold != "balanced":
            sentences.append(describe_threshold(spec))
    if results.ranked_by == "loading":
        sentences.append(
            "Genes were ranked by their loading, the correlation of their expression with the "
            f"model's decision over the training patients {cite('haufe')}."
        )
    if results.rows("recurrence")["pairs"].count():
        sentences.append(
            f"To see whether its top genes recur, each model was tuned and fitted on {PAIRS} pairs "
            "of disjoint halves of the patients."
        )
    return sentences


def _trained_on(results: Results, model: str) -> list[str]:
    """Say so if a classifier learned from follow-up, since it then left some patients out."""
    view = results.view(model)
    if not (view.follow_up and view.classes):
        return []
    rows = results.rows("models", model=model, cohort=results.config.training_cohorts)
    sizes = (f"{row.samples:,} in {row.cohort}" for row in rows.itertuples())
    endpoint = results.endpoints[results.config.training_cohorts[0]]
    return [
        f"It learned who had had the event by {when(endpoint.horizons[0], endpoint)}, from the "
        f"samples for which that was known ({listed(dict.fromkeys(sizes))})."
    ]


def describe_model(spec: ModelSpec, cite: Citations | None = None) -> str:
    """Say what a model is, in words that follow "The model was". Without `cite`, cite nothing."""

    def cited(text: str, key: str) -> str:
        return cite.after(text, key) if cite and key else text

    loss = spec.loss.sentence
    loss = cited(loss, spec.loss.name) + _settings(spec) if spec.learner.is_tuned else loss
    kernel = describe_kernel(spec.graph_kernel) if spec.graph_kernel else ""
    parts = [cited(*phrase) for phrase in spec.learner.wording(loss, kernel)]
    if isinstance(spec.genes, GeneSetFile):
        file = PurePosixPath(spec.genes.path).name
        parts.append(f"on the measured genes of the set {spec.genes.set} ({file})")
    elif spec.genes:
        parts.append(f"on those measured of {counted(len(spec.genes), 'given gene')}")
    if select := spec.select:
        chooser = f"{select.selector} ({select.ensemble})"
        parts.append(f"on up to {select.size} genes chosen by {chooser}")
    if spec.signature:
        parts.append(f"from {PurePosixPath(spec.signature.path).name}")
    if spec.sources != [EXPRESSION]:
        parts.append(_sources(spec))
    return ", ".join(parts)


def describe_threshold(spec: ModelSpec) -> str:
    if spec.threshold == "balanced":
        return "Classes were called as if equally common, so a rare one even if not the likeliest."
    if spec.threshold == "probable":
        return "The most probable class was called."
    return f"The positive class was called above a probability of {spec.threshold:g}."


def describe_kernel(spec: GraphKernelSpec) -> str:
    if is_path(spec.name):
        given = " and ".join(f"{name} = {listed(grid)}" for name, grid in spec.arguments.items())
        return f"the graph kernel {spec.name}" + (f" with {given}" if given else "")
    kernels = spec.kernels()
    grids = [
        f"{name} = {listed(dict.fromkeys(getattr(kernel, name) for kernel in kernels))}"
        for name in kernels[0].parameters
    ]
    laplacian = "normalised Laplacian" if kernels[0].normalized else "Laplacian"
    values = f" with {' and '.join(grids)}" if grids else ""
    return f"the {spec.name} kernel of the {laplacian}{values}"


def cross_validation(results: Results, cite: Citations) -> list[str]:
    validation = results.config.validation
    if validation.leave_one_batch_out:
        outer = "leaving out one batch at a time"
    else:
        outer = f"stratified {validation.folds}-fold cross-validation"
        outer += f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
    fitted = ["scaling"]
    if any(results.facts.gaps.get(name) for name in results.config.training_cohorts):
        fitted.append("the means that stood in for missing values")
    if any(spec.select for spec in results.config.models.values()):
        fitted.append("gene selection")
    widened = ", whose term for overlapping training sets was raised by half for single models"
    sentences = [
        f"Performance was estimated by {outer}, with {' and '.join(fitted)} fitted in the "
        "training fold.",
        *_tuning(results, cite),
        "Intervals and paired tests used Nadeau and Bengio's corrected resampled t "
        f"{cite('nadeau_bengio')}{'' if results.facts.earlier_rules else widened}.",
    ]
    for (model, parameter), rows in results.rows("sweeps").groupby(["model", "parameter"]):
        values = listed(rows["value"].unique())
        sentences.append(f"The model {model} was also cross-validated at {parameter} = {values}.")
    within = list(PLAIN_NAMES)
    if len(cohorts := results.rows("performance", metric=within)["cohort"].unique()):
        sentences.append(
            f"In {listed(cohorts)}, where the batch was associated with the outcome, performance "
            "was also averaged over the batches within each fold, and models were compared by that."
        )
    if results.has_repeats:
        if validation.leave_one_batch_out:
            sentences.append("A test patient's samples in other batches were left out of training.")
        else:
            sentences.append("A patient's samples stayed in one fold.")
        sentences.append(
            "Cross-validated metrics counted each sample; any external and survival measures used "
            "a patient's mean score over the samples with the same outcome. Any probabilities "
            "were calibrated on equally many samples of each patient."
        )
    return sentences


def baselines(results: Results, cite: Citations) -> list[str]:
    used = [name for spec in results.config.models.values() for name in spec.covariates]
    sentences = []
    if any(variant.twin for variant in results.variants.values()):
        sentences.append(
            "Each network model was compared with its twin without a network on the same folds, "
            f"with Holm's correction {cite('holm')}."
        )
    for kind, nulls in _NULLS.items():
        if len(draws := results.rows("control_draws", control=kind).dropna(subset="model")):
            count, models = draws["draw"].nunique(), listed(draws["model"].unique())
            sentences.append(f"For {models}, cross-validation was rerun with {count} {nulls}.")
    for name in results.config.models:
        if baseline := results.variants[name].clinical:
            sentences.append(
                f"The model {name} was compared with {baseline}, the same estimator on "
                f"{listed(results.variants[baseline].spec.covariates)} alone, on the same folds "
                f"and with Holm's correction {cite('holm')}."
            )
    if results.rows("characteristics", variable=used, level=MISSING)["count"].any():
        sentences.append(
            "A missing covariate counted as average, and models with it were compared with others "
            "in the patients who had it."
        )
    return sentences


def _tuning(results: Results, cite: Citations) -> list[str]:
    """Say how each model's parameters were chosen, or that there was nothing to choose."""
    validation = results.config.validation
    inner = f"{validation.inner_folds} inner folds"
    if validation.leave_one_batch_out:
        inner = f"the other batches (or, within one, {inner})"
    by_rule: dict[str, list[str]] = {}
    for name in results.config.models:
        by_rule.setdefault(_tuning_rule(results, name, inner, cite), []).append(name)
    if len(by_rule) == 1:
        return [f"Parameters were {rule}." for rule in by_rule]
    return [f"The parameters of {listed(names)} were {rule}." for rule, names in by_rule.items()]


def _tuning_rule(results: Results, model: str, inner: str, cite: Citations) -> str:
    if results.rows("tuning", model=model, chosen=False).empty:
        return "not tuned, since there was no choice among values"
    metric, rule = results.tuning_rule(model)
    return f"tuned for {cite.after(metric.label, metric.name)} on {inner}, taking {rule}"


def _settings(spec: ModelSpec) -> str:
    if not spec.penalised_sources:
        return ""
    settings = [f"{spec.kernel} kernel"] if spec.learner.uses_gram else []
    settings += [f"{key} = {listed(grid)}" for key, grid in spec.grids.items()]
    if spec.random_features:
        settings.append(f"{spec.random_features} random features")
    return f" ({'; '.join(settings)})" if settings else ""


def _sources(spec: ModelSpec) -> str:
    covariates = f"clinical ({listed(spec.covariates)})"
    mixed = [covariates if name == CLINICAL else name for name in spec.penalised_sources]
    parts = [listed(mixed)] if mixed else []
    if len(mixed) > 1:
        parts[0] += f" with {_MIXTURES.get(str(spec.weights), f'the weights {spec.weights}')}"
    if spec.penalised_sources != spec.sources:
        parts.append(f"{listed(spec.covariates)} without a penalty")
    return f"using {', and '.join(parts)}"
