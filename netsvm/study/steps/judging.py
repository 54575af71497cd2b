"""What the config tells the steps that judge predictions."""

from netsvm.config.run import Config
from netsvm.evaluation.external import Role
from netsvm.outcomes.judging.hazards import Covariates
from netsvm.outcomes.follow_up import FollowUp


def roles_of(config: Config) -> dict[str, Role]:
    outcome = config.outcome()
    return {
        name: Role(twin, spec.covariates, isinstance(spec.view_of(outcome), FollowUp))
        for name, (spec, twin, _) in config.variants().items()
    }


def covariates_of(config: Config, cohort: str) -> Covariates:
    mixed = [variant.spec for variant in config.variants().values() if variant.clinical]
    names = {name.casefold(): name for spec in mixed for name in spec.covariates}
    categorical = [names[name.casefold()] for spec in mixed for name in spec.categorical]
    return Covariates(config.cohorts[cohort].adjust_for, list(names.values()), categorical)
