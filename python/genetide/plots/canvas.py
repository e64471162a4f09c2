"""Figures, labels and legends in one manner, without touching matplotlib's global settings."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from genetide.errors import InputError
from genetide.views import PALETTE, Course, has_time_axis, spaced

GREY = "#666666"


def literal(text: object) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return str(text).replace("$", r"\$")


def panel(ax: Axes | None, width: float = 5.5, height: float = 3.8) -> tuple[Figure, Axes]:
    if ax is None:
        ax = pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    figure: Any = ax.figure.figure  # the axes may lie in a subfigure
    return figure, ax


def panels(count: int, ax: Axes | None = None, *, share_y: bool) -> tuple[Figure, list[Axes]]:
    """A grid whose panels shrink as they grow in number. `ax` serves for a single one."""
    if count == 1:
        figure, ax = panel(ax)
        return figure, [ax]
    if ax is not None:
        raise InputError(f"ax holds one panel, but {count} are asked for")
    columns = count if count <= 3 else int(np.ceil(np.sqrt(count)))
    rows, width = -(-count // columns), float(np.clip(12 / columns, 1.6, 3))
    figure = pyplot.figure(figsize=(width * columns + 0.5, 0.72 * width * rows + 0.8))
    figure.set_layout_engine("constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for place, each in enumerate(axes):
        panel(each)
        each.tick_params(
            labelsize=8,
            labelbottom=place + columns >= count,
            labelleft=not share_y or place % columns == 0,
        )
        each.locator_params(nbins=4)
    return figure, axes


def label_axes(figure: Figure, axes: list[Axes], x: str, y: str) -> None:
    if len(axes) == 1:
        axes[0].set(xlabel=literal(x), ylabel=y)
    else:
        figure.supxlabel(literal(x), fontsize="medium")
        figure.supylabel(y, fontsize="medium")


def name_points(ax: Axes, points: pd.DataFrame, most: int) -> None:
    """Where there are no times, the axis lists the conditions."""
    if not has_time_axis(points):
        ticks = spaced(np.arange(len(points)), most)
        ax.set_xticks(ticks, [literal(name) for name in points.index[ticks]], rotation=90)


def condition_keys(lines: Iterable[Course]) -> dict[str, dict[str, Any]]:
    """Nothing for one condition, or for more than the colours can tell apart."""
    keys = {course.condition: {"color": course.colour, "lw": 2} for course in lines}
    return keys if 1 < len(keys) <= len(PALETTE) else {}


def add_legend(owner: Axes | Figure, keys: Mapping[str, Mapping[str, Any]], **where: Any) -> None:
    if keys:
        if isinstance(owner, Figure):
            where = {"loc": "outside upper center", "ncols": min(len(keys), 5)}
        handles = [Line2D([], [], **style) for style in keys.values()]
        owner.legend(handles, list(map(literal, keys)), frameon=False, fontsize=9, **where)
