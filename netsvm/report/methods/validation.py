"""The methods' sentences on survival, other cohorts and comparisons."""

from netsvm.config.run import POOL
from netsvm.evaluation.comparisons import NETWORKS
from netsvm.outcomes.judging.judge import BOOTSTRAPS
from netsvm.report.chapters.rows import endpoint_warnings
from netsvm.report.methods.references import Citations
from netsvm.report.results import Results
from netsvm.report.wording import listed


def survival(results: Results, cite: Citations) -> list[str]:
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


def other_cohorts(results: Results, cite: Citations) -> list[str]:
    config = results.config
    sentences = []
    if len(results.rows("transfer")):
        scaling = ", with each one's expression standardised on its own, without its labels"
        scaling = scaling if results.facts.standardizes else ""
        sentences.append(f"Final models were applied to the other cohorts{scaling}.")
    if config.pools():
        size = results.rows("models", cohort=POOL)["samples"].max()
        left_out = ", and with each cohort left out in turn" if len(config.pools()) > 1 else ""
        sentences.append(
            f"Models were also trained on {size:,} samples of {listed(config.training_cohorts)} "
            f"pooled on their common genes{left_out}, with tuning across cohorts."
        )
    return sentences


def absolute_risk(results: Results, cite: Citations) -> list[str]:
    sentences = []
    calibration = results.rows("calibration").dropna(subset="observed")
    if calibration["horizon"].notna().any():
        sentences.append(
            f"Predicted risks were judged by the Brier score {cite('graf')}, by decision curves "
            f"{cite('vickers')}, and against Kaplan-Meier estimates in groups of rising risk; "
            "competing risks were not modelled."
        )
    if results.rows("transfer", metric="calibration_slope")["estimate"].count():
        sentences.append(
            "In other cohorts, calibration was summarised by its slope and by the ratio of "
            "observed to expected risk."
        )
    return sentences + endpoint_warnings(results, results.config.cohorts)


def added_value(results: Results, cite: Citations) -> list[str]:
    tests = results.rows("survival", metric="likelihood_ratio").dropna(subset="p_value")
    return [
        f"In {cohort}, the added value of a score from another cohort was tested by the "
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
    contrasts = results.rows("contrasts")
    if config.compare_with:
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
            f"Gains were combined over {meta['cohorts'].max():.0f} cohorts by a random-effects "
            "model, with Paule and Mandel's variance between cohorts and Hartung and Knapp's "
            f"interval {cite('hartung_knapp')}."
        )
        sentences += [
            f"That summary counted some patients twice: {note}."
            for note in meta["note"].dropna().head(1)
        ]
    return sentences
