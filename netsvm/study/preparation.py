"""The first part of a plan: the tasks that read the inputs and check them."""

import zlib
from collections.abc import Callable, Container
from functools import cached_property, wraps
from itertools import product
from pathlib import Path
from typing import Any, TypeVar, cast

from netsvm.config.inputs import File, sources
from netsvm.config.run import Config
from netsvm.io.downloads import fetch
from netsvm.study.inputs import Input, Inputs
from netsvm.study.output.files import network_names
from netsvm.study.steps.align import Align, ListGenes
from netsvm.study.steps.check import Check
from netsvm.study.steps.cohort import Cohort, ReadCohort
from netsvm.study.steps.common_genes import KeepCommonGenes
from netsvm.study.steps.gene_list import KeepListedGenes
from netsvm.study.steps.gene_set_members import SIGNATURES, MatchGeneSets, ReadGeneSets
from netsvm.study.steps.identifiers import ReadIdentifiers
from netsvm.study.steps.network import ReadNetwork
from netsvm.study.steps.pool import Cohorts, Pool
from netsvm.study.steps.shared_patients import FindSharedPatients
from netsvm.study.task import Result, Task

Method = TypeVar("Method", bound=Callable[..., Any])


def fetch_inputs(config: Config, without: Container[str] = ()) -> Inputs:
    """Download the remote inputs, and hash them all."""
    names = [name for name in sources(config) if name not in without]
    return {name: Input.at(fetch(name, Path(config.downloads))) for name in names}


def once(method: Method) -> Method:
    """Give the same task whenever a plan is asked for it again."""

    @wraps(method)
    def remembered(plan: "Preparation", *names: str) -> Any:
        key = (method.__name__, *names)
        if key not in plan.made:
            plan.made[key] = method(plan, *names)
        return plan.made[key]

    return cast(Method, remembered)


class Preparation:
    """All that `netsvm check` runs. A run does nothing else until these have passed."""

    def __init__(self, config: Config, files: Inputs) -> None:
        self.config = config.model_copy(update={"small_jobs": False})
        self.files = files
        self.pools = config.pools()
        self.networks = network_names(config)
        self.variants = config.variants()
        self.made: dict[tuple[str, ...], Any] = {}

    @once
    def cohort(self, name: str) -> ReadCohort:
        spec = self.config.cohorts[name]
        return ReadCohort(names={"cohort": name}, spec=spec, files=self._files(spec))

    @once
    def network(self, name: str) -> ReadNetwork:
        spec = self.config.networks[name]
        return ReadNetwork(names={"network": name}, spec=spec, files=self._files(spec))

    @cached_property
    def identifiers(self) -> ReadIdentifiers | None:
        spec = self.config.identifiers
        return ReadIdentifiers(names={}, file=self.files[spec.path]) if spec else None

    @cached_property
    def shared_patients(self) -> FindSharedPatients:
        cohorts = {name: self.cohort(name) for name in self.config.cohorts}
        return FindSharedPatients(names={}, cohorts=cohorts, identifiers=self.identifiers)

    @once
    def align(self, cohort: str, network: str) -> Align:
        return Align(
            names={"cohort": cohort, "network": network},
            cohort=self.cohort(cohort),
            network=self.network(network) if self.config.networks else None,
            identifiers=self.identifiers,
        )

    @once
    def aligned_genes(self, cohort: str, network: str) -> ListGenes:
        aligned = self.align(cohort, network)
        return ListGenes(names=aligned.names, data=aligned)

    @once
    def dataset(self, cohort: str, network: str) -> Task[Cohort]:
        """Give a cohort or a pool as it is analysed on a network."""
        names = {"cohort": cohort, "network": network}
        if cohort in self.pools:
            # A patient in two of its cohorts would be on both sides of the splits that tune.
            members = self.cohorts(self.pools[cohort], network).members
            return Pool(names=names, cohorts=Cohorts(members, self.shared_patients))
        common = self.config.common_genes
        cohorts = list(self.config.cohorts) if "cohorts" in common else [cohort]
        networks = self.networks if "networks" in common else [network]
        others = [case for case in product(cohorts, networks) if case != (cohort, network)]
        if not others:
            return self.align(cohort, network)
        return KeepCommonGenes(
            names=names,
            data=self.align(cohort, network),
            others=[self.aligned_genes(*case) for case in others],
            identifiers=self.identifiers,
        )

    @once
    def listed_genes(self, cohort: str, network: str, model: str) -> KeepListedGenes:
        """Give a dataset cut down to a model's `genes`. A twin shares that of its model."""
        genes = self.variants[model].spec.genes
        assert genes is not None
        owner = next(name for name, other in self.variants.items() if other.spec.genes == genes)
        if owner != model:
            return self.listed_genes(cohort, network, owner)
        return KeepListedGenes(
            names={"cohort": cohort, "network": network, "model": model},
            data=self.dataset(cohort, network),
            genes=genes,
            file=None if isinstance(genes, list) else self.gene_list_file(genes.path),
            identifiers=self.identifiers,
        )

    @once
    def gene_list_file(self, path: str) -> ReadGeneSets:
        names = {"collection": f"list {zlib.crc32(path.encode()):08x}"}
        return ReadGeneSets(names=names, spec=File(path=path), file=self.files[path])

    def _gene_lists(self, cohort: str, network: str) -> dict[str, Task[Cohort]]:
        listing = [name for name, variant in self.variants.items() if variant.spec.genes]
        return {name: self.listed_genes(cohort, network, name) for name in listing}

    def cohorts(self, names: list[str], network: str) -> Cohorts:
        shared = None if self.config.keep_shared_patients else self.shared_patients
        return Cohorts({name: self.dataset(name, network) for name in names}, shared)

    @once
    def gene_set_file(self, collection: str) -> ReadGeneSets:
        spec = self.config.gene_sets
        assert spec is not None
        file = spec.signatures if collection == SIGNATURES else spec.collections[collection]
        assert file is not None
        return ReadGeneSets(names={"collection": collection}, spec=file, file=self.files[file.path])

    @once
    def gene_set_members(self, cohort: str, network: str) -> MatchGeneSets:
        spec = self.config.gene_sets
        assert spec is not None
        collections = [*spec.collections, SIGNATURES] if spec.signatures else [*spec.collections]
        return MatchGeneSets(
            names={"cohort": cohort, "network": network},
            collections={name: self.gene_set_file(name) for name in collections},
            data=self.dataset(cohort, network),
            identifiers=self.identifiers,
            min_size=spec.min_size,
            max_size=spec.max_size,
        )

    @cached_property
    def prepared(self) -> list[Task[Result]]:
        """The tasks that keep a logbook of the inputs, in the order in which it is told."""
        config = self.config
        tasks: list[Task[Result]] = [self.cohort(name) for name in config.cohorts]
        tasks += [self.network(name) for name in config.networks]
        for case in product(config.cohorts, self.networks):
            tasks += [self.align(*case), self.dataset(*case)]
            if config.gene_sets and case[0] in config.training_cohorts:
                tasks.append(self.gene_set_members(*case))
        tasks.append(self.shared_patients)
        tasks += [self.dataset(*case) for case in product(self.pools, self.networks)]
        for case in product([*config.training_cohorts, *self.pools], self.networks):
            tasks += self._gene_lists(*case).values()
        return list(dict.fromkeys(tasks))

    @cached_property
    def check(self) -> Check:
        cases = product([*self.config.cohorts, *self.pools], self.networks)
        return Check(
            names={},
            config=self.config,
            cohorts={name: self.cohort(name) for name in self.config.cohorts},
            datasets={case: self.dataset(*case) for case in cases},
            prepared=self.prepared,
        )

    def _files(self, section: object) -> Inputs:
        return {source: self.files[source] for source in sources(section)}
