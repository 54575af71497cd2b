"""The figures' common look. The first colours are Okabe and Ito's, for colour blindness."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import LogLocator, MaxNLocator, StrMethodFormatter

BLUE, RED, GREY, INK = "#0072B2", "#D55E00", "#8A8F98", "#22262B"
COLOURS: tuple[str, ...] = (BLUE, RED, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK)
COLOURS += ("#8C564B", "#5E3C99", "#999933", "#B2182B", "#17BECF", "#7F7F7F", "#1B7837")
MARKERS = ("o", "s", "^", "D", "v", "P")
SIGNED = LinearSegmentedColormap.from_list("signed", ["#3B97D3", "#F7F7F7", "#E8833A"])
STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,  # Or Matplotlib would measure every tick to place the title.
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "netsvm",
    "pdf.fonttype": 42,
    # A dollar sign in a user's name is not mathematics.
    "text.parse_math": False,
}
ROW = 0.24
"""The height of a labelled row, in inches."""


def styles(names: Iterable[Any]) -> dict[Any, dict[str, Any]]:
    """Tell series apart by marker as well as colour."""
    looks = zip(dict.fromkeys(names), cycle(COLOURS), cycle(MARKERS))
    return {name: {"color": colour, "marker": marker} for name, colour, marker in looks}


def label_rows(axes: Axes, labels: list[str]) -> None:
    """Name the rows 0, 1, ... from the top."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def guide(axes: Axes, x: float) -> None:
    """Mark chance, or no difference, by a dotted line."""
    axes.axvline(x, color=GREY, linestyle=":", linewidth=1)


def diagonal(axes: Axes, end: float = 1.0) -> None:
    axes.plot([0, end], [0, end], ":", color=GREY, linewidth=1)


def widen(axes: Axes, least: float = 0.01) -> None:
    """Keep the x axis from magnifying rounding errors, as when every difference is 0."""
    low, high = axes.get_xlim()
    if high - low < least:
        middle = (low + high) / 2
        axes.set_xlim(middle - least / 2, middle + least / 2)


def ratio_axis(axes: Axes) -> None:
    """Make the x axis logarithmic, with plain numbers on it."""
    axes.set_xscale("log")
    axes.autoscale_view()
    low, high = axes.get_xlim()
    if high / low < 5:
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    else:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 200 else (1,)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.minorticks_off()


def log_ticks(axes: Axes, values: Iterable[float]) -> None:
    ticks = sorted(set(values))
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{value:g}" for value in ticks])
    axes.minorticks_off()
