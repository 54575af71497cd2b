"""The graph of a study's steps. Snakemake follows it in jobs, and `evaluate` in one process.

::

    cohort, network → prepare → kernel → cross_validate → control ┐
                                     ├→ fit → judge               ├→ report
                                     ├→ sweep                     │
                                     └→ stability                 ┘

A step is given only the settings that it uses, so a change reruns only the steps that have it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from netsvm.config.models import ModelSpec
from netsvm.config.run import Config
from netsvm.config.sweeps import sweep_points
from netsvm.study.inputs import Inputs, checksums, inputs_of
from netsvm.study.plan import Case, KernelSettings, Plan
from netsvm.study.step import Step, digest

Divide = Callable[[Step, int, int], Iterable[range]]
"""Gives the spans of a step's repeats or draws, from their count and the most in a small job."""


def _undivided(step: Step, count: int, per_small_job: int) -> list[range]:
    return [range(1, count + 1)]


class Wiring:
    """All the steps of one study. `checks` are further arguments of the step `prepare`."""

    def __init__(
        self, config: Config, files: Inputs, divide: Divide = _undivided, **checks: bool
    ) -> None:
        self.config, self.files, self.plan = config, files, Plan(config)
        self._divide = divide
        self._columns = self.plan.clinical_columns()
        self._kernels: dict[str, Step] = {}
        self.cohorts = {name: self._cohort(name) for name in config.cohorts}
        self.networks = {name: self._network(name) for name in config.networks}
        self.identifiers = self._identifiers() if config.identifiers else None
        self.shared = self._shared_patients()
        self.datasets = self._datasets()
        self.prepare = self._prepare(checks)
        self.regions = {name: self._cut_into_regions(name) for name in config.networks}
        self._folds = {key: self._cross_validate(*key) for key in self.plan.validated_models()}
        self.fits = {key: self._fit(*key) for key in self.plan.final_models()}
        self.summary = self._summarize()
        arguments = {"results": self.summary, "fits": list(self.fits.values())}
        self.report = Step("report.report", [], arguments, rule="report")

    # The data

    def _cohort(self, name: str) -> Step:
        spec = self.config.cohorts[name]
        covariates = self.plan.covariates_among_genes(name, checksums(self.files))
        files = inputs_of(spec, self.files)
        arguments = {"name": name, "spec": spec, "covariates": covariates, "files": files}
        step = Step("cohort.read_cohort", [name], arguments, rule="cohort")
        return replace(step, untagged={"columns": self._columns}, edition=digest(self._columns))

    def _dataset(self, function: str, case: Case, arguments: dict[str, Any]) -> Step:
        """A dataset has all models' covariates, yet a new covariate reruns only its own model."""
        return Step(function, [*case], arguments, kept=True, edition=digest(self._columns))

    def _network(self, name: str) -> Step:
        spec = self.config.networks[name]
        arguments = {"name": name, "spec": spec, "files": inputs_of(spec, self.files)}
        return Step("network.load_network", [name], arguments, rule="network")

    def _identifiers(self) -> Step:
        files = inputs_of(self.config.identifiers, self.files)
        return Step("network.load_identifiers", [], {"files": files}, kept=True)

    def _shared_patients(self) -> Step:
        arguments = {
            "cohorts": list(self.cohorts.values()),
            "stated": {name: spec.shared_patients for name, spec in self.config.cohorts.items()},
            "identifiers": self.identifiers,
        }
        return Step("shared_patients.find_shared_patients", [], arguments, kept=True)

    def _datasets(self) -> dict[Case, Step]:
        """Give each cohort, and then each pool, as it is analysed on each network."""
        arguments: dict[str, Any]
        identifiers = {"identifiers": self.identifiers}
        aligned = {}
        for name, network in product(self.cohorts, self.plan.networks):
            arguments = {"cohort": self.cohorts[name], "network": self.networks.get(network)}
            step = self._dataset("align.align", (name, network), arguments | identifiers)
            aligned[name, network] = step
        datasets = dict(aligned)
        for case, step in aligned.items():
            if others := [aligned[other] for other in self.plan.sharing_genes_with(*case)]:
                arguments = {"cohort": step, "others": others} | identifiers
                datasets[case] = self._dataset("align.keep_common_genes", case, arguments)
        for name, network in product(self.plan.pools, self.plan.networks):
            members = [datasets[member, network] for member in self.plan.pools[name]]
            arguments = {"name": name, "members": members, "shared": self.shared}
            datasets[name, network] = self._dataset("pool.pool_cohorts", (name, network), arguments)
        return datasets

    def _prepare(self, checks: dict[str, bool]) -> Step:
        config, pools = self.config, self.plan.pools
        arguments = {
            "config": config,
            "files": inputs_of([config.gene_sets, config.models], self.files),
            "cohorts": list(self.cohorts.values()),
            "networks": list(self.networks.values()),
            "aligned": [step for case, step in self.datasets.items() if case[0] not in pools],
            "shared": [self.shared],
            "pools": [step for case, step in self.datasets.items() if case[0] in pools],
            "identifiers": self.identifiers,
        }
        return Step("prepare.prepare", [], arguments, rule="prepare", untagged=checks)

    # The models

    def kernel(self, settings: KernelSettings, case: Case) -> Step:
        """Models with the same settings share a kernel. Only dense blocks are worth a job."""
        networks = dict.fromkeys([case[1], *settings.networks] if self.networks else [])
        arguments = {
            "settings": settings,
            "files": inputs_of([settings.genes, settings.signature], self.files),
            "cohort": self.datasets[case],
            "networks": [self.networks[name] for name in networks],
            "identifiers": self.identifiers,
        }
        step = Step("kernel.build_kernel", [*case], arguments, "kernel" if settings.dense else "")
        return self._kernels.setdefault(digest(settings, case), step)

    def _training(self, cohort: str, network: str, model: str) -> dict[str, Any]:
        """Give the arguments of every step that trains a model."""
        return {
            "model": self.plan.model(cohort, model),
            "cohort": self.datasets[cohort, network],
            "kernel": self.kernel(self.plan.kernel(model), (cohort, network)),
        }

    def _cross_validate(self, *key: str) -> list[Step]:
        step = Step("cross_validate.cross_validate", [*key], self._training(*key), "cross_validate")
        return self._scattered(step, "repeats", len(self.plan.repeats), per_small_job=1)

    def _fit(self, *key: str) -> Step:
        return Step("fit.fit", [*key], self._training(*key), rule="fit")

    def _controls(self) -> Iterator[Step]:
        folds = [step for steps in self._folds.values() for step in steps]
        arguments = {"config": self.config, "folds": folds}
        contenders = Step("contenders.find_contenders", [], arguments, rule="contenders")
        for key in self._folds:
            for kind, count in self.plan.controls(key[2], is_contender=True).items():
                arguments = self._training(*key) | {"repeats": self.plan.repeats, "kind": kind}
                step = Step("cross_validate.control", [*key], arguments, rule="control")
                if kind not in self.plan.controls(key[2], is_contender=False):
                    step = replace(step, only_if=contenders)
                yield from self._scattered(step, "draws", count, per_small_job=4)

    def _scattered(self, step: Step, argument: str, count: int, per_small_job: int) -> list[Step]:
        return [
            replace(step, untagged={argument: list(span)}, span=f"{span[0]}-{span[-1]}")
            for span in self._divide(step, count, per_small_job)
        ]

    def _sweeps(self, cohort: str, network: str, model: str) -> Iterator[Step]:
        """Give each point beside its twin. Points whose twins are equal share that step."""
        settings, case = self.plan.model(cohort, model), (cohort, network)
        made: dict[str, Step] = {}

        def scored(spec: ModelSpec, patients: int | None) -> Step:
            scheme = replace(settings.scheme, patients=patients)
            arguments = {
                "model": replace(settings, spec=spec, scheme=scheme),
                "repeats": self.plan.repeats,
                "cohort": self.datasets[case],
                "kernel": self.kernel(KernelSettings.of(spec), case),
            }
            step = Step("sweep.score_point", [*case, model], arguments, rule="sweep")
            return made.setdefault(step.tag, step)

        for parameter, value, spec, patients in sweep_points(self.plan.variants[model].spec):
            arguments = {
                "names": {"parameter": parameter, "value": value},
                "own": scored(spec, patients),
                "twin": scored(spec.twin(), patients) if spec.graph_kernel else None,
            }
            yield Step("sweep.beside_twin", [*case, model], arguments)

    # What the models are worth

    def _cut_into_regions(self, name: str) -> Step:
        return Step("network.cut_into_regions", [name], {"network": self.networks[name]}, "regions")

    def _judge(self, case: Case, folds: list[Step], fits: list[Step]) -> list[Step]:
        config, (cohort, network) = self.config, case
        given = {"config": config, "cohort": self.datasets[case]}
        parts = []
        if folds:
            parts.append(Step("survival.judge_out_of_fold", [*case], given | {"folds": folds}))
            arguments = {"cohort": self.datasets[case], "folds": folds, "fits": fits}
            parts.append(Step("gene_profiles.profile_genes", [*case], arguments))
        if self.plan.tests_gene_sets():
            arguments = {
                "files": inputs_of(config.gene_sets, self.files),
                "fits": fits,
                "network": self.networks.get(network),
                "regions": self.regions.get(network),
                "identifiers": self.identifiers,
            }
            parts.append(Step("gene_sets.judge_gene_sets", [*case], given | arguments))
        tests = [self.datasets[name, network] for name in self.plan.test_cohorts(cohort)]
        if fits and tests:
            arguments = {"fits": fits, "tests": tests, "shared": self.shared}
            parts.append(Step("transfer.transfer", [*case], given | arguments))
        return [Step("judge.judge", [*case], {"parts": parts}, rule="judge")] if parts else []

    def _accuracy(self, case: Case) -> Iterator[Step]:
        """A model's steps come together, so that `evaluate` needs only one kernel at a time."""
        keys = [key for key in self.fits if key[:2] == case]
        for key in keys:
            yield from [*self._folds.get(key, []), self.fits[key]]
            yield from self._sweeps(*key) if key in self._folds else []
        folds = [step for key in keys for step in self._folds.get(key, [])]
        yield from self._judge(case, folds, [self.fits[key] for key in keys])

    def _stability(self, network: str, group: tuple[str, ...]) -> Iterator[Step]:
        """One cohort comes with its kernel. Two get theirs in the step, on the genes of both."""
        names, alone = [" vs ".join(group), network], len(group) == 1
        arguments = {
            "settings": self.plan.stability(),
            "cohorts": [self.datasets[name, network] for name in group],
            "kernel": None,
            "network": None if alone else self.networks.get(network),
            "shared": None if alone else self.shared,
        }
        if alone:
            arguments["kernel"] = self.kernel(self.plan.stability_kernel(), (group[0], network))
        yield Step("stability.compare_selectors", names, arguments, rule="stability")
        for kind, count in self.plan.stability_controls(group).items():
            of_kind = arguments | {"kind": kind}
            step = Step("stability.stability_control", names, of_kind, rule="stability_control")
            per_small_job = 100 if kind == "random_signature" else 10
            yield from self._scattered(step, "draws", count, per_small_job)

    def _summarize(self) -> Step:
        groups = product(self.plan.networks, self.plan.stability_groups())
        arguments = {
            "config": self.config,
            "checksums": checksums(self.files),
            "findings": self.prepare,
            "networks": list(self.networks.values()),
            "accuracy": [step for case in self.plan.cases for step in self._accuracy(case)],
            "controls": list(self._controls()),
            "stability": [step for group in groups for step in self._stability(*group)],
        }
        return Step("summarize.summarize", [], arguments)
