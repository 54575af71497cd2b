"""The methods' sentences on survival, other cohorts and comparisons."""

from collections.abc import Iterator

import pandas as pd

from netsvm.config.run import POOL
from netsvm.errors import counted
from netsvm.evaluation.comparisons import MODELS, NETWORKS
from netsvm.outcomes.judging.judge import BOOTSTRAPS
from netsvm.report.chapters.rows import endpoint_warnings, estimator
from netsvm.report.methods.references import Citations
from netsvm.report.results import Results
from netsvm.report.tables import DECLARED, OWN, TRAINING
from netsvm.report.wording import listed, when

_SCALES = {
    TRAINING: "on the training scale",
    OWN: "with the expression standardised within the cohort, so that only the ranking was judged "
    "and any risk groups were split at the cohort's median",
    DECLARED: "with the expression standardised within the cohort, which was taken to have the "
    "training cohort's mix of patients",
}


def _applied(scored: pd.DataFrame) -> Iterator[str]:
    """Name each cohort with the very models that were scored there."""
    cohorts: dict[tuple[str, str], list[str]] = {}
    for (cohort, scale), rows in scored.groupby(["cohort", "scale"], sort=False):
        cohorts.setdefault((listed(rows["model"].unique()), scale), []).append(cohort)
    for (models, scale), names in cohorts.items():
        yield f"The final models of {models} were applied to {listed(names)}, {_SCALES[scale]}."


def _absent_genes(results: Results, scored: pd.DataFrame) -> Iterator[str]:
    for cohort, rows in scored[scored["filled_genes"] > 0].groupby("cohort", sort=False):
        yield (
            f"The genes of {listed(rows['model'].unique())} that {cohort} lacked (at most "
            f"{rows['filled_genes'].max():,.0f} of a model) were filled from each patient's other "
            "genes, by principal axes of the training cohort."
        )
    unfilled = [name for name, own in results.variants.items() if own.spec.absent_genes != "fill"]
    averaged = scored[scored["model"].isin(unfilled) | scored["filled_genes"].isna()]
    for cohort, rows in averaged[averaged["weight_covered"] < 1 - 1e-9].groupby("cohort"):
        models = listed(rows["model"].unique())
        yield f"The genes of {models} that {cohort} lacked counted as average."
    for cohort, rows in scored[scored["in_verdicts"] == 0].groupby("cohort", sort=False):
        yield (
            f"{cohort} measured too few genes of {listed(rows['model'].unique())}, so those "
            "figures entered no comparison."
        )


def survival(results: Results, cite: Citations) -> list[str]:
    rows = results.rows("survival")
    if rows.empty:
        return []
    sentences = [f"Harrell's C {cite('harrell')} used all patients."]
    endpoint = results.endpoints[results.config.training_cohorts[0]]
    if endpoint.horizons:
        times = " and ".join(when(horizon, endpoint) for horizon in endpoint.horizons)
        sentences.append(
            f"Metrics at {times} were weighted by the inverse probability of censoring "
            f"{cite('graf')}."
        )
    curves = estimator(results)
    sentences.append(
        f"Risk groups were split at the threshold learned in training, and drawn as {curves} "
        f"curves {cite(curves.lower().replace('-', '_'))}. Hazard ratios came from Cox models "
        f"with Efron's rule for ties {cite('cox', 'efron')}."
    )
    if rows.query("metric == 'log_rank' and train == cohort")["p_value"].count():
        sentences.append(
            "For out-of-fold scores, those models and the log-rank test were stratified by fold, "
            "and the variance of the score's effect was doubled, as training sets overlap."
        )
    if rows.query("metric == 'proportional_hazards'")["p_value"].count():
        sentences.append(
            f"Proportional hazards were tested {cite('grambsch')}, and where they failed the ratio "
            "was given for two periods."
        )
    if results.tables["samples"]["competing"].any():
        sentences.append(
            "With competing events, scores and hazard ratios were cause-specific, and risks were "
            f"cumulative incidences, from Fine and Gray's model of the score {cite('fine_gray')}."
        )
    if len(rivals := results.rows("coefficients", term="competing_slope")["model"].unique()):
        sentences.append(
            f"The risks of {listed(rivals)} came instead from a second Cox model, of the competing "
            "event on the score and the covariates."
        )
    adjusted = results.rows("survival", metric="adjusted_hazard_ratio_per_sd")
    return sentences + [
        f"In {name}, hazard ratios were also {part.loc[part['patients'].idxmax(), 'note']}."
        for name, part in adjusted.dropna(subset="estimate").groupby("cohort", sort=False)
    ]


def batches(results: Results, cite: Citations) -> list[str]:
    """Say what was done about batches that go with the outcome, for each result that there is."""

    def cohorts_with(table: str, column: str) -> str:
        rows = results.rows(table).dropna(subset=column)
        return listed(name for name in results.facts.within_batches if name in set(rows["cohort"]))

    done = {
        ("transfer", "estimate"): "the models of other cohorts were judged within batches",
        ("survival", "estimate"): (
            "each batch was instead split into risk groups at its own median score, and Cox models "
            "of the score were stratified by batch"
        ),
        ("calibration", "observed"): (
            "risks and any classes were judged with weights that made the outcome equally common "
            "in all batches"
        ),
        ("gene_weights", "loading"): "loadings used only the differences within batches",
        ("stability", "overlap"): "genes were centred in each batch before signatures were chosen",
    }
    found = {text: cohorts_with(*source) for source, text in done.items()}
    return [f"In {names}, {text}." for text, names in found.items() if names]


def other_cohorts(results: Results, cite: Citations) -> list[str]:
    config = results.config
    sentences = []
    rows = results.rows("transfer", model=list(config.models))
    scored = rows.dropna(subset="estimate")
    sentences += [*_applied(scored), *_absent_genes(results, scored)]
    if len(scored):
        sentences.append(f"Intervals there rested on {BOOTSTRAPS:,} bootstraps of the patients.")
    unscored = results.rows("external_predictions", counted=False).query("decision.isna()")
    for cohort, count in unscored.groupby("cohort", sort=False)["sample"].nunique().items():
        sentences.append(f"A gross fault kept {counted(count, 'sample')} of {cohort} out.")
    done = set(scored[["cohort", "model"]].itertuples(index=False, name=None))
    for cohort, part in rows.groupby("cohort", sort=False):
        if failed := [name for name in part["model"].unique() if (cohort, name) not in done]:
            sentences.append(f"In {cohort}, {listed(failed)} could not be scored.")
    if len(groups := results.rows("subgroups")):
        test = ", with Wald's test of interaction" if groups["p_interaction"].count() else ""
        sentences.append(
            f"The scored patients were divided by {listed(groups['variable'].unique())}{test}."
        )
    if config.pools():
        size = results.rows("models", cohort=POOL)["samples"].max()
        left_out = ", and with each cohort left out in turn" if len(config.pools()) > 1 else ""
        sentences.append(
            f"Models were also trained on {size:,} samples of {listed(config.training_cohorts)} "
            f"pooled, each standardised on its own with any genes that it lacked as 0"
            f"{left_out}, with tuning across cohorts."
        )
    return sentences


def absolute_risk(results: Results, cite: Citations) -> list[str]:
    sentences = []
    calibration = results.rows("calibration").dropna(subset="observed")
    if len(cohorts := calibration.dropna(subset="horizon")["cohort"].unique()):
        sentences.append(
            f"In {listed(cohorts)}, predicted risks were judged by the Brier score {cite('graf')}, "
            f"by decision curves {cite('vickers')}, and against {estimator(results)} estimates in "
            "groups of rising risk."
        )
    slopes = results.rows("transfer", metric="calibration_slope").dropna(subset="estimate")
    for cohort, rows in slopes.groupby("cohort", sort=False):
        sentences.append(
            f"In {cohort}, the calibration of {listed(rows['model'].unique())} was summarised by "
            "its slope and by the ratio of observed to expected risk."
        )
    return sentences + endpoint_warnings(results, results.config.cohorts)


def added_value(results: Results, cite: Citations) -> list[str]:
    tests = results.rows("survival", metric="likelihood_ratio").dropna(subset="p_value")
    return [
        f"In {cohort}, the added value of a score was tested by the "
        f"likelihood ratio of Cox models with and without it, {part['note'].iloc[0]}."
        for cohort, part in tests.groupby("cohort", sort=False)
    ]


def comparisons(results: Results, cite: Citations) -> list[str]:
    config = results.config
    sentences = []
    if len(results.rows("comparisons")):
        sentences.append(
            f"A gain of {config.validation.margin:g} counted as ruled out if the one-sided 95% "
            "upper bound of the paired difference lay below it."
        )
    contrasts = results.rows("contrasts").dropna(subset="difference")
    if (contrasts["question"] == MODELS).any():
        sentences.append(
            f"Each model was compared with {listed(config.compare_with)} on the same patients, "
            f"with Holm's correction {cite('holm')}."
        )
    if (contrasts["question"] == NETWORKS).any():
        sentences.append("Each network model was also compared with itself on the other networks.")
    if (contrasts["train"] != contrasts["cohort"]).any():
        sentences.append(
            f"In other cohorts, models were compared by the standard error of their difference in "
            f"{BOOTSTRAPS:,} bootstraps."
        )
    meta = results.rows("meta")
    if len(meta):
        sentences.append(
            "Estimates were combined over cohorts by a random-effects model, with Paule and "
            f"Mandel's variance between cohorts and Hartung and Knapp's interval "
            f"{cite('hartung_knapp')}, whose standard error was never taken below the ordinary "
            "one; I² was that of Cochran's Q."
        )
        sentences += [f"Some cohorts overlapped: {note}." for note in meta["note"].dropna().head(1)]
    return sentences
