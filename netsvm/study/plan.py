"""The tasks of a run, and exactly what each is given.

A task sees only its fields, so a changed setting reruns the tasks that hold it and no others.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

from netsvm.config.grids import GraphKernelSpec
from netsvm.config.run import Config
from netsvm.config.stability import Stability
from netsvm.evaluation.external import Role
from netsvm.evaluation.hazards import Covariates
from netsvm.evaluation.splits import Scheme
from netsvm.evaluation.subsets import BETWEEN
from netsvm.names import EXPRESSION
from netsvm.outcomes.classes import SeveralClasses, TwoClasses
from netsvm.outcomes.follow_up import FollowUp
from netsvm.study.inputs import Inputs, checksums
from netsvm.study.output.files import Files, final_models
from netsvm.study.preparation import Preparation
from netsvm.study.steps.control import DRAWS_PER_CONTROL, Control
from netsvm.study.steps.cross_validate import CrossValidate
from netsvm.study.steps.fit import Fit, SaveModel
from netsvm.study.steps.gene_sets import JudgeGeneSets
from netsvm.study.steps.kernel import Graphs, Kernel
from netsvm.study.steps.report import Report
from netsvm.study.steps.signature_genes import ChooseSignatures
from netsvm.study.steps.stability import CompareSelectors
from netsvm.study.steps.stability_control import StabilityControl, draws_per_task
from netsvm.study.steps.summarize import Summarize, WriteTables
from netsvm.study.steps.survival import Survival
from netsvm.study.steps.transfer import Transfer
from netsvm.study.task import Result, Task

Parts = Iterator[Task[Result]]


class Plan(Preparation):
    """All the tasks of a run."""

    def __init__(self, config: Config, files: Inputs) -> None:
        super().__init__(config, files)
        self.repeats = list(range(1, config.validation.repeat_count + 1))
        self._kernels: dict[tuple[str, ...], Kernel] = {}

    @cached_property
    def published(self) -> list[Task[Files]]:
        """The tasks that give the files under `output`. They rest on all the others."""
        models = [SaveModel(names=fit.names, fit=fit) for fit in self.fits]
        tables = WriteTables(names={}, summary=self.summary)
        return [*models, tables, Report(names={}, summary=self.summary)]

    @cached_property
    def summary(self) -> Summarize:
        return Summarize(
            names={},
            config=self.config,
            check=self.check,
            parts=[*self.prepared, *self._analyses()],
            checksums=checksums(self.files),
        )

    @cached_property
    def fits(self) -> list[Fit]:
        return [Fit(**self._model_job(**names)) for names in final_models(self.config)]

    def _analyses(self) -> Parts:
        config = self.config
        for cohort, network in product([*config.training_cohorts, *self.pools], self.networks):
            if cohort not in self.pools:
                yield from self._validation(cohort, network)
            yield from self._final_models(cohort, network)
        if config.stability:
            for network in self.networks:
                yield from self._stability(config.stability, network)

    def _validation(self, cohort: str, network: str) -> Parts:
        config = self.config
        folds = {}
        for model, variant in self.variants.items():
            job = self._model_job(cohort, network, model)
            folds[model] = [CrossValidate(**job, repeat=repeat) for repeat in self.repeats]
            yield from folds[model]
            controls = ["shuffled", "rewired"] if variant.twin else []
            if variant.spec.select:
                controls.append("random_signature")
            for control in controls:
                for draws in _batches(config.controls.draws()[control], DRAWS_PER_CONTROL):
                    yield Control(**job, repeats=self.repeats, control=control, draws=draws)
            if config.gene_sets and variant.spec.expression and not variant.spec.genes:
                members = self.gene_set_members(cohort, network)
                permutations = config.gene_sets.permutations
                yield JudgeGeneSets(**job, members=members, permutations=permutations)
        if config.outcome(cohort).viewed_as([TwoClasses, SeveralClasses, FollowUp]):
            yield Survival(
                names={"cohort": cohort, "network": network},
                data=self.dataset(cohort, network),
                folds=folds,
                roles=self._roles,
                covariates=self._covariates(cohort),
                seed=config.seed,
            )

    def _final_models(self, cohort: str, network: str) -> Parts:
        config = self.config
        fits = {
            fit.names["model"]: fit
            for fit in self.fits
            if (fit.names["cohort"], fit.names["network"]) == (cohort, network)
        }
        yield from fits.values()
        trained_on = self.pools.get(cohort, [cohort])
        tests = [name for name in config.cohorts if name not in trained_on]
        if tests:
            yield Transfer(
                names={"train": cohort, "network": network},
                trained_on=trained_on,
                fits=fits,
                tests=self.cohorts(tests, network),
                roles=self._roles,
                covariates={name: self._covariates(name) for name in tests},
                seed=config.seed,
            )

    @cached_property
    def _roles(self) -> dict[str, Role]:
        outcome = self.config.outcome()
        return {
            name: Role(twin, spec.covariates, isinstance(spec.view_of(outcome), FollowUp))
            for name, (spec, twin, _) in self.variants.items()
        }

    def _covariates(self, cohort: str) -> Covariates:
        mixed = [variant.spec for variant in self.variants.values() if variant.clinical]
        names = {name.casefold(): name for spec in mixed for name in spec.covariates}
        categorical = [names[name.casefold()] for spec in mixed for name in spec.categorical]
        return Covariates(self.config.cohorts[cohort].adjust_for, list(names.values()), categorical)

    def _stability(self, spec: Stability, network: str) -> Parts:
        cohorts = self.config.training_cohorts
        for perturbation in spec.perturbations:
            for members in combinations(cohorts, 2 if perturbation == BETWEEN else 1):
                job = self._stability_job(spec, list(members), network)
                for pair in spec.pair_numbers(perturbation):
                    yield CompareSelectors(**job, perturbation=perturbation, pair=pair)
                if perturbation == spec.primary.perturbation:
                    yield from self._stability_controls(job)
        for cohort in cohorts:
            yield ChooseSignatures(**self._stability_job(spec, [cohort], network))

    def _stability_controls(self, job: dict[str, Any]) -> Parts:
        for control, count in self.config.controls.draws().items():
            if self.config.networks or control not in ("shuffled", "rewired"):
                for draws in _batches(count, draws_per_task(control)):
                    yield StabilityControl(**job, control=control, draws=draws)

    def _stability_job(self, spec: Stability, cohorts: list[str], network: str) -> dict[str, Any]:
        """Give the fields of a `StabilityTask`."""
        graphs = self._graphs(cohorts[0], network, spec.graph_kernel, [])
        names = {"cohort": " vs ".join(cohorts), "network": network}
        between = len(cohorts) > 1
        return {
            "names": names,
            "spec": spec,
            "seed": self.config.seed,
            "graphs": graphs,
            "blocks": None if between else self._kernel(graphs, names),
            "compared": self.cohorts(cohorts, network) if between else None,
        }

    def _model_job(self, cohort: str, network: str, model: str) -> dict[str, Any]:
        """Give the fields of a `ModelTask`."""
        spec = self.variants[model].spec
        validation = self.config.validation
        graphs = self._graphs(cohort, network, spec.graph_kernel, spec.networks)
        names = {"cohort": cohort, "network": network}
        if spec.genes:
            graphs = replace(graphs, data=self.listed_genes(cohort, network, model))
            names = graphs.data.names
        by_batch = validation.leave_one_batch_out or cohort in self.pools
        return {
            "names": {"cohort": cohort, "network": network, "model": model},
            "graphs": graphs,
            "blocks": None if spec.is_sparse else self._kernel(graphs, names),
            "model": spec,
            "scheme": Scheme(self.config.seed, validation.folds, validation.inner_folds, by_batch),
        }

    def _graphs(
        self, cohort: str, network: str, kernel: GraphKernelSpec | None, others: list[str]
    ) -> Graphs:
        networks = {EXPRESSION: self.network(network)} if self.config.networks else {}
        networks |= {name: self.network(name) for name in others if name != network}
        return Graphs(self.dataset(cohort, network), networks, self.identifiers, kernel)

    def _kernel(self, graphs: Graphs, names: dict[str, str]) -> Kernel | None:
        """Models with the same graph kernel share its blocks."""
        if graphs.kernel is None or not graphs.networks:
            return None
        key = (*names.values(), graphs.kernel.model_dump_json(), *graphs.networks)
        return self._kernels.setdefault(key, Kernel(names=names, graphs=graphs))


def _batches(count: int, size: int) -> list[list[int]]:
    """Divide the numbers from 1 to `count`."""
    numbers = list(range(1, count + 1))
    return [numbers[start : start + size] for start in range(0, count, size)]
