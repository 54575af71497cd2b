"""A finished analysis in Python: its tables, verdicts, figures and models."""

from __future__ import annotations

import html
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from netsvm.config.base import require_choice
from netsvm.errors import NetsvmError
from netsvm.io.model_file import load_model, save_model
from netsvm.io.results import read_table
from netsvm.report.results import Results
from netsvm.report.store import FACTS, PROVENANCE, read_results, save_results
from netsvm.report.tables import COLUMNS, NAMES
from netsvm.study.output.files import model_file
from netsvm.study.output.folder import OutputFolder
from netsvm.study.store import Store

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

    from netsvm.learning.model import Model

    Draw = Callable[[Axes | SubFigure | None], Figure]

ModelName = tuple[str, str, str]
"""A cohort, a network and a model."""
_MODEL = ["cohort", "network", "model"]


class Analysis(ABC):
    """What `evaluate` and `load_results` give. In a notebook it shows its verdicts.

    Attributes
    ----------
    tables : dict of DataFrame
        Those of a run's ``tables`` folder, by name.
    provenance : dict
        The settings with their defaults filled in, and the versions of the software.
    models : mapping
        The final models, by cohort, network and model name.
    """

    def __init__(
        self,
        tables: dict[str, pd.DataFrame],
        provenance: dict[str, Any],
        models: Mapping[ModelName, Model],
    ) -> None:
        self.tables = tables
        self.provenance = provenance
        self.models = models

    @property
    @abstractmethod
    def verdicts(self) -> pd.DataFrame:
        """The answers of the report's first screen: ``question``, ``verdict`` and ``reason``."""

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return list(self._drawings)

    def plot(self, name: str, ax: Axes | SubFigure | None = None) -> Figure:
        """Draw one figure.

        Parameters
        ----------
        name : str
            One of `figures`, or an end of it that no other has, such as ``"diffusion/roc"``.
        ax : Axes or SubFigure, optional
            Where to draw. A figure of several panels divides that place among them.
        """
        found = [whole for whole in self.figures if f"/{whole}".endswith(f"/{name}")]
        if name in found:
            found = [name]
        if len(found) > 1:
            raise NetsvmError(f"Several figures are called {name!r}: {', '.join(found)}.")
        return self._drawings[found[0] if found else _one_of(name, self.figures, "figure")](ax)

    def model(self, name: str, cohort: str | None = None, network: str | None = None) -> Model:
        """Give a final model. Its cohort and network are needed only if there are several."""
        found = list(self.models)
        for position, wanted in enumerate([cohort, network, name]):
            if wanted is not None:
                _one_of(wanted, [key[position] for key in found], _MODEL[position])
                found = [key for key in found if key[position] == wanted]
        if len(found) > 1:
            cases = "; ".join(f"cohort={key[0]!r}, network={key[1]!r}" for key in found)
            raise NetsvmError(f"{name!r} was fitted several times. Choose one of: {cases}.")
        return self.models[found[0]]

    def __repr__(self) -> str:
        rows = self.verdicts.itertuples()
        return "\n".join(f"{row.question}\n  {row.verdict}\n  {row.reason}" for row in rows)

    @cached_property
    @abstractmethod
    def _drawings(self) -> dict[str, Draw]: ...


class FullAnalysis(Analysis):
    """An analysis by this version, from which the whole report can be drawn."""

    def __init__(self, results: Results, models: Mapping[ModelName, Model]) -> None:
        super().__init__(results.tables, results.provenance, models)
        self._results = results

    @property
    def verdicts(self) -> pd.DataFrame:
        from netsvm.report.contents import answers

        rows = [(a.question, a.verdict, " ".join(a.sentences)) for a in answers(self._results)]
        return pd.DataFrame(rows, columns=["question", "verdict", "reason"])

    def save(self, folder: str | Path) -> None:
        """Write the report, tables, figures and models as a run does, and as carefully."""
        from netsvm.report.page import write_report

        def write(scratch: Path) -> None:
            save_results(self._results, scratch)
            write_report(self._results, scratch)
            for name, model in self.models.items():
                save_model(model, scratch / model_file(*name))

        files = Store().files(write)
        output = OutputFolder(Path(folder))
        output.require_room(files)
        with output.running() as token:
            output.stage(token, "", [files])
            output.publish(token)

    def _repr_html_(self) -> str:
        from netsvm.report.page import answers_html

        return answers_html(self._results)

    @cached_property
    def _drawings(self) -> dict[str, Draw]:
        from netsvm.report.contents import pictures

        return {name: picture.draw for name, picture in pictures(self._results).items()}


class FirstReleaseAnalysis(Analysis):
    """A folder that release 0.1.0 wrote, with the tables, verdicts and figures that it has."""

    def __init__(self, folder: Path, provenance: dict[str, Any]) -> None:
        files = {name: folder / "tables" / f"{name}.tsv" for name in COLUMNS}
        tables = {name: read_table(file, NAMES) for name, file in files.items() if file.is_file()}
        super().__init__(tables, provenance, _SavedModels(folder, tables["models"]))
        self._folder = folder

    @property
    def verdicts(self) -> pd.DataFrame:
        rows = []
        for row in self.tables["comparisons"].to_dict("records"):
            if row["metric"] in ("auc", "r2"):
                question = "Is {model} better than {baseline}, in {cohort} on {network}?"
                rows.append((question.format(**row), row["verdict"], row["reason"]))
        for row in self.tables["stability_verdicts"].to_dict("records"):
            question = "Does {network} give {cohort} more stable signatures?"
            rows.append((question.format(**row), row["verdict"], row["reason"]))
        return pd.DataFrame(rows, columns=["question", "verdict", "reason"])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    @cached_property
    def _drawings(self) -> dict[str, Draw]:
        from netsvm.report.figures import plot

        folder = self._folder / "figures"
        names = [svg.relative_to(folder).with_suffix("") for svg in sorted(folder.rglob("*.svg"))]
        return {name.as_posix(): partial(plot, folder / f"{name}.tsv") for name in names}


def load_results(folder: str | Path) -> Analysis:
    """Open the ``output`` folder of a finished run. No pickle is read, so it may be anyone's.

    Returns
    -------
    Analysis
        As from `evaluate`. A model's file is read when the model is first asked for.
    """
    folder = Path(folder)
    try:
        provenance = json.loads((folder / PROVENANCE).read_bytes())
        if not (folder / FACTS).exists() and provenance["versions"]["netsvm"] == "0.1.0":
            return FirstReleaseAnalysis(folder, provenance)
        results = read_results(folder)
        return FullAnalysis(results, _SavedModels(folder, results.tables["models"]))
    except NetsvmError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise NetsvmError(f"{folder} is not the whole output of a finished run: {error}") from None


class _SavedModels(Mapping[ModelName, "Model"]):
    def __init__(self, folder: Path, models: pd.DataFrame) -> None:
        names = models[_MODEL].itertuples(index=False, name=None)
        self._files = {name: folder / model_file(*name) for name in names}

    def __getitem__(self, name: ModelName) -> Model:
        return load_model(self._files[name])

    def __iter__(self) -> Iterator[ModelName]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


def _one_of(name: str, choices: list[str], noun: str) -> str:
    try:
        return str(require_choice(name, dict.fromkeys(choices), noun))
    except ValueError as error:
        raise NetsvmError(str(error)) from None
