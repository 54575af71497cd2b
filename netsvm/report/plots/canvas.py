"""Where a figure is drawn: on a page of its own, or on a part of someone else's figure."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

LINE = 0.17
"""The height of a line of text, in inches."""
_PAD, _GAP, _TICKS, _LEGEND_KEY = 0.08, 0.25, 0.15, 0.6


class Canvas:
    """Gives a drawing its axes.

    On a page of its own, `fit` then sizes the page around the axes, from the widths of their
    labels. Matplotlib's layout engines would draw everything two more times to learn the same.
    """

    def __init__(self, target: Axes | SubFigure | Figure) -> None:
        self._target = target
        self._axes: list[Axes] = []
        self._size = (0.0, 0.0)
        self._columns = 1
        self._least_right = 0.15
        self._least_left = 0.0
        self._below = 0.0
        self._legend_height = 0.0

    def panel(self, width: float = 3.3, height: float = 3.0) -> Axes:
        """Give one axes, whose plotting area has this size in inches."""
        return self.panels(1, width, height)[0]

    def panels(
        self, count: int, width: float, height: float, columns: int = 0, sharey: bool = False
    ) -> list[Axes]:
        """Give axes of one size, in one row unless the number of `columns` is given."""
        self._size = (width, height)
        self._columns = min(columns or count, count)
        if isinstance(self._target, Axes) and count == 1:
            self._axes = [self._target]
            return self._axes
        figure, grid = self._grid(math.ceil(count / self._columns))
        for number in range(count):
            shared = self._axes[0] if sharey and self._axes else None
            axes = figure.add_subplot(grid[number], sharey=shared)
            if shared:
                axes.tick_params(axis="y", labelleft=False, length=0)
            self._axes.append(axes)
        return self._axes

    def legend(self, handles: Sequence[Any]) -> None:
        """Put a legend to the right of the panels."""
        last = self._axes[self._columns - 1]
        last.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
        self.reserve(right=_LEGEND_KEY + text_width(handle.get_label() for handle in handles))
        self._legend_height = 1.15 * LINE * len(handles)

    def remarks(self, texts: Sequence[str]) -> None:
        """Write a text to the right of each of the rows 0, 1, ... of the last panel."""
        last = self._axes[-1]
        for row, text in enumerate(texts):
            last.text(1.03, row, text, va="center", transform=last.get_yaxis_transform())
        self.reserve(right=_GAP + text_width(texts))

    def reserve(self, left: float = 0.0, right: float = 0.0, below: float = 0.0) -> None:
        """Keep inches free around the panels, for what a drawing puts outside them."""
        self._least_left = max(self._least_left, left)
        self._least_right = max(self._least_right, right)
        self._below = max(self._below, below)

    def fit(self, figure: Figure) -> None:
        """Size a page of its own, and place the panels on it."""
        width, height = self._size
        ticks = [_ticks_width(axes) for axes in self._axes]
        lefts = [
            taken + LINE * len(axes.get_ylabel().splitlines())
            for axes, taken in zip(self._axes, ticks, strict=True)
        ]
        left = max(self._least_left, *lefts) + _PAD
        between = [taken for number, taken in enumerate(lefts) if number % self._columns]
        gap = _GAP + max([self._least_left, *between])
        above = _PAD + LINE * max(len(axes.get_title().splitlines()) for axes in self._axes)
        below = _PAD + self._below + max(_bottom_margin(axes) for axes in self._axes)
        rows = math.ceil(len(self._axes) / self._columns)
        across = left + self._columns * (width + gap) - gap + self._least_right
        down = max(rows * (above + height + below), above + self._legend_height)
        figure.set_size_inches(across, down)
        for number, axes in enumerate(self._axes):
            row, column = divmod(number, self._columns)
            x = left + column * (width + gap)
            y = down - row * (above + height + below) - above - height
            axes.set_position((x / across, y / down, width / across, height / down))
            # Left to Matplotlib, the labels would make it measure every tick again.
            axes.xaxis.set_label_coords(0.5, -1.45 * LINE / height)
            axes.yaxis.set_label_coords(-ticks[number] / width, 0.5)

    def _grid(self, rows: int) -> tuple[Any, Any]:
        if not isinstance(self._target, Axes):
            return self._target, self._target.add_gridspec(rows, self._columns)
        # Several panels share the place of the one axes that was given.
        figure, place = self._target.figure, self._target.get_subplotspec()
        box = self._target.get_position()
        self._target.remove()
        if place is not None:
            return figure, place.subgridspec(rows, self._columns)
        edges = {"left": box.x0, "right": box.x1, "bottom": box.y0, "top": box.y1}
        return figure, figure.add_gridspec(rows, self._columns, **edges)


def text_width(texts: Iterable[str], size: float | None = None) -> float:
    """Give the width of the widest line, in inches."""
    font = FontProperties(size=size)
    lines = {line for text in texts for line in text.splitlines()}
    widths = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return 1.03 * max(widths, default=0.0) / 72


def _ticks_width(axes: Axes) -> float:
    if not axes.axison or not axes.yaxis.get_tick_params().get("labelleft", True):
        return 0.0
    labels = axes.yaxis.get_major_formatter().format_ticks(list(axes.get_yticks()))
    return _TICKS + text_width(labels)


def _bottom_margin(axes: Axes) -> float:
    if not axes.axison:
        return 0.0
    return 1.3 * LINE + LINE * len(axes.get_xlabel().splitlines())
