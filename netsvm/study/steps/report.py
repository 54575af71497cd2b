"""Write all that a run publishes: the tables, the models, the figures, the methods and the page."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from netsvm.io.model_file import save_model
from netsvm.learning.model import Model
from netsvm.report.page import write_report
from netsvm.report.results import Results
from netsvm.report.store import save_results
from netsvm.study.cores import ONE_CORE, Cores
from netsvm.study.output.files import ModelName, model_file
from netsvm.study.steps.fit import FinalModel


def report(
    results: Results, fits: Iterable[FinalModel], cores: Cores = ONE_CORE
) -> dict[str, bytes]:
    return published_files(results, {fit.key: fit.model for fit in fits}, cores)


def published_files(
    results: Results, models: Mapping[ModelName, Model], cores: Cores = ONE_CORE
) -> dict[str, bytes]:
    """Give the contents of each file, by its path from `output`."""
    with tempfile.TemporaryDirectory(prefix="netsvm-") as scratch:
        folder = Path(scratch)
        save_models(results, models, folder)
        save_results(results, folder)
        write_report(results, folder, cores.map)
        written = sorted(path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in written}


def save_models(results: Results, models: Mapping[ModelName, Model], folder: Path) -> None:
    for name, model in models.items():
        if results.variants[name[2]].spec.is_saved:
            save_model(model, folder / model_file(*name), patient_data=True)
