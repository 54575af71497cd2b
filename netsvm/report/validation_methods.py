"""The methods' sentences on absolute risk, added value, and comparisons."""

from netsvm.evaluation.bootstrap import BOOTSTRAPS
from netsvm.evaluation.comparisons import NETWORKS
from netsvm.report.references import Citations
from netsvm.report.results import Results
from netsvm.report.rows import endpoint_warnings
from netsvm.report.wording import listed


def validation_sentences(results: Results, cite: Citations) -> list[str]:
    return [*_absolute_risk(results), *_added_value(results), *_comparisons(results)]


def _absolute_risk(results: Results) -> list[str]:
    sentences = []
    calibration = results.rows("calibration").dropna(subset="observed")
    if calibration["horizon"].notna().any():
        sentences.append(
            "Predicted risks were judged by the Brier score, by decision curves, and against "
            "Kaplan-Meier estimates in groups of rising risk; competing risks were not modelled."
        )
    if results.rows("transfer", metric="calibration_slope")["estimate"].count():
        sentences.append(
            "In other cohorts, calibration was summarised by its slope and by the ratio of "
            "observed to expected risk."
        )
    return sentences + endpoint_warnings(results, results.config.cohorts)


def _added_value(results: Results) -> list[str]:
    tests = results.rows("survival", metric="likelihood_ratio").dropna(subset="p_value")
    return [
        f"In {cohort}, the added value of a score from another cohort was tested by the "
        f"likelihood ratio of Cox models with and without it, {part['note'].iloc[0]}."
        for cohort, part in tests.groupby("cohort", sort=False)
    ]


def _comparisons(results: Results) -> list[str]:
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
            "with Holm's correction."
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
            "interval."
        )
        sentences += [
            f"That summary counted some patients twice: {note}."
            for note in meta["note"].dropna().head(1)
        ]
    return sentences
