"""Figures of how well models predict."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netsvm.report.plots.style import (
    BLUE,
    CHANCE,
    CONTROLS,
    GREY,
    METRICS,
    RED,
    label_rows,
    panels,
    styles,
)


def intervals(figure: Figure, table: pd.DataFrame) -> None:
    """Draw estimate (or difference), low and high for each label, in a panel for each metric."""
    labels, metrics = list(table["label"].unique()), table.groupby("metric", sort=False)
    value = "estimate" if "estimate" in table else "difference"
    row_of = {label: row for row, label in enumerate(labels)}
    row = panels(figure, len(metrics), 9, 0.9 + 0.27 * len(labels), sharey=True)
    for axes, (metric, part) in zip(row, metrics, strict=True):
        rows = part["label"].map(row_of)
        colours = np.where(part.get("is_baseline", np.zeros(len(part))), GREY, BLUE).tolist()
        axes.hlines(rows, part["low"], part["high"], colors=colours, linewidth=1.6)
        axes.scatter(part[value], rows, c=colours, s=26, zorder=3)
        reference = CHANCE.get(metric) if value == "estimate" else 0.0
        if reference is not None:
            axes.axvline(reference, color=GREY, linestyle=":", linewidth=1)
        axes.set_xlabel(METRICS[metric] + ("" if value == "estimate" else ", difference"))
        axes.locator_params(axis="x", nbins=4 if value == "estimate" else 3)
    label_rows(row[0], labels, longest=60)


def roc(figure: Figure, table: pd.DataFrame) -> None:
    (axes,) = panels(figure, 1, 4.3, 3.9)
    axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    for model, look in styles(table["model"]).items():
        part = table[table["model"] == model]
        axes.plot(
            part["false_positive_rate"],
            part["true_positive_rate"],
            label=model,
            markevery=0.2,
            markersize=4,
            **look,
        )
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity")
    axes.legend(loc="lower right")


def calibration(figure: Figure, table: pd.DataFrame) -> None:
    (axes,) = panels(figure, 1, 4.3, 3.9)
    axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    for model, look in styles(table["model"]).items():
        part = table[table["model"] == model]
        reach = [part["observed"] - part["low"], part["high"] - part["observed"]]
        axes.errorbar(
            part["predicted"],
            part["observed"],
            np.maximum(reach, 0),
            label=model,
            elinewidth=0.8,
            markersize=4,
            **look,
        )
    axes.set(xlabel="Predicted probability", ylabel="Observed share")
    axes.legend(loc="upper left")


def predictions(figure: Figure, table: pd.DataFrame) -> None:
    (axes,) = panels(figure, 1, 4.3, 3.9)
    axes.axline((table["observed"].mean(),) * 2, slope=1, linestyle=":", color=GREY, linewidth=1)
    axes.scatter(
        table["observed"],
        table["predicted"],
        s=9,
        color=BLUE,
        alpha=0.6,
        linewidths=0,
        rasterized=len(table) > 2000,
    )
    axes.set(xlabel="Observed", ylabel="Predicted, out of fold")


def tuning(figure: Figure, table: pd.DataFrame) -> None:
    """Draw the inner score against `parameter`'s ``value``, with a line for each ``setting``."""
    (axes,) = panels(figure, 1, 6, 3.2)
    # A hard margin has no place on the axis, so the grid's points are evenly spaced.
    values = sorted(table["value"].unique())
    for setting, look in styles(table["setting"]).items():
        part = table[table["setting"] == setting]
        where = np.searchsorted(values, part["value"])
        axes.plot(
            where, part["inner_score"], label=setting or None, color=look["color"], linewidth=1.2
        )
        axes.scatter(where, part["inner_score"], s=10 + 260 * part["chosen_share"], **look)
    axes.set_xticks(range(len(values)), [f"{value:g}" for value in values])
    axes.margins(0.08, 0.15)
    axes.set(xlabel=table["parameter"].iloc[0], ylabel=f"Inner {METRICS[table['metric'].iloc[0]]}")
    if table["setting"].any():
        figure.legend(loc="outside right upper", ncols=1 + table["setting"].nunique() // 14)


def controls(figure: Figure, table: pd.DataFrame) -> None:
    """Draw each control's draws as dots, and the real value as a line."""
    metrics = table.groupby("metric", sort=False)
    names = list(table["control"].unique())
    row = panels(figure, len(metrics), 2 + 3.6 * len(metrics), 1.2 + 0.45 * len(names), sharey=True)
    for axes, (metric, part) in zip(row, metrics, strict=True):
        jitter = (part["draw"] * 0.618 % 1 - 0.5) * 0.5
        axes.scatter(
            part["value"], part["control"].map(names.index) + jitter, s=14, color=GREY, linewidths=0
        )
        axes.axvline(part["real"].iloc[0], color=RED, linewidth=2)
        axes.set(xlabel=METRICS[metric], title=f"Real: {part['real'].iloc[0]:.3f}")
    label_rows(row[0], [CONTROLS[name] for name in names])


def smoothness(figure: Figure, table: pd.DataFrame) -> None:
    (axes,) = panels(figure, 1, 6, 0.9 + 0.3 * len(table))
    colours = np.where(table["is_baseline"], GREY, BLUE).tolist()
    axes.bar_label(
        axes.barh(range(len(table)), table["smoothness"], 0.6, color=colours), fmt="%.3g", padding=3
    )
    axes.margins(x=0.1)
    axes.set_xlabel("β'Lβ / β'β (lower is smoother)")
    label_rows(axes, list(table["model"]))
