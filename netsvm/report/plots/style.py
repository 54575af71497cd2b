"""The figures' common look. The colours are Okabe and Ito's, which survive colour blindness."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

BLUE, RED, GREY, INK = "#0072B2", "#D55E00", "#8A8F98", "#22262B"
COLOURS = (BLUE, RED, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK)
MARKERS = ("o", "s", "^", "D", "v", "P")
SIGNED = LinearSegmentedColormap.from_list("signed", ["#3B97D3", "#F7F7F7", "#E8833A"])
STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "netsvm",
    "pdf.fonttype": 42,
    # A dollar sign in a user's name is not mathematics.
    "text.parse_math": False,
}
METRICS = {
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "average_precision": "Average precision",
    "c_index": "C-index",
    "r2": "R²",
    "spearman": "Spearman's ρ",
    "rmse": "RMSE",
    "overlap": "Overlap",
    "nogueira": "Nogueira's index",
}
CHANCE = {"auc": 0.5, "balanced_accuracy": 0.5, "c_index": 0.5, "r2": 0.0, "spearman": 0.0}
CONTROLS = {
    "shuffled": "Shuffled networks",
    "rewired": "Rewired networks",
    "permuted": "Permuted labels, held fixed",
    "random_signature": "Random signatures",
}


def panels(figure: Figure, count: int, width: float, height: float, **shared: Any) -> list[Axes]:
    """Size the figure, and give a row of axes."""
    figure.set_size_inches(width, height)
    figure.set_layout_engine("constrained")
    return list(np.ravel(figure.subplots(1, count, **shared)))


def styles(names: Iterable[Any]) -> dict[Any, dict[str, Any]]:
    """Tell series apart by marker as well as colour."""
    looks = zip(dict.fromkeys(names), cycle(COLOURS), cycle(MARKERS))
    return {name: {"color": colour, "marker": marker} for name, colour, marker in looks}


def label_rows(axes: Axes, labels: list[str], longest: int = 48) -> None:
    """Name the rows 0, 1, ... from the top."""
    short = [text if len(text) <= longest else text[: longest - 1] + "…" for text in labels]
    axes.set_yticks(range(len(labels)), short)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def log_ticks(axes: Axes, values: Iterable[float]) -> None:
    ticks = sorted(set(values))
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{value:g}" for value in ticks])
    axes.minorticks_off()
