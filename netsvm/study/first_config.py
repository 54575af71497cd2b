"""A first config, written from the user's own files."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from netsvm.config.inputs import SampleFile
from netsvm.data.endpoints import unit_in
from netsvm.errors import NetsvmError, about, examples
from netsvm.io.downloads import fetch, is_remote
from netsvm.io.expression.reader import read_values
from netsvm.io.expression.request import ExpressionRequest
from netsvm.io.expression.scales import needed_transform
from netsvm.io.samples.beside_genes import clinical_columns
from netsvm.io.samples.column_values import as_text, column
from netsvm.io.samples.dates import are_dates
from netsvm.io.samples.reader import read_samples
from netsvm.logbook import Logbook

SMOOTHING = {"name": "diffusion", "t": [0.3, 1, 3], "normalized": True}
MOST_CLASSES = 8
COHORT = "discovery"


def first_config(
    folder: Path,
    expression: str,
    samples: str,
    outcome: dict[str, Any],
    covariates: list[str],
    network: str | None,
) -> str:
    """Give the text of a config. Its paths are whole, so that it runs from any folder."""
    folder, downloads = folder.absolute(), folder.absolute() / "downloads"
    table = SampleFile(path=_whole(samples))
    join = Path(table.join.path) if table.join else None
    matrix: Any = _whole(expression)
    files = fetch(matrix, downloads), fetch(table.path, downloads)
    sheet, transform = _sheet_and_transform(*files, join)
    with about(samples):
        outcome = _completed(outcome, sheet)
        covariates = [str(column(sheet, name).name) for name in covariates]
    if transform:
        matrix = {"path": matrix, "transform": transform}
    cohort = {"expression": matrix, "samples": table.path, "outcome": outcome}
    config: dict[str, Any] = {"output": str(folder / "results"), "downloads": str(downloads)}
    config["cohorts"] = {COHORT: cohort}
    if network:
        config["networks"] = {_short_name(network): _whole(network)}
    if network == "STRING":
        config |= {"identifiers": "HGNC", "gene_sets": {"collections": {"hallmark": "HALLMARK"}}}
    config["models"] = _models(outcome, covariates, bool(network))
    if "lasso" in config["models"]:
        config["compare_with"] = ["lasso"]
    return _as_yaml(config)


def _short_name(path: str) -> str:
    """Name a network by the first word of its file.

    >>> _short_name("data/BIOGRID-ALL-4.4.tab3.zip")
    'biogrid'
    """
    words = re.findall(r"[a-z]{3,}", Path(path).name.partition(".")[0].casefold())
    return words[0] if words else "network"


def _whole(path: str) -> str:
    return path if is_remote(path) else str(Path(path).expanduser().absolute())


def _sheet_and_transform(
    matrix: Path, table: Path, join: Path | None
) -> tuple[pd.DataFrame, str | None]:
    """As in a run, each file helps to read the other, by its samples' names."""
    read_sheet = partial(read_samples, table, columns_in_use=[], join=join, logbook=Logbook())
    try:
        draft = read_sheet()
    except NetsvmError:
        draft = pd.DataFrame()  # A CLS file has no names, and any real fault comes up again below.
    not_values = list(draft.select_dtypes([object, "string"])) if matrix == table else []
    request = ExpressionRequest(
        matrix, Logbook(), "utf-8", sample_names=list(draft.index), not_values=not_values
    )
    frame, counting = read_values(request)
    sheet = read_sheet(sample_names=list(frame.index))
    frame = frame.drop(columns=clinical_columns(frame, sheet, []))
    return sheet, None if counting else needed_transform(frame)


def _completed(outcome: dict[str, Any], sheet: pd.DataFrame) -> dict[str, Any]:
    if "time" in outcome and "event" in outcome:
        for name in [*outcome["time"], outcome["event"]]:
            column(sheet, name)
        first, *others = outcome["time"]
        if others and are_dates(column(sheet, first)):
            return outcome | {"time": {"from": first, "to": others}}
        if unit := unit_in(first):
            outcome = outcome | {"time_unit": f"{unit}s"}
        return outcome if others else outcome | {"time": first}
    if outcome.keys() - {"column", "positive"} or "column" not in outcome:
        raise NetsvmError(
            "name the outcome, by --time COLUMN --event COLUMN or by --column COLUMN --positive "
            f"VALUE. These columns could be it:\n{_candidates(sheet)}"
        )
    values = column(sheet, outcome["column"])
    if "positive" not in outcome and values.nunique() == 2:
        raise NetsvmError(f"say with --positive which of {_levels(values)} is the positive class.")
    is_number = values.dtype.kind == "f" and values.nunique() > MOST_CLASSES
    return outcome | {"continuous": True} if is_number and "positive" not in outcome else outcome


def _candidates(sheet: pd.DataFrame) -> str:
    lines = []
    for title, values in sheet.iloc[:, :200].items():
        if 1 < values.nunique() <= MOST_CLASSES:
            use = "--event or --column" if values.nunique() <= 3 else "--column"
            lines.append(f"  {title} ({use}): {_levels(values)}")
        elif are_dates(values):
            lines.append(f"  {title} (--time FROM,TO): dates")
        elif values.dtype.kind == "f" and values.nunique() > 1:
            use = "--time or --column" if values.min() >= 0 else "--column"
            lines.append(f"  {title} ({use}): {values.min():g} to {values.max():g}")
    return "\n".join(lines)


def _levels(values: pd.Series) -> str:
    return examples(sorted(as_text(values).dropna().unique()), MOST_CLASSES)


def _models(outcome: dict[str, Any], covariates: list[str], has_network: bool) -> dict[str, Any]:
    """Give the recommended model and, where they apply, the lasso and one with the covariates."""
    estimator = "cox" if "time" in outcome else "ridge" if "continuous" in outcome else "svc"
    models: dict[str, Any] = {estimator: {"estimator": estimator}}
    if has_network:
        models[estimator]["graph_kernel"] = SMOOTHING
    if "time" in outcome or "positive" in outcome:
        models["lasso"] = {"estimator": "cox" if "time" in outcome else "logistic", "l1_ratio": 1}
    if covariates:
        models["combined"] = {"estimator": estimator, "covariates": covariates}
    return models


def _as_yaml(config: dict[str, Any], indent: str = "") -> str:
    """Give a line to each key of a cohort and to each model."""
    lines = []
    for key, value in config.items():
        if key in ("cohorts", COHORT, "models"):
            lines.append(f"{indent}{key}:\n{_as_yaml(value, indent + '  ')}")
        else:
            entry = yaml.safe_dump(
                {key: value},
                default_flow_style=True,
                sort_keys=False,
                width=10**6,
                allow_unicode=True,
            )
            lines.append(f"{indent}{entry.strip()[1:-1]}\n")
    return "".join(lines)
