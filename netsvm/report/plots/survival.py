"""Kaplan-Meier curves with their numbers at risk."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from netsvm.report.plots.style import BLUE, RED

_LOOKS = {"high": (RED, "-"), "low": (BLUE, "--")}


def survival(figure: Figure, table: pd.DataFrame) -> None:
    """Draw a panel for each cohort, two to a row."""
    cohorts = table.groupby("cohort", sort=False)
    columns, rows = min(len(cohorts), 2), (len(cohorts) + 1) // 2
    figure.set_size_inches(4.5 * columns, 3.5 * rows)
    figure.set_layout_engine("constrained")
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[5, 1] * rows)
    for number, (cohort, part) in enumerate(cohorts):
        row, column = divmod(number, columns)
        curves, counts = (figure.add_subplot(grid[2 * row + k, column]) for k in (0, 1))
        _panel(curves, counts, part)
        curves.set_title(f"{cohort}\n{part['caption'].iloc[0]}")


def _panel(curves: Axes, counts: Axes, table: pd.DataFrame) -> None:
    end = table["time"].max() or 1.0
    ticks = [
        tick for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= tick <= end
    ]
    for row, (risk, (colour, line)) in enumerate(_LOOKS.items()):
        part = table[table["risk"] == risk]
        curves.step(
            part["time"], part["survival"], line, where="post", color=colour, label=f"{risk} risk"
        )
        at_risk = np.append(part["at_risk"], 0)[np.searchsorted(part["time"], ticks)]
        for tick, number in zip(ticks, at_risk, strict=True):
            counts.text(tick, row, f"{number:.0f}", ha="center", va="center", fontsize=8)
    limits = (-0.05 * end, 1.03 * end)
    curves.set(
        xlim=limits,
        ylim=(0, 1.03),
        xticks=ticks,
        ylabel="Event-free share",
        xlabel=table["time_name"].iloc[0],
    )
    curves.legend(loc="lower left")
    counts.set(xlim=limits, ylim=(1.6, -0.6), xticks=[], frame_on=False)
    counts.set_yticks([0, 1], [f"at risk, {risk}" for risk in _LOOKS], fontsize=8)
    counts.tick_params(length=0)
