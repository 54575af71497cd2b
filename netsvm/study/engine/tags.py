"""The names of results, which say what each was made from.

A tag is a name and a hash, as in ``nki.5f1c0d9e2b7a4c36``. The hash covers the settings, the
contents of the files, and the software. Tags are the rules' wildcards, so a result's path changes
whenever anything that it rests on does, and a file that exists is never out of date.
"""

import hashlib
from typing import Any

from pydantic_core import to_json

from netsvm.errors import NetsvmError
from netsvm.study.engine.software import software
from netsvm.study.inputs import Inputs, checksums, inputs_of
from netsvm.study.plan import KernelSettings, Plan


def digest(*parts: object) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()[:16]


class Tags:
    """All the tags of one study.

    Attributes
    ----------
    cohort, network, group : dict
        By name. `cohort` has the pools too, and a `group` is one or two cohorts.
    model, kernel : dict
        By the model's name.
    cohorts, identifiers, stability, stability_kernel, study : str
        Of which a study has one each.
    """

    def __init__(self, plan: Plan, files: Inputs) -> None:
        self._plan = plan
        self._files = files
        self._meanings: dict[str, Any] = {}
        config = plan.config
        self.identifiers = self._tag("", None, self._contents(config.identifiers))
        self.network = {
            name: self._tag(name, name, self._contents(config.networks.get(name)))
            for name in plan.networks
        }
        self.cohort = self._cohorts()
        self.cohorts = self._tag("", None, self.cohort)
        for name, members in plan.pools.items():
            self.cohort[name] = self._tag(name, name, members, self.cohorts)
        self.kernel = {name: self._kernel(plan.kernel(name)) for name in plan.variants}
        first = config.training_cohorts[0]
        self.model = {
            name: self._tag(name, name, plan.model(first, name)) for name in plan.variants
        }
        self.group = {group: self._group(group) for group in plan.stability_groups()}
        if config.stability:
            self.stability = self._tag("", None, plan.stability())
            self.stability_kernel = self._kernel(plan.stability_kernel())
        self.study = self._tag("", None, config, checksums(files), software(with_report=True))

    def __getitem__(self, tag: str) -> Any:
        """Give what a tag stands for: a name, a group of names, or a kernel's settings."""
        if tag not in self._meanings:
            raise NetsvmError("the config or an input changed while the run was going. Run again.")
        return self._meanings[tag]

    @property
    def hashes(self) -> list[str]:
        return [tag.rpartition(".")[2] for tag in self._meanings]

    def _tag(self, name: str, meaning: object, *made_from: object) -> str:
        code = digest(software(with_report=False), name, made_from)
        tag = f"{name}.{code}" if name else code
        self._meanings[tag] = meaning
        return tag

    def _contents(self, section: object) -> list[object]:
        return [section, checksums(inputs_of(section, self._files))]

    def _cohorts(self) -> dict[str, str]:
        """A cohort's tag covers all that decides its genes: their names, and `common_genes`."""
        config = self._plan.config
        contents = checksums(self._files)
        own = {
            name: [self._contents(spec), self._plan.covariates_among_genes(name, contents)]
            for name, spec in config.cohorts.items()
        }
        others = {"cohorts": own, "networks": self.network}
        common = {scope: others[scope] for scope in config.common_genes}
        return {name: self._tag(name, name, own[name], self.identifiers, common) for name in own}

    def _kernel(self, settings: KernelSettings) -> str:
        others = [self.network[name] for name in settings.networks]
        return self._tag("", settings, settings, others, self._contents(settings.lists))

    def _group(self, group: tuple[str, ...]) -> str:
        made_from = self.cohorts if len(group) > 1 else self.cohort[group[0]]
        return self._tag(" vs ".join(group), group, "group", made_from)
