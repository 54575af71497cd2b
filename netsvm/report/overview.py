"""What stands around the scorecard: what is predicted, and each model's genes by name."""

import pandas as pd

from netsvm.errors import counted
from netsvm.evaluation.enrichment import leading_first
from netsvm.outcomes.estimates import LEVEL
from netsvm.outcomes.metrics import METRICS
from netsvm.report.chapters.accuracy import headline_rows
from netsvm.report.parts import Choice, Scope
from netsvm.report.results import Results, where
from netsvm.report.wording import chance_level, listed, number, when

GENES, PATHWAYS, OF_OTHER_VIEWS = 8, 3, 3
FEW_RECUR, SAME_SCORE = 0.5, 0.7
"""Below this overlap and above this correlation, different genes are said to give one score."""


def heading(results: Results, case: Scope) -> str:
    """Say what is predicted, in the user's words, or else by the name of its column."""
    members = results.members(case["cohort"])
    keys, classes = results.config.cohorts[members[0]].outcome, results.facts.classes[members[0]]
    if keys.event:
        target = keys.endpoint or f"the event in “{keys.event}”"
    else:
        target = f"{keys.column} = {classes[1]}" if len(classes) == 2 else str(keys.column)
    return f"Predicting {target} in {case['cohort']}"


def setting(results: Results, case: Scope) -> str:
    """Give the size of the cohort, and what its models are set against."""
    config, members = results.config, results.members(case["cohort"])
    patients = pd.concat(map(results.patients, members))
    if patients.empty:  # The first format of results has no table of samples.
        return ""
    parts = [counted(len(patients), "patient")]
    if endpoint := results.outcome(case["cohort"]).follow_up:
        parts[0] += f", {counted(int(patients['event'].sum()), 'event')}"
        parts += [f"risk by {when(horizon, endpoint)}" for horizon in endpoint.horizons[:1]]
    elif classes := results.facts.classes[members[0]]:
        sizes = (f"{(patients['label'] == name).sum():,} in “{name}”" for name in classes)
        parts[0] += f": {listed(sizes)}"
    if len(members) > 1:
        parts.append(f"pooled from {listed(members)}, and not cross-validated")
    baselines = [variant.spec for variant in results.variants.values() if variant.clinical]
    covariates = [name for spec in baselines for name in spec.covariates]
    if names := config.cohorts[members[0]].adjust_for or list(dict.fromkeys(covariates)):
        parts.append(f"covariates: {listed(names)}")
    return " · ".join([*parts, *([f"network: {case['network']}"] if config.networks else [])])


def legend(results: Results) -> str:
    """Say how to read the scorecard."""
    sentences = []
    for name in headline_rows(results)["metric"].unique():
        metric = METRICS[name]
        if metric.meaning:
            sentences.append(f"The {metric.label} is {metric.meaning}.")
        if metric.chance is not None:
            sentences.append(f"Guessing gives {metric.chance:g}.")
    if results.tables["multivariable"]["hazard_ratio"].notna().any():
        sentences.append("HR is the hazard ratio per SD of the score.")
    sentences.append("A figure with a sign is a difference between two models.")
    if len(results.tables["transfer"]):
        sentences.append("“Elsewhere” gives its range over the other cohorts.")
    if len(results.config.models) > 1:
        sentences.append("The best model is in bold; being picked flatters it.")
    return " ".join(sentences)


def genes_by_name(results: Results, choice: Choice) -> dict[str, str]:
    """Give a model's leading genes and pathways, and whether other patients would give them too."""
    genes = results.rows("gene_weights", **choice.of_class).set_index("gene")
    if genes.empty:
        return {"Genes": "This model uses none."}
    lines = {}
    own = where(headline_rows(results), **choice.of_model)
    if any(pd.isna(row.low) or row.low <= chance_level(row.metric) for row in own.itertuples()):
        lines["Caution"] = "This model may predict no better than chance. Do not trust its genes."
    sets = results.rows("gene_sets", **choice.of_class)
    passing = leading_first(sets[sets["q_value"] <= LEVEL], results.set_measure)
    ranked = genes.sort_values("rank")[results.ranked_by]
    named: list[str] = []
    for sign, side in zip((1, -1), choice.sides, strict=True):
        first = ranked.index[sign * ranked > 0][:GENES]
        named += list(first)
        text = listed(first) or "no gene"
        if len(pathways := passing["gene_set"][sign * passing[results.set_measure] > 0]):
            text += f". Pathways: {listed(map(_readable, pathways[:PATHWAYS]))}"
        lines[side.replace("towards", "With").replace("away from", "Against")] = f"{text}."
    if len(sets) and passing.empty:
        lines["Pathways"] = _without_passing_sets(results, choice, sets)
    views = {"rank_by_weight": "Also among the largest weights", "rank_alone": "Also strong alone"}
    for rank, title in views.items():
        if others := [
            gene for gene in genes.index[genes[rank] <= OF_OTHER_VIEWS] if gene not in named
        ]:
            lines[title] = f"{listed(others)}."
    for row in results.rows("recurrence", **choice.of_class).head(1).to_dict("records"):
        lines["In other patients"] = recurrence_in_words(row)
    return lines


def _without_passing_sets(results: Results, choice: Choice, sets: pd.DataFrame) -> str:
    """A pathway may go with the outcome, and only tell what the covariates have told."""
    if not results.variants[choice.model].spec.covariates:
        return f"None of the {len(sets):,} gene sets goes with the outcome."
    nearest = leading_first(sets, results.set_measure)["gene_set"][:PATHWAYS]
    return (
        f"The genes' score is closest to {listed(map(_readable, nearest))}. "
        "No gene set is shown to add to the covariates."
    )


def recurrence_in_words(row: dict) -> str:
    if pd.isna(row["overlap"]):
        return f"Unknown, since {row['note']}."
    text = (
        f"The top genes replicate with a mean z of {number(row['replication'], 'z.1f')} (chance: "
        f"{number(row['replication_permuted'], 'z.1f')}), and {row['overlap']:.0%} of them are "
        f"picked again (chance: {row['overlap_permuted']:.0%})."
    )
    if row["overlap"] < FEW_RECUR and row["score_correlation"] >= SAME_SCORE:
        text += f" Different genes give much the same score (r = {row['score_correlation']:.2f})."
    return text


def _readable(name: str) -> str:
    """Spare the reader the prefix that all the Hallmark sets have."""
    return name.removeprefix("HALLMARK_").replace("_", " ") if "HALLMARK_" in name else name
