"""A methods paragraph, written from the run's own settings and versions."""

from math import comb
from pathlib import PurePosixPath

from netsvm.config.grids import GraphKernelSpec
from netsvm.config.inputs import CohortSpec
from netsvm.config.models import ModelSpec
from netsvm.config.run import POOL, Config
from netsvm.evaluation.bootstrap import BOOTSTRAPS
from netsvm.report.results import Results
from netsvm.report.stability import PERTURBATIONS
from netsvm.report.validation_methods import validation_sentences
from netsvm.report.wording import listed, metric_title


def methods(results: Results) -> str:
    config, versions = results.config, results.provenance["versions"]
    sentences = [
        f"Data were analysed with netsvm {versions['netsvm']} (Python {versions['python']}, "
        f"scikit-learn {versions['scikit-learn']}, Snakemake {versions['snakemake']}; "
        f"seed {config.seed}).",
        *(_cohort(results, name, spec) for name, spec in config.cohorts.items()),
        *(_network(results, name) for name in config.networks),
        *(_model(name, results.variants[name].spec) for name in config.models),
        *_validation(results),
        *_stability(config),
        *_other_cohorts(results),
        *validation_sentences(results),
        *_repeated_tumours(results),
    ]
    if len(results.rows("gene_weights")):
        sentences.append(
            "Genes were ranked by their weight over the standard deviation of their smoothed "
            "expression."
        )
    if config.gene_sets and len(results.rows("gene_sets")):
        sentences.append(
            f"Gene sets ({listed(config.gene_sets.collections)}) were tested by their mean score "
            f"against {config.gene_sets.permutations:,} refits on permuted labels, with the "
            "Benjamini-Hochberg correction within each collection."
        )
    return " ".join(sentences)


def _cohort(results: Results, name: str, spec: CohortSpec) -> str:
    outcome, samples = spec.outcome, results.rows("samples", cohort=name)
    what = f"the outcome {outcome.column}"
    if (endpoint := outcome.declared.follow_up) and endpoint.horizons:
        what = f"a known outcome ({outcome.event}) at a horizon of {endpoint.horizons[0]:g}"
        what += f" ({outcome.time})"
    details = [f"{samples['label'].count():,} samples with {what}"]
    if outcome.declared.kind == "two classes":
        positive = samples["label"] == results.facts.classes[name][-1]
        details.append(f"{positive.sum():,} of them positive")
    if samples["label"].isna().any():
        details.append(f"and {samples['label'].isna().sum():,} censored earlier")
    steps = [f"restricted to {key} = {listed(values)}" for key, values in spec.filter.items()]
    steps += [f"{spec.expression.transform} transform"] * (spec.expression.transform != "none")
    steps += [f"probes collapsed by {spec.probes.collapse}"] if spec.probes else []
    if spec.group:
        patients = samples.dropna(subset="label")["patient"].nunique()
        steps.append(f"the labelled samples came from {patients:,} patients, by {spec.group}")
    role = "training" if spec.role == "train" else "test"
    return (
        f"The {role} cohort {name} had {listed(details)}{f' ({listed(steps)})' if steps else ''}."
    )


def _network(results: Results, name: str) -> str:
    spec, network = results.config.networks[name], results.facts.networks[name]
    source = [PurePosixPath(spec.path).name]
    source += [f"scores from {spec.min_score:g}"] if spec.min_score else []
    source += ["largest component"] * spec.largest_component
    outside = "kept unsmoothed" if spec.keep_outside_genes else "left out"
    return (
        f"The network {name} ({listed(source)}) had {network.genes:,} genes and "
        f"{network.edges:,} edges; its unmeasured genes stayed in the graph, and measured genes "
        f"outside it were {outside}."
    )


def _graph_kernel(spec: GraphKernelSpec) -> str:
    points = [kernel.get_params() for kernel in spec.kernels()]
    grids = [
        f" with {name} = {listed(dict.fromkeys(point[name] for point in points))}"
        for name in points[0]
        if name != "normalized"
    ]
    laplacian = "normalised Laplacian" if spec.kernels()[0].normalized else "Laplacian"
    return f"the {spec.name} kernel of the {laplacian}{''.join(grids)}"


def _model(name: str, spec: ModelSpec) -> str:
    settings = [f"{spec.kernel} kernel"]
    settings += [f"{key} = {listed(grid)}" for key, grid in spec.grids.items()]
    settings += [f"{spec.random_features} random features"] if spec.random_features else []
    parts = [f"The model {name} was {spec.loss.sentence} ({'; '.join(settings)})"]
    if spec.graph_kernel:
        parts.append(f"smoothed by {_graph_kernel(spec.graph_kernel)}")
    if spec.select:
        parts.append(
            f"on up to {spec.select.size} genes chosen by {spec.select.selector} "
            f"({spec.select.ensemble})"
        )
    if spec.sources != ["expression"]:
        weights = {"equal": "equal weights", "alignment": "weights from U-centred kernel alignment"}
        rule = weights.get(str(spec.weights), f"the weights {spec.weights}")
        sources = [
            f"clinical ({listed(spec.covariates)})" if s == "clinical" else s for s in spec.sources
        ]
        parts.append(f"using {listed(sources)}" + f" with {rule}" * (len(sources) > 1))
    return ", ".join(parts) + "."


def _validation(results: Results) -> list[str]:
    validation, controls = results.config.validation, results.config.controls
    outer = f"stratified {validation.folds}-fold cross-validation"
    outer += f", repeated {validation.repeats} times" * (validation.repeats > 1)
    inner = f"{validation.inner_folds} inner folds"
    if validation.leave_one_batch_out:
        outer, inner = (
            "leaving out one batch at a time",
            f"the other batches (or, within one, {inner})",
        )
    sentences = [
        f"Performance was estimated by {outer}, with imputation, scaling and any gene selection "
        f"fitted in the training fold. Parameters were tuned for {metric_title(results.metric)} on "
        f"{inner}, taking the most regularised model within one standard error of the best.",
        "Intervals and paired tests used Nadeau and Bengio's corrected resampled t.",
    ]
    if any(spec.group for spec in results.config.cohorts.values()):
        sentences.append(
            "A patient's samples stayed in one fold. Cross-validated metrics counted each sample; "
            "any external and survival measures used a patient's mean score."
        )
    if any(variant.twin for variant in results.variants.values()):
        nulls = [f"{controls.shuffles} networks with shuffled gene names"] * bool(controls.shuffles)
        nulls += [f"{controls.rewirings} degree-preserving rewirings"] * bool(controls.rewirings)
        sentences.append(
            "Each network model was compared with its twin without a network on the same folds, "
            "with Holm's correction" + "".join(f", and with {null}" for null in nulls) + "."
        )
    if len(results.rows("survival")):
        sentences.append(
            "Metrics at the horizon and probabilities were weighted by the inverse probability of "
            f"censoring. Harrell's C used all patients, with {BOOTSTRAPS:,} bootstraps. Risk "
            "groups were split at the threshold learned in training, and compared by the log-rank "
            "test and Cox models."
        )
        adjusted = results.rows("survival", metric="adjusted_hazard_ratio_per_sd")
        sentences += [
            f"In {name}, hazard ratios were also {part.loc[part['patients'].idxmax(), 'note']}."
            for name, part in adjusted.dropna(subset="estimate").groupby("cohort", sort=False)
        ]
    return sentences


def _stability(config: Config) -> list[str]:
    spec = config.stability
    if spec is None:
        return []
    nulls = f" and {config.controls.shuffles} shuffled networks held fixed over the pairs"
    pairs = "" if spec.primary.perturbation == "between" else f"{spec.pairs} pairs of "
    return [
        f"Stability was the overlap of {spec.size[0]}-gene signatures from {pairs}"
        f"{PERTURBATIONS[spec.primary.perturbation]}, for the selector {spec.primary.selector} "
        f"({spec.primary.ensemble}) with {_graph_kernel(spec.graph_kernel)}, against its twin"
        f"{nulls * bool(config.controls.shuffles)}."
    ]


def _other_cohorts(results: Results) -> list[str]:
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


def _repeated_tumours(results: Results) -> list[str]:
    """Say what was found, and then only what was really done about it."""
    config, pairs = results.config, results.rows("shared_patients")
    search = "A search for repeated tumours by their expression, which can miss some, found"
    skipped = [
        f"{first} and {second} are too small to be searched for shared patients."
        for first, second in results.facts.unsearched
    ]
    if pairs.empty:
        searched = len(skipped) < comb(len(config.cohorts), 2)
        return [f"{search} none.", *skipped] if searched else skipped
    within = (pairs["cohort"] == pairs["other_cohort"]).sum()
    counts = {"between cohorts": len(pairs) - within, "within a cohort": within}
    found = " and ".join(f"{count} pair(s) {kind}" for kind, count in counts.items() if count)
    sentences = [f"{search} {found}.", *skipped]
    for name in config.training_cohorts:
        own = results.rows("shared_patients", cohort=name, other_cohort=name)
        patient = results.rows("samples", cohort=name).set_index("sample")["patient"]
        ends = own[["sample", "other_sample"]].map(patient.get).dropna()
        if apart := (ends["sample"] != ends["other_sample"]).sum():
            sentences.append(
                f"In {name}, cross-validation treated {apart} pair(s) as separate patients."
            )
    if len(results.rows("external_predictions")):
        sentences.append(f"The external figures left out {_left_out(results) or 'none of them'}.")
    return sentences


def _left_out(results: Results) -> str:
    """List the samples that have an outcome and still do not count in an external figure."""
    uncounted, parts = results.rows("external_predictions", counted=False), []
    for (train, cohort), rows in uncounted.groupby(["train", "cohort"], sort=False):
        if count := results.rows("samples", cohort=cohort)["sample"].isin(rows["sample"]).sum():
            parts.append(f"{count} sample(s) of {cohort} for the models of {train}")
    return listed(parts)
