"""The config's section on the stability of signatures."""

from __future__ import annotations

from typing import Literal, Self, TypeVar

from pydantic import Field, PositiveInt, model_validator

from netsvm.config.base import Positive, Section, Several
from netsvm.config.grids import GraphKernelSpec
from netsvm.config.models import EnsembleName, SelectorName
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.classes import TwoClasses
from netsvm.signatures.selectors import SELECTORS, require_served, without_network

T = TypeVar("T")
Perturbation = Literal["hard", "soft", "between"]
DEFAULT_SMOOTHING = {"name": "diffusion", "t": 3, "normalized": True}
DEFAULT_PRIMARIES = ("network_ttest", "network_cox_score")


class Primary(Section):
    """The one setting, fixed in advance, that the verdict on stability rests on."""

    selector: SelectorName = DEFAULT_PRIMARIES[0]
    ensemble: EnsembleName = "single"
    perturbation: Perturbation = "hard"


class Stability(Section):
    """The defaults of the selectors depend on the rest of the config: see `completed`."""

    size: Several[PositiveInt] = Field(default_factory=lambda: [100])
    profile: Several[PositiveInt] = Field(default_factory=lambda: [10, 20, 50, 100, 200])
    pairs: PositiveInt = 10
    perturbations: Several[Perturbation] = Field(default=["hard"])
    selectors: Several[SelectorName] = Field(default_factory=lambda: ["random"])
    ensembles: Several[EnsembleName] = Field(default_factory=lambda: ["single"])
    bootstraps: PositiveInt = 20
    C: Positive = 0.1
    classifier: Literal["centroid", "svm"] = "centroid"
    graph_kernel: GraphKernelSpec = Field(
        default_factory=lambda: GraphKernelSpec.model_validate(DEFAULT_SMOOTHING)
    )
    primary: Primary = Field(default_factory=Primary)

    @model_validator(mode="after")
    def _one_kernel(self) -> Self:
        if len(self.graph_kernel.kernels()) > 1:
            raise ValueError("graph_kernel takes one value here, since nothing is tuned.")
        return self

    def completed(self, outcome: Outcome, has_network: bool) -> Self:
        """Choose the defaults that suit the run, and add what the primary setting needs."""
        for name in self.selectors:
            require_served(name, outcome)
        selector = self.primary.selector
        if "selector" not in self.primary.model_fields_set:
            selector = self._default_primary(outcome, has_network)
        require_served(selector, outcome)
        selectors = self.selectors
        if "selectors" not in self.model_fields_set:
            usual = self._default_primary(self._suited_view(outcome, selector), has_network=False)
            selectors = [
                *selectors,
                usual,
                "loading",
                *(["network_loading"] if has_network else []),
            ]
        twin = without_network(selector, self._suited_view(outcome, selector))
        spec = self.model_copy(
            update={
                "selectors": _including(selectors, twin, selector),
                "ensembles": _including(self.ensembles, self.primary.ensemble),
                "perturbations": _including(self.perturbations, self.primary.perturbation),
                "primary": self.primary.model_copy(update={"selector": selector}),
            }
        )
        spec._check_network(has_network)
        if self.classifier == "svm" and not outcome.viewed_as([TwoClasses]):
            raise ValueError("the classifier svm needs two classes. Give a horizon, or omit it.")
        return spec

    def _default_primary(self, outcome: Outcome, has_network: bool) -> str:
        view = self._suited_view(outcome, "random")
        name = next(name for name in DEFAULT_PRIMARIES if SELECTORS[name].suits(view))
        return name if has_network else without_network(name, view)

    def _suited_view(self, outcome: Outcome, primary: str) -> Outcome:
        """Of the views that suit the primary selector, prefer one that suits all the others."""
        views = [view for view in outcome.views() if SELECTORS[primary].suits(view)]
        others = [SELECTORS[name] for name in self.selectors]
        return next((view for view in views if all(one.suits(view) for one in others)), views[0])

    def _check_network(self, has_network: bool) -> None:
        smoothing = [name for name, selector in SELECTORS.items() if selector.twins]
        if has_network and self.primary.selector not in smoothing:
            raise ValueError(
                f"the primary selector is compared with its twin, so it must use the network, "
                f"and {self.primary.selector} does not. Valid: {', '.join(smoothing)}."
            )
        for name in self.selectors:
            if name in smoothing and not has_network:
                raise ValueError(f"the selector {name} needs a network. Name one under networks.")

    @property
    def twin(self) -> str | None:
        """What the primary selector is compared with: the first of its twins that is run."""
        twins = SELECTORS[self.primary.selector].twins
        return next((name for name in twins if name in self.selectors), None)

    def view_of(self, outcome: Outcome) -> Outcome:
        """Give the view of the outcome that the subsets follow: that of the primary selector."""
        return self._suited_view(outcome, self.primary.selector)

    def views_of(self, outcome: Outcome) -> list[Outcome]:
        """Give every view of the outcome that a selector, or the classifier, learns from."""
        needs = [SELECTORS[name].serves for name in self.selectors]
        if self.classifier == "svm":
            needs.append((TwoClasses,))
        views = map(self.view_of(outcome).viewed_as, needs)
        return list(dict.fromkeys(filter(None, views)))

    def perturbations_of(self, cohorts: int) -> list[str]:
        """Give the perturbations that draw their subsets from so many cohorts."""
        return [name for name in self.perturbations if (name == "between") == (cohorts == 2)]

    def pair_numbers(self, perturbation: str) -> range:
        """Two cohorts make only one pair."""
        count = 1 if perturbation == "between" else self.pairs
        return range(1, count + 1)

    @property
    def counted_perturbation(self) -> str | None:
        """The subsets of one cohort over which a gene's frequency is counted."""
        preferred = [self.primary.perturbation, *self.perturbations]
        return next((name for name in preferred if name != "between"), None)

    def profile_within(self, genes: int) -> list[int]:
        """Give the sizes of the profile that leave a choice among so many genes."""
        return sorted(size for size in self.profile if size < genes)


def _including(values: list[T], *needed: T) -> list[T]:
    return list(dict.fromkeys([*values, *needed]))
