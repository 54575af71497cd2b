"""Repeat the primary stability setting for some draws of a control."""

from netsvm.evaluation.stability import SignatureSpec
from netsvm.evaluation.stability_controls import RANDOM_SIGNATURE, SHUFFLED, control_draws
from netsvm.study.progress import Progress
from netsvm.study.steps.stability import StabilityTask
from netsvm.study.store import Store
from netsvm.study.task import Result, span


def draws_per_task(control: str) -> int:
    """Random signatures cost little beyond their subsets, which the draws of a task share."""
    return 100 if control == RANDOM_SIGNATURE else 10


class StabilityControl(StabilityTask):
    control: str
    draws: list[int]

    def run(self, store: Store) -> Result:
        spec = self.spec
        study, genes = self.load(store, spec.primary.perturbation)
        primary = SignatureSpec(spec.primary.selector, spec.primary.ensemble, spec.size[0])
        profile = spec.profile_within(len(genes)) if self.control == SHUFFLED else []
        pairs = spec.pair_numbers(spec.primary.perturbation)
        advance = Progress(len(self.draws) * len(pairs), "pairs")
        tables = control_draws(study, primary, pairs, self.control, self.draws, profile, advance)
        return Result(tables=tables)

    @property
    def part(self) -> str:
        return f"{self.control} {span(self.draws)}"

    @property
    def passes(self) -> float:
        draws = 1 if self.control == RANDOM_SIGNATURE else len(self.draws)
        return draws * self.spec.pairs / 2
