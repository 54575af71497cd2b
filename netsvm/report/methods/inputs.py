"""The methods' sentences on the software, the cohorts and the networks."""

from math import comb
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from netsvm.config.inputs import CohortSpec
from netsvm.errors import counted
from netsvm.names import EXPRESSION
from netsvm.outcomes.classes import TwoClasses
from netsvm.report.methods.references import Citations
from netsvm.report.results import Results
from netsvm.report.wording import listed, when

_PUBLIC = {
    "STRING": "STRING 12.0, CC BY 4.0",
    "HALLMARK": "the Hallmark sets of MSigDB 2024.1, CC BY 4.0",
    "HGNC": "HGNC's table of July 2026",
}
_SOFTWARE = {"python": "Python", "scikit-learn": "scikit-learn", "snakemake": "Snakemake"}


def software(results: Results, cite: Citations) -> list[str]:
    versions = results.provenance["versions"]
    used = listed(f"{title} {versions[key]}" for key, title in _SOFTWARE.items() if key in versions)
    seed = results.config.seed
    return [f"Data were analysed with netsvm {versions['netsvm']} ({used}; seed {seed})."]


def cohorts(results: Results, cite: Citations) -> list[str]:
    sentences = []
    for name, spec in results.config.cohorts.items():
        samples = results.rows("samples", cohort=name)
        role = "training" if spec.role == "train" else "test"
        steps = _preparation(spec, samples)
        prepared = f" ({'; '.join(steps)})" if steps else ""
        sentences.append(f"The {role} cohort {name} had {_outcome(results, name)}{prepared}.")
        for network, genes in results.facts.genes[name].items() if spec.role == "train" else []:
            setting = f" with the network {network}" if results.config.networks else ""
            sentences.append(f"Of its genes, {len(genes):,} were analysed{setting}.")
    sentences += _scales(results)
    if scopes := results.config.common_genes:
        sentences.append(f"Only the genes common to all {' and '.join(scopes)} were analysed.")
    return sentences


def _scales(results: Results) -> list[str]:
    """Describe the matrices that are not simply measured and standardised."""
    sentences = []
    for scales in results.facts.scales.values():
        for matrix, scale in scales.items():
            values = "values" if matrix == EXPRESSION else f"values in {matrix}"
            if scale.counting:
                sentences.append(f"A sample's {values} were {_counted_features(scale.counting)}.")
            if done := scale.scaling.done_to_rows:
                sentences.append(f"Each sample's {values} were {done}.")
    return list(dict.fromkeys(sentences))


def networks(results: Results, cite: Citations) -> list[str]:
    sentences = []
    for name, spec in results.config.networks.items():
        size = results.facts.networks[name]
        source = [credited(spec.path, cite)]
        if spec.min_score:
            source.append(f"scores from {spec.min_score:g}")
        if spec.largest_component:
            source.append("largest component")
        outside = "kept unsmoothed" if spec.keep_outside_genes else "left out"
        sentences.append(
            f"The network {name} ({listed(source)}) had {size.genes:,} genes and {size.edges:,} "
            "edges; its unmeasured genes stayed in the graph, and measured genes outside it were "
            f"{outside}."
        )
    if identifiers := results.config.identifiers:
        sentences.append(f"Gene names were matched by {credited(identifiers.path, cite)}.")
    return sentences


def credited(path: str, cite: Citations) -> str:
    """Name a file, or a public resource with its version and its reference."""
    return cite.after(_PUBLIC[path], path) if path in _PUBLIC else PurePosixPath(path).name


def repeated_tumours(results: Results, cite: Citations) -> list[str]:
    """Say what was found, and then only what was really done about it."""
    pairs = results.rows("shared_patients")
    search = "A search for samples that match in values or names, which can miss some, found"
    skipped = [
        f"{first} and {second} were too small to be searched by their values."
        for first, second in results.facts.unsearched
    ]
    searched = len(skipped) < comb(len(results.config.cohorts), 2)
    stated = [spec.shared_patients.values() for spec in results.config.cohorts.values()]
    if denied := sum(not answer for answers in stated for answer in answers):
        search = (
            f"Any match in another cohort was overruled for {counted(denied, 'sample')}, on the "
            f"authors' word. Apart from that, {search[0].lower()}{search[1:]}"
        )
    if pairs.empty:
        return [f"{search} none.", *skipped] if searched or denied else skipped
    is_within = pairs["cohort"] == pairs["other_cohort"]
    counts = {"between cohorts": (~is_within).sum(), "within a cohort": is_within.sum()}
    found = " and ".join(f"{counted(n, 'pair')} {kind}" for kind, n in counts.items() if n)
    sentences = [f"{search} {found}.", *skipped]
    split = pairs["cohort"].isin(results.config.training_cohorts)
    if len(names := pairs["cohort"][split & is_within].unique()):
        sentences.append(f"Within {listed(names)}, the samples of a pair shared a fold.")
    if len(results.rows("external_predictions")):
        sentences.append(f"The external figures left out {_left_out(results) or 'none of them'}.")
    return sentences


def _outcome(results: Results, cohort: str) -> str:
    outcome, keys = results.outcome(cohort), results.config.cohorts[cohort].outcome
    samples = results.rows("samples", cohort=cohort)
    label = samples["label"]
    if endpoint := outcome.follow_up:
        patients = results.patients(cohort)
        events = counted(int(patients["event"].sum()), "event")
        if others := patients["competing"].sum():
            events += f" and {others:,.0f} competing ones"
        name = keys.endpoint or f"the event in the column {keys.event}"
        text = f"{len(samples):,} samples followed for {name}, with {events}"
        if not endpoint.horizons:
            return text
        by_horizon = patients["label"]
        return (
            f"{text}; by {when(endpoint.horizons[0], endpoint)}, "
            f"{(by_horizon == results.facts.classes[cohort][-1]).sum():,} patients had had the "
            f"event and {by_horizon.isna().sum():,} had been censored"
        )
    text = f"{label.count():,} samples with the outcome {keys.column}"
    if outcome.viewed_as([TwoClasses]):
        return f"{text}, {_positives(results, cohort):,} of them positive"
    return text


def _positives(results: Results, cohort: str) -> int:
    return len(results.rows("samples", cohort=cohort, label=results.facts.classes[cohort][-1]))


def _counted_features(counting: dict[str, Any]) -> str:
    if "k" in counting:
        strands = ", each with its reverse complement" if counting["reverse_complement"] else ""
        return f"the counts of its sequence's {counting['k']}-mers{strands} (the spectrum kernel)"
    if "rounds" in counting:
        rounds = counted(counting["rounds"], "round")
        return f"the counts of its graph's Weisfeiler-Lehman subtrees, over {rounds}"
    classes = listed(counting["variants"] or ["those that change a protein"])
    return f"1 for a mutated gene and 0 for any other (classes of variant: {classes})"


def _preparation(spec: CohortSpec, samples: pd.DataFrame) -> list[str]:
    steps = [f"{key} recoded" for key in spec.recode]
    for key, values in spec.filter.items():
        kept = listed(values)
        sign = "" if kept.startswith(("<", ">")) else "= "
        steps.append(f"restricted to {key} {sign}{kept}")
    if spec.expression.transform not in (None, "none"):
        steps.append(f"{spec.expression.transform} transform")
    if spec.probes:
        steps.append(f"probes collapsed by {spec.probes.collapse}")
    if spec.missing_values:
        steps.append(f"{listed(spec.missing_values)} read as missing")
    if spec.not_genes:
        steps.append(f"{listed(spec.not_genes)} left out of the genes")
    if spec.group or not samples["patient"].is_unique:
        steps.append(f"from {counted(samples['patient'].nunique(), 'patient')}")
    return steps


def _left_out(results: Results) -> str:
    """List the samples that have an outcome and a score, and are in no external figure."""
    uncounted = results.rows("external_predictions", counted=False).dropna(subset="decision")
    parts = []
    for (train, cohort), rows in uncounted.groupby(["train", "cohort"], sort=False):
        if count := results.rows("samples", cohort=cohort)["sample"].isin(rows["sample"]).sum():
            parts.append(f"{counted(count, 'sample')} of {cohort} for the models of {train}")
    return listed(parts)
