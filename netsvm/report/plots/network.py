"""The top genes on the network."""

import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from netsvm.report.layout import BOX_HEIGHT, BOX_WIDTH, COLUMNS, ROW_HEIGHT
from netsvm.report.plots.style import GREY, INK, SIGNED

_INCHES = 0.78
_LONGEST = 14


def network(figure: Figure, table: pd.DataFrame) -> None:
    """Draw each gene as a box at x, y. ``drawn`` lists the rows to which it has a line."""
    width, height = COLUMNS + 0.6, table["y"].max() + 2 * ROW_HEIGHT
    figure.set_size_inches(_INCHES * width, _INCHES * height + 0.6)
    key = 0.6 / figure.get_figheight()
    axes = figure.add_axes(
        (0, key, 1, 1 - key), xlim=(-0.55, width - 0.55), ylim=(height - ROW_HEIGHT, -ROW_HEIGHT)
    )
    axes.set_axis_off()
    places = table[["x", "y"]].to_numpy()
    lines = [
        places[[row, int(other)]]
        for row, drawn in enumerate(table["drawn"])
        for other in drawn.split()
    ]
    axes.add_collection(LineCollection(lines, colors="#7C838D", linewidths=0.9, zorder=1))
    reach = table["score"].abs().max()
    scale = ScalarMappable(Normalize(-reach, reach) if reach > 0 else Normalize(-1, 1), SIGNED)
    for row, gene in enumerate(table.itertuples()):
        top = gene.role == "top"
        box = FancyBboxPatch(
            (gene.x - BOX_WIDTH / 2, gene.y - BOX_HEIGHT / 2),
            BOX_WIDTH,
            BOX_HEIGHT,
            boxstyle="round,pad=0,rounding_size=0.1",
            facecolor="white" if pd.isna(gene.score) else scale.to_rgba(gene.score),
            edgecolor=INK if top else GREY,
            linestyle="-" if top else "--",
            linewidth=0.6,
            zorder=2,
            gid=f"gene-{row}",
        )
        axes.add_patch(box)
        name = gene.gene if len(gene.gene) <= _LONGEST else gene.gene[: _LONGEST - 1] + "…"
        axes.text(
            gene.x,
            gene.y,
            name,
            ha="center",
            va="center_baseline",
            fontsize=min(8, 58 / len(name)),
            style="normal" if top else "italic",
        )
    bar = figure.colorbar(
        scale, figure.add_axes((0.3, 0.72 * key, 0.4, 0.16 * key)), orientation="horizontal"
    )
    bar.set_label(table["key"].iloc[0], fontsize=8, labelpad=2)
    bar.ax.tick_params(labelsize=7, length=2)
    bar.ax.locator_params(nbins=4)
