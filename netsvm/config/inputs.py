"""The config's sections on cohorts, networks and their files."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from netsvm.config.base import (
    Location,
    Name,
    Names,
    Section,
    Several,
    Value,
    as_list,
    require_choice,
)
from netsvm.config.outcome import OutcomeSpec
from netsvm.data.scale import SCALINGS
from netsvm.io.downloads import is_remote
from netsvm.io.folders import PATHWAY_FILES, SAMPLE_FILES, is_collection, members
from netsvm.names import EXPRESSION

_CBIOPORTAL = {"data_clinical_patient.txt", "data_clinical_sample.txt"}

ScaleName = Annotated[str, AfterValidator(lambda name: require_choice(name, SCALINGS, "scale"))]
Codes = Annotated[list[Value], BeforeValidator(as_list)]


class File(Section):
    """A path, a URL, a GEO accession, or a name such as STRING."""

    shorthand = "path"
    path: Location

    @field_validator("path")
    @classmethod
    def _expand_home(cls, path: str) -> str:
        return str(Path(path).expanduser()) if path.startswith("~/") else path

    def parts(self) -> list[str]:
        """List the files that the path stands for."""
        return [self.path]

    def located(self, files: Mapping[str, Path]) -> Path:
        """Give the local file, or the folder or pattern as it is written."""
        return files.get(self.path, Path(self.path))

    def options(self, *without: str) -> dict[str, Any]:
        """Give the keys that the file's reader takes."""
        return self.model_dump(exclude={"path", *without})


class TextFile(File):
    encoding: str = "utf-8"


class FormattedFile(TextFile):
    reader: ClassVar[str]
    usual_files: ClassVar[tuple[str, ...]] = ()
    format: str | None = None

    def parts(self) -> list[str]:
        if not self.usual_files or is_remote(self.path) or not is_collection(self.path):
            return [self.path]
        return [str(file) for file in members(self.path, self.usual_files)] or [self.path]

    @field_validator("format")
    @classmethod
    def _known_format(cls, name: str | None) -> Any:
        return name and require_choice(name, import_module(cls.reader).FORMATS, "format")


class ExpressionFile(FormattedFile):
    reader = "netsvm.io.expression.reader"
    usual_files = SAMPLE_FILES
    genes_in: Literal["rows", "columns"] | None = None
    transform: Literal["none", "log2", "log_cpm"] | None = None
    sheet: str | None = None
    gene_column: str | None = None
    value_column: str | None = None
    file_table: File | None = None
    sample_column: str | None = None
    class_column: str | None = None
    variants: Several[str] | None = None
    sequenced: File | None = None
    k: Annotated[int, Field(ge=1)] | None = None
    reverse_complement: bool | None = None
    rounds: Annotated[int, Field(ge=0)] | None = None
    node_label: str | None = None
    scale: ScaleName | None = None
    missing_values: Codes | None = None


class ProbeFile(TextFile):
    gene_column: str | None = None
    probe_column: str | None = None
    collapse: Literal["mean", "median"] = "mean"


class SampleFile(FormattedFile):
    reader = "netsvm.io.samples.reader"
    sheet: str | None = None
    sample_column: str | None = None
    join: File | None = None

    @model_validator(mode="before")
    @classmethod
    def _two_tables(cls, data: Any) -> Any:
        """A list names two tables to join. cBioPortal's two are joined if either is named."""
        if isinstance(data, list) and len(data) == 2:
            return {"path": data[0], "join": data[1]}
        data = {"path": data} if isinstance(data, str) else data
        path = Path(str(data.get("path")) if isinstance(data, dict) else "")
        others = (
            [path.with_name(name) for name in _CBIOPORTAL - {path.name}]
            if path.name in _CBIOPORTAL
            else []
        )
        return {"join": str(others[0])} | data if others and others[0].is_file() else data


class NetworkSpec(FormattedFile):
    reader = "netsvm.io.networks.reader"
    usual_files = PATHWAY_FILES
    info: File | None = None
    min_score: Annotated[float, Field(ge=0)] | None = None
    organism: str | None = None
    weight_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    largest_component: bool = False
    keep_outside_genes: bool = False
    not_genes: Names | None = None

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_string(cls, data: Any) -> Any:
        data = {"path": data} if isinstance(data, str) else data
        is_string = isinstance(data, dict) and data.get("path") == "STRING"
        return {"info": "STRING_INFO", "min_score": 700} | data if is_string else data


class NamePattern(Section):
    """A regular expression whose first group is the part of a sample's name that it shares."""

    pattern: str

    @field_validator("pattern")
    @classmethod
    def _has_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(f"this is no regular expression: {error}.") from None
        if not groups:
            raise ValueError("put the shared part of the names in brackets, as in '(.+)_rep.'.")
        return pattern


class LookAlikes(Section):
    """The samples whose expression is as alike as that of replicates."""

    by: Literal["expression"]


class CohortSpec(Section):
    role: Literal["train", "test"] = "train"
    expression: ExpressionFile
    probes: ProbeFile | None = None
    samples: SampleFile | None = None
    outcome: OutcomeSpec
    recode: dict[str, dict[Value, Value | None]] = Field(default_factory=dict)
    filter: dict[str, Several[Value]] = Field(default_factory=dict)
    missing_values: Codes | None = None
    not_genes: Names | None = None
    drop_empty_samples: bool = False
    group: str | NamePattern | LookAlikes | Literal[False] | None = None
    batch: str | NamePattern | Literal[False] | None = None
    shared_patients: dict[str, bool] = Field(default_factory=dict)
    standardize: bool | None = None
    subgroups: Names = Field(default_factory=list)
    adjust_for: Names = Field(default_factory=list)
    categorical: Names = Field(default_factory=list)
    matrices: dict[Name, ExpressionFile] = Field(default_factory=dict)
    kernels: dict[Name, File] = Field(default_factory=dict)

    @field_validator("shared_patients", mode="before")
    @classmethod
    def _one_answer_for_each_sample(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("give true or false for each sample, as in {S1: true, S2: false}.")
        return given

    @property
    def files(self) -> dict[str, ExpressionFile]:
        """The expression and the further matrices, by name."""
        return {EXPRESSION: self.expression, **self.matrices}

    @property
    def columns(self) -> list[str]:
        """The columns of the sample table that the cohort's keys name."""
        named = [*self.outcome.columns, self.group, self.batch, *self.recode, *self.filter]
        named += [*self.adjust_for, *self.subgroups, *self.categorical]
        return [name for name in named if isinstance(name, str)]


def sources(section: object) -> Iterator[str]:
    """Find every input file that a part of the config names."""
    if isinstance(section, File):
        yield from section.parts()
    if isinstance(section, BaseModel | dict):
        section = list(dict(section).values())
    for part in section if isinstance(section, list) else []:
        yield from sources(part)
