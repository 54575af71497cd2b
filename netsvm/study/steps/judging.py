"""What the config tells the steps that judge predictions."""

from netsvm.config.run import Config
from netsvm.data.dataset import Dataset
from netsvm.evaluation.per_patient import judge_of
from netsvm.outcomes.judging.judge import Judge


def judge_for(config: Config, cohort: str, data: Dataset) -> Judge:
    """Scores are set beside the cohort's `adjust_for`, or else the baselines' covariates."""
    if adjust_for := config.cohorts[cohort].adjust_for:
        return judge_of(data, config.seed, adjust_for, adjust=True)
    mixed = [variant.spec for variant in config.variants().values() if variant.clinical]
    names = {name.casefold(): name for spec in mixed for name in spec.covariates}
    categorical = [names[name.casefold()] for spec in mixed for name in spec.categorical]
    return judge_of(data, config.seed, list(names.values()), categorical)
