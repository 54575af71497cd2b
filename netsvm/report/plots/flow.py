"""The flow of patients: for each cohort, those found, those left out and those analysed."""

from textwrap import fill

import pandas as pd

from netsvm.report.plots.canvas import Canvas, text_width
from netsvm.report.plots.style import GREY, INK

_LINE, _BETWEEN, _ARROW, _WRAP = 0.15, 0.3, 0.45, 44
_BOX = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": GREY}


def flow(canvas: Canvas, table: pd.DataFrame) -> None:
    """Draw a row of three boxes for each cohort. The axes' units are inches."""
    columns = [
        [f"{row.cohort}\n{row.found}" for row in table.itertuples()],
        [_left_out(reasons) for reasons in table["left_out"]],
        list(table["analysed"]),
    ]
    widths = [text_width(texts) for texts in columns]
    starts = [0.1 + sum(widths[:column]) + _ARROW * column for column in range(3)]
    rows = list(zip(*columns, strict=True))
    heights = [_BETWEEN + _LINE * max(len(text.splitlines()) for text in row) for row in rows]
    across, down = starts[-1] + widths[-1] + 0.1, sum(heights)
    axes = canvas.panel(across, down)
    axes.set(xlim=(0, across), ylim=(down, 0))
    axes.set_axis_off()
    for number, texts in enumerate(rows):
        y = sum(heights[:number]) + heights[number] / 2
        for start, text in zip(starts, texts, strict=True):
            axes.text(start, y, text, va="center", bbox=_BOX)
        # The line runs behind the boxes, and shows between them.
        axes.plot([starts[0], starts[2]], [y, y], color=INK, linewidth=0.8)
        axes.plot([start - 0.1 for start in starts[1:]], [y, y], ">", color=INK, markersize=5)


def _left_out(reasons: str) -> str:
    if not reasons:
        return "None left out"
    lines = [fill(line, _WRAP, subsequent_indent="    ") for line in reasons.splitlines()]
    return "\n".join(["Left out", *lines])
