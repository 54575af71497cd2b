"""The jobs of a run: where each one writes, and exactly what it is given.

A job sees only the arguments made here, and Snakemake reruns it when they change. So a changed
setting reruns the jobs that use it and no others, and no result can go stale unnoticed.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import combinations, product
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from netsvm import __version__
from netsvm.config.inputs import sources
from netsvm.config.models import GraphKernelSpec
from netsvm.config.run import Config
from netsvm.io.downloads import is_remote, local_path
from netsvm.io.provenance import checksums
from netsvm.report.tables import COLUMNS

Job = dict[str, Any]
"""A step's keyword arguments. Each Path in them is an input of the job."""

_CASE = "{cohort}/{network}"
WORK = {
    "cohort": "cohorts/{cohort}",
    "network": "networks/{network}",
    "shared_patients": "shared_patients",
    "align": f"datasets/{_CASE}",
    "pool": f"pools/{_CASE}",
    "kernel": f"kernels/{_CASE}/{{model}}",
    "cross_validate": f"folds/{_CASE}/{{model}}/{{span}}",
    "control": f"controls/{_CASE}/{{model}}/{{control}}/{{span}}",
    "fit": f"fits/{_CASE}/{{model}}",
    "gene_sets": f"gene_sets/{_CASE}/{{model}}",
    "survival": f"survival/{_CASE}",
    "transfer": f"transfer/{_CASE}",
    "stability": f"stability/{_CASE}/{{perturbation}}/{{span}}",
    "stability_control": f"stability_controls/{_CASE}/{{control}}/{{span}}",
    "summarize": "summary",
}
REPEATS_PER_JOB, DRAWS_PER_JOB, PAIRS_PER_JOB = 5, 10, 2
STABILITY_KERNEL = "_stability"


class Plan:
    """Each method named after a step takes a job's wildcards and gives its arguments."""

    def __init__(self, config: Config) -> None:
        self.config, self.output = config, Path(os.path.normpath(config.output))
        self.cache = Path(os.path.normpath(config.downloads))
        self.variants, self.pools = config.variants(), config.pools()
        self.downloads = {
            str(path): source for source, path in self.files(config).items() if is_remote(source)
        }
        self.own_files = set(inputs(self.files(config))) - set(self.downloads)
        self.cohort_pairs = {
            f"{a} vs {b}": [a, b] for a, b in combinations(config.training_cohorts, 2)
        }

    def pattern(self, step: str) -> str:
        return f"{self.output}/work/{WORK[step]}.pickle"

    def log_pattern(self, step: str) -> str:
        return f"{self.output}/logs/{WORK.get(step, step)}.log"

    @property
    def model_pattern(self) -> str:
        return f"{self.output}/models/{_CASE}/{{model}}.netsvm"

    @property
    def download_pattern(self) -> str:
        """Match only the config's downloads, so that no other file is ever taken for one."""
        names = [Path(path).relative_to(self.cache).as_posix() for path in self.downloads]
        return "|".join(map(re.escape, names)) or "(?!)"

    def model_files(self) -> list[str]:
        fits = (names for step, names, *_ in self._results() if step == "fit")
        return [self.model_pattern.format(**names) for names in fits]

    def table_files(self) -> list[str]:
        names = [f"{name}.tsv" for name in COLUMNS] + ["gene_weights.xlsx"]
        return [f"{self.output}/tables/{name}" for name in names]

    def path(self, step: str, *wildcards: str) -> Path:
        """Give a job's output, from its wildcards in the order of its pattern."""
        return Path(re.sub(r"{\w+}", "{}", self.pattern(step)).format(*wildcards))

    def files(self, *sections: object) -> dict[str, Path]:
        """Give the local file behind each input that the sections name."""
        return {source: local_path(source, self.cache) for source in sources(list(sections))}

    def download(self, file: str) -> Job:
        return {"source": self.downloads[f"{self.cache}/{file}"], "cache": str(self.cache)}

    def cohort(self, cohort: str) -> Job:
        spec = self.config.cohorts[cohort]
        return {"name": cohort, "spec": spec, "files": self.files(spec)}

    def network(self, network: str) -> Job:
        spec = self.config.networks[network]
        return {"spec": spec, "files": self.files(spec)}

    def align(self, cohort: str, network: str) -> Job:
        return {
            "cohort": self.path("cohort", cohort),
            "network": self.path("network", network),
            "identifiers": self._identifiers(),
            "keep_outside": self.config.networks[network].keep_outside_genes,
        }

    def shared_patients(self) -> Job:
        cohorts = {name: self.path("cohort", name) for name in self.config.cohorts}
        return {"cohorts": cohorts, "identifiers": self._identifiers()}

    def pool(self, cohort: str, network: str) -> Job:
        return self._cohorts(self.pools[cohort], network)

    def kernel(self, cohort: str, network: str, model: str) -> Job:
        stability = self.config.stability if model == STABILITY_KERNEL else None
        spec = stability or self.variants[model].spec
        return {
            "graphs": self._graphs(
                cohort, network, spec.graph_kernel, getattr(spec, "networks", [])
            )
        }

    def cross_validate(self, cohort: str, network: str, model: str, span: str) -> Job:
        return {"task": self._task(cohort, network, model), "repeats": _numbers(span)}

    def control(self, cohort: str, network: str, model: str, control: str, span: str) -> Job:
        repeats = list(range(1, self.config.validation.repeat_count + 1))
        task = self._task(cohort, network, model)
        return {"task": task, "repeats": repeats, "control": control, "draws": _numbers(span)}

    def fit(self, cohort: str, network: str, model: str) -> Job:
        target = self.model_pattern.format(cohort=cohort, network=network, model=model)
        return {"task": self._task(cohort, network, model), "target": target}

    def gene_sets(self, cohort: str, network: str, model: str) -> Job:
        spec = self.config.gene_sets
        job = {"spec": spec, "files": self.files(spec), "identifiers": self._identifiers()}
        return {"task": self._task(cohort, network, model), **job}

    def survival(self, cohort: str, network: str) -> Job:
        folds = {model: self._folds(cohort, network, model) for model in self.variants}
        return {
            "data": self.path("align", cohort, network),
            "folds": folds,
            **self._judging([cohort]),
        }

    def transfer(self, cohort: str, network: str) -> Job:
        trained_on = self.pools.get(cohort, [cohort])
        tests = [name for name in self.config.cohorts if name not in trained_on]
        files = {
            model: Path(self.model_pattern.format(cohort=cohort, network=network, model=model))
            for model in self._models(cohort)
        }
        job = {"trained_on": trained_on, "models": files, **self._judging(tests)}
        return job | self._cohorts(tests, network)

    def stability(self, cohort: str, network: str, perturbation: str, span: str) -> Job:
        return {
            "task": self._stability(cohort, network),
            "perturbation": perturbation,
            "pairs": _numbers(span),
        }

    def stability_control(self, cohort: str, network: str, control: str, span: str) -> Job:
        return {
            "task": self._stability(cohort, network),
            "control": control,
            "draws": _numbers(span),
        }

    def summarize(self) -> Job:
        """Give every result, with the columns that say whose it is."""
        parts = [
            {"step": step, "path": self.path(step, *names.values(), *rest), "names": names}
            for step, names, *rest in self._results()
        ]
        config = self.config.model_copy(update={"small_jobs": False})
        return {"config": config, "parts": parts, "files": self.files(config)}

    def report(self) -> Job:
        return {"summary": self.path("summarize")}

    def _results(self) -> Iterator[tuple[Any, ...]]:
        config = self.config
        yield "shared_patients", {}
        yield from (("cohort", {"cohort": name}) for name in config.cohorts)
        yield from (("network", {"network": name}) for name in config.networks)
        for cohort, network in product([*config.cohorts, *self.pools], config.networks):
            case = {"cohort": cohort, "network": network}
            yield "pool" if cohort in self.pools else "align", case
            if cohort in config.training_cohorts:
                yield from self._validation_results(case)
            if cohort in config.training_cohorts or cohort in self.pools:
                yield from (("fit", {**case, "model": model}) for model in self._models(cohort))
                if set(config.cohorts) - set(self.pools.get(cohort, [cohort])):
                    yield "transfer", {"train": cohort, "network": network}
        yield from self._stability_results()

    def _validation_results(self, case: dict[str, str]) -> Iterator[tuple[Any, ...]]:
        draws = self.config.controls.draws()
        for model, variant in self.variants.items():
            names, spec = {**case, "model": model}, variant.spec
            for span in self._spans(self.config.validation.repeat_count, REPEATS_PER_JOB):
                yield "cross_validate", names, span
            controls = ["shuffled", "rewired"] * bool(variant.twin)
            for control in controls + ["random_signature"] * bool(spec.select):
                for span in self._spans(draws[control], DRAWS_PER_JOB):
                    yield "control", names, control, span
            if self.config.gene_sets and spec.expression:
                yield "gene_sets", names
        if self.config.cohorts[case["cohort"]].outcome.time:
            yield "survival", case

    def _stability_results(self) -> Iterator[tuple[Any, ...]]:
        spec = self.config.stability
        if spec is None:
            return
        for perturbation, network in product(spec.perturbations, self.config.networks):
            between = perturbation == "between"
            for cohort in self.cohort_pairs if between else self.config.training_cohorts:
                case = {"cohort": cohort, "network": network}
                for span in self._spans(1 if between else spec.pairs, PAIRS_PER_JOB):
                    yield "stability", case, perturbation, span
                if perturbation == spec.primary.perturbation:
                    for control, count in self.config.controls.draws().items():
                        for span in self._spans(count, 2 * DRAWS_PER_JOB):
                            yield "stability_control", case, control, span

    def _models(self, cohort: str) -> list[str]:
        """A supplied kernel does not reach from one cohort to another, so pools go without."""
        pooled = cohort in self.pools
        return [name for name, v in self.variants.items() if not (pooled and v.spec.kernels)]

    def _spans(self, count: int, per_job: int) -> list[str]:
        size = 1 if self.config.small_jobs else per_job
        return [f"{start + 1}-{min(start + size, count)}" for start in range(0, count, size)]

    def _folds(self, cohort: str, network: str, model: str) -> list[Path]:
        spans = self._spans(self.config.validation.repeat_count, REPEATS_PER_JOB)
        return [self.path("cross_validate", cohort, network, model, span) for span in spans]

    def _identifiers(self) -> Path | None:
        return next(iter(self.files(self.config.identifiers).values()), None)

    def _cohorts(self, names: list[str], network: str) -> Job:
        shared = None if self.config.keep_shared_patients else self.path("shared_patients")
        return {"cohorts": {n: self.path("align", n, network) for n in names}, "shared": shared}

    def _judging(self, cohorts: list[str]) -> Job:
        return {
            "twins": {name: variant.twin for name, variant in self.variants.items()},
            "adjust_for": {name: self.config.cohorts[name].adjust_for for name in cohorts},
            "seed": self.config.seed,
        }

    def _graphs(
        self, cohort: str, network: str, kernel: GraphKernelSpec | None, others: list[str]
    ) -> Job:
        return {
            "data": self.path("pool" if cohort in self.pools else "align", cohort, network),
            "networks": {
                "expression": self.path("network", network),
                **{name: self.path("network", name) for name in others if name != network},
            },
            "identifiers": self._identifiers(),
            "kernel": kernel,
            "keep_outside": self.config.networks[network].keep_outside_genes,
        }

    def _task(self, cohort: str, network: str, model: str) -> Job:
        spec, validation = self.variants[model].spec, self.config.validation
        return {
            "graphs": self._graphs(cohort, network, spec.graph_kernel, spec.networks),
            "blocks": self.path("kernel", cohort, network, model) if spec.graph_kernel else None,
            "model": spec,
            "scheme": {
                "seed": self.config.seed,
                "folds": validation.folds,
                "inner_folds": validation.inner_folds,
                "by_batch": validation.leave_one_batch_out or cohort in self.pools,
            },
        }

    def _stability(self, cohort: str, network: str) -> Job:
        spec = self.config.stability
        assert spec is not None
        task = {"spec": spec, "seed": self.config.seed}
        if cohort in self.config.cohorts:
            task["blocks"] = self.path("kernel", cohort, network, STABILITY_KERNEL)
        else:
            task |= self._cohorts(self.cohort_pairs[cohort], network)
            cohort = self.cohort_pairs[cohort][0]
        return task | {"graphs": self._graphs(cohort, network, spec.graph_kernel, [])}


def inputs(job: object) -> list[str]:
    """List the files that a job reads."""
    if isinstance(job, Path):
        return [str(job)]
    parts = job.values() if isinstance(job, Mapping) else job if isinstance(job, list) else []
    return list(dict.fromkeys(path for part in parts for path in inputs(part)))


def as_text(job: Job, watched: Collection[str] = ()) -> str:
    """Write a job for its step, with what else must make it rerun.

    That is netsvm's version, and the contents of the `watched` files among its inputs: Snakemake
    goes by dates, and a corrected file that is moved or unpacked into place may be older.
    """
    contents = [_checksum(path) for path in inputs(job) if path in watched]
    arguments = to_jsonable_python(job)
    return json.dumps({"version": __version__, "contents": contents, "arguments": arguments})


@cache
def _checksum(path: str) -> str:
    return checksums({path: Path(path)})[path] if Path(path).is_file() else ""


def _numbers(span: str) -> list[int]:
    first, last = span.split("-")
    return list(range(int(first), int(last) + 1))
