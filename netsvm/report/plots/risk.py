"""Figures of absolute risk, with a panel for each cohort."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from netsvm.report.plots.canvas import Canvas
from netsvm.report.plots.style import GREY, INK, diagonal, styles

_SIZE = 2.1
_COLUMNS = 3
_MARKS: dict[str, Any] = {"markevery": 0.25, "markersize": 3.5, "linewidth": 1.2}


def risk_calibration(canvas: Canvas, table: pd.DataFrame) -> None:
    """Draw each group's ``observed`` risk against its ``expected`` one, for each ``series``."""
    looks = styles(table["series"])
    end = min(1.0, 1.05 * table[["expected", "observed", "high"]].max(axis=None))
    for axes, panel in _panels(canvas, table, "Observed risk"):
        diagonal(axes, end)
        for series, part in panel.groupby("series", sort=False):
            reach = np.maximum([part["observed"] - part["low"], part["high"] - part["observed"]], 0)
            axes.errorbar(
                part["expected"], part["observed"], reach, elinewidth=0.8, ms=4, **looks[series]
            )
        axes.set(xlim=(0, end), ylim=(-0.02 * end, 1.02 * end), xlabel="Predicted risk")
    if any(looks):
        canvas.legend(_handles(looks))


def calibration_by_model(canvas: Canvas, table: pd.DataFrame) -> None:
    """Draw the same from the columns that results folders of formats 1 and 2 have."""
    renamed = table.rename(columns={"predicted": "expected", "model": "series"})
    risk_calibration(canvas, renamed.assign(panel=""))


def decision_curves(canvas: Canvas, table: pd.DataFrame) -> None:
    """Draw each ``model``'s net benefit, beside those of treating everyone and nobody."""
    looks = styles(table["model"])
    for axes, panel in _panels(canvas, table, "Net benefit"):
        everyone = panel.drop_duplicates("threshold")
        axes.plot(everyone["threshold"], everyone["treat_all"], "--", color=GREY, linewidth=1.2)
        axes.axhline(0, color=INK, linestyle=":", linewidth=1)
        for model, part in panel.groupby("model", sort=False):
            axes.plot(part["threshold"], part["net_benefit"], **_MARKS, **looks[model])
        top = max(panel["net_benefit"].max(), 0.01)
        useful = panel.loc[panel["net_benefit"] > 0.05 * top, "threshold"]
        end = min(1.0, np.nan_to_num(useful.max()) + 0.1)
        axes.set(xlim=(0, end), ylim=(-0.25 * top, 1.1 * top), xlabel="Risk at which to treat")
    rules = [
        Line2D([], [], color=GREY, linestyle="--", label="treat everyone"),
        Line2D([], [], color=INK, linestyle=":", label="treat nobody"),
    ]
    canvas.legend(_handles(looks) + rules)


def auc_over_time(canvas: Canvas, table: pd.DataFrame) -> None:
    looks = styles(table["model"])
    lowest = min(0.45, table["auc"].min() - 0.02)
    for axes, panel in _panels(canvas, table, "AUC"):
        axes.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
        for model, part in panel.groupby("model", sort=False):
            axes.plot(part["time"], part["auc"], **_MARKS, **looks[model])
        axes.set(xlim=(0, None), ylim=(lowest, 1), xlabel=panel["time_name"].iloc[0])
    canvas.legend(_handles(looks))


def _panels(
    canvas: Canvas, table: pd.DataFrame, measure: str
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    groups = table.groupby("panel", sort=False)
    columns = 2 if len(groups) == 4 else _COLUMNS
    panels = canvas.panels(len(groups), _SIZE, _SIZE, columns=columns)
    for axes in panels[::columns]:
        axes.set_ylabel(measure)
    for axes, (title, part) in zip(panels, groups, strict=True):
        axes.set_title(title)
        axes.locator_params(nbins=4)
        yield axes, part


def _handles(looks: dict[str, dict]) -> list[Line2D]:
    return [Line2D([], [], label=name, markersize=4, **look) for name, look in looks.items()]
