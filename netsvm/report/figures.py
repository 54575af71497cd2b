"""The table of figures, and their files: an SVG, with its numbers beside it as TSV."""

import io
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from netsvm.errors import NetsvmError
from netsvm.io.atomic import write_text
from netsvm.io.results import read_table, write_table
from netsvm.report.plots import accuracy, network, signatures, survival
from netsvm.report.plots.style import STYLE

FIGURES: dict[str, Callable[[Figure, pd.DataFrame], None]] = {
    "performance": accuracy.intervals,
    "differences": accuracy.intervals,
    "transfer": accuracy.intervals,
    "roc": accuracy.roc,
    "calibration": accuracy.calibration,
    "predictions": accuracy.predictions,
    "tuning": accuracy.tuning,
    "controls": accuracy.controls,
    "smoothness": accuracy.smoothness,
    "survival": survival.survival,
    "stability": signatures.stability,
    "stability_auc": signatures.stability_auc,
    "stability_size": signatures.stability_size,
    "gene_sets": signatures.gene_sets,
    "network": network.network,
}
"""A figure's file is named KIND or KIND.DETAIL."""
_TEXT = ("label", "model", "cohort", "setting", "gene", "gene_set", "drawn", "caption", "time_name")


def save_figure(table: pd.DataFrame, folder: Path, name: str) -> str:
    """Write the figure and its numbers, and give the SVG."""
    figure, text = Figure(), io.StringIO()
    with rc_context(STYLE):
        FIGURES[name.partition(".")[0]](figure, table)
        figure.savefig(
            text,
            format="svg",
            dpi=200,
            metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]),
        )
    write_text(folder / f"{name}.svg", text.getvalue())
    write_table(table, folder / f"{name}.tsv")
    return text.getvalue()


def plot(path: str | Path) -> Figure:
    """Draw one of a run's figures again, to show it in a notebook, restyle it or save it as PDF.

    Parameters
    ----------
    path : path
        A TSV file under the run's ``figures`` folder.
    """
    from matplotlib import pyplot

    numbers = Path(path).with_suffix(".tsv")
    kind = numbers.name.partition(".")[0]
    if kind not in FIGURES or not numbers.is_file():
        raise NetsvmError(f"{path} is not the TSV file of a figure, under a run's figures folder.")
    with rc_context(STYLE):
        figure = pyplot.figure()
        FIGURES[kind](figure, read_table(numbers, _TEXT))
    return figure
