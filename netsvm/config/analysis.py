"""The config's sections on validation, stability, controls and gene sets."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from netsvm.config.base import Name, Positive, Section, Several
from netsvm.config.grids import GraphKernelSpec
from netsvm.config.inputs import File
from netsvm.config.models import Cost, EnsembleName, SelectorName

Perturbation = Literal["hard", "soft", "between"]
DEFAULT_SMOOTHING = {"name": "diffusion", "t": 3, "normalized": True}
Folds = Annotated[int, Field(ge=2)]
TWIN_SELECTORS = {"network_ttest": "ttest", "network_svm": "svm", "network_svm_raw": "svm"}


class Validation(Section):
    folds: Folds = 5
    repeats: PositiveInt = 5
    inner_folds: Folds = 3
    C: Several[Cost] | None = None
    leave_one_batch_out: bool = False
    margin: Positive = 0.02

    @property
    def repeat_count(self) -> int:
        """Batches make the same folds every time."""
        return 1 if self.leave_one_batch_out else self.repeats


class Controls(Section):
    shuffles: NonNegativeInt = 19
    rewirings: NonNegativeInt = 0
    permutations: NonNegativeInt | None = None
    random_signatures: NonNegativeInt | None = None

    def draws(self) -> dict[str, int]:
        """Give the number of draws of each control; a count that is not given follows shuffles."""
        counts = {
            "shuffled": self.shuffles,
            "rewired": self.rewirings,
            "permuted": self.permutations,
            "random_signature": self.random_signatures,
        }
        return {name: self.shuffles if count is None else count for name, count in counts.items()}


class Primary(Section):
    """The one setting, fixed in advance, that the verdict on stability rests on."""

    selector: Literal["network_ttest", "network_svm"] = "network_ttest"
    ensemble: EnsembleName = "single"
    perturbation: Perturbation = "hard"


class Stability(Section):
    size: Several[PositiveInt] = Field(default_factory=lambda: [100])
    pairs: PositiveInt = 10
    perturbations: Several[Perturbation] = Field(default=["hard"])
    selectors: Several[SelectorName] = Field(default_factory=lambda: ["random", "ttest"])
    ensembles: Several[EnsembleName] = Field(default_factory=lambda: ["single"])
    bootstraps: PositiveInt = 20
    C: Positive = 0.1
    classifier: Literal["centroid", "svm"] = "centroid"
    graph_kernel: GraphKernelSpec = Field(
        default_factory=lambda: GraphKernelSpec.model_validate(DEFAULT_SMOOTHING)
    )
    primary: Primary = Field(default_factory=Primary)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if len(self.graph_kernel.kernels()) > 1:
            raise ValueError("graph_kernel takes one value here, since nothing is tuned.")
        primary = self.primary
        required: list[tuple[list[Any], str]] = [
            (self.selectors, TWIN_SELECTORS[primary.selector]),
            (self.selectors, primary.selector),
            (self.ensembles, primary.ensemble),
            (self.perturbations, primary.perturbation),
        ]
        for listed, needed in required:
            if needed not in listed:
                listed.append(needed)
        return self


class GeneSets(Section):
    collections: dict[Name, File] = Field(default_factory=dict)
    signatures: File | None = None
    permutations: Annotated[int, Field(ge=19)] = 1999
    min_size: PositiveInt = 5
    max_size: PositiveInt = 500
