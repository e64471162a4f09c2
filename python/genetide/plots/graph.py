"""The network as a whole."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from genetide import views
from genetide.errors import require_choice
from genetide.plots import canvas
from genetide.results.network import Network
from genetide.views.layout import lay_out, name_sides


def network(
    network: Network,
    *,
    threshold: float | None = None,
    top: int = 5000,
    labels: int | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The probable edges. An arrow activates and a bar represses; hubs are larger.

    Args:
        network: The result.
        threshold: The least probability of an edge. By default 0.5, or 0.95 for the horseshoe.
        top: The most edges to draw.
        labels: The most genes to name, hubs first. By default all of up to 100, or else 30.
        ax: Where to draw.
    """
    threshold = network.call_threshold if threshold is None else threshold
    passing = network.edges[network.edges["probability"] >= threshold]
    edges = passing.head(top)
    genes, places, ends = lay_out(edges, threshold)
    width = float(np.clip(3.5 + 0.8 * np.sqrt(len(genes)), 6, 13))
    figure, ax = canvas.panel(ax, width, 0.7 * width)
    ax.set_axis_off()
    of = f"The best {len(edges):,} of " if len(edges) < len(passing) else ""
    title = f"{of}{len(passing):,} edges with a probability of {threshold:g} or more"
    ax.set_title(title, loc="left", fontsize=11)
    if edges.empty:
        return figure

    degree = np.bincount(ends[:, 0], edges["probability"], len(genes))
    radius = np.minimum(0.12 + 0.045 * np.sqrt(degree), 0.8)
    # One unit of the layout, in points on the page.
    unit = 0.85 * ax.bbox.width * 72 / figure.dpi / (np.ptp(places, axis=0).max() + 2)
    _draw_edges(ax, edges, places[ends] @ [1, 1j], radius[ends], unit)
    ax.add_collection(
        EllipseCollection(
            2 * radius,
            2 * radius,
            0,
            units="xy",
            offsets=places,
            offset_transform=ax.transData,
            facecolors=np.where(degree > 0, "#444444", "#aaaaaa"),
            zorder=3,
        )
    )
    ax.update_datalim([places.min(axis=0) - 0.8, places.max(axis=0) + 0.8])
    ax.set_aspect("equal", "datalim")
    ax.margins(0.02)
    ax.autoscale_view()
    most = (len(genes) if len(genes) <= 100 else 30) if labels is None else labels
    named = np.argsort(-degree, kind="stable")[:most]
    sides = name_sides(edges, places, ends)
    for gene, name in zip(named, views.display_names(network, genes[named]), strict=True):
        ax.text(
            places[gene, 0],
            places[gene, 1] + sides[gene] * (radius[gene] + 0.04),
            canvas.literal(name),
            ha="center",
            va="bottom" if sides[gene] > 0 else "top",
            size=9 if degree[gene] else 8,
            weight="bold" if degree[gene] else "normal",
            path_effects=[withStroke(linewidth=2.5, foreground="white")],
            zorder=4,
        )
    keys: dict[str, dict[str, Any]] = {
        "activates": {"color": views.ACTIVATES, "marker": ">"},
        "represses": {"color": views.REPRESSES, "marker": "|", "ms": 9, "mew": 2},
    }
    for probability in dict.fromkeys([max(threshold, 0), 1]):
        look = {"lw": _line_width(probability), "alpha": _opacity(probability)}
        keys[f"probability {probability:g}"] = {"color": canvas.GREY, **look}
    # A legend wider than its axes would make a constrained layout shrink them to nothing.
    columns = 4 if ax.bbox.width / figure.dpi > 5.5 else 2
    canvas.add_legend(ax, keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns)
    return figure


def _line_width(probability: Any) -> Any:
    return 0.5 + 1.5 * probability**2


def _opacity(probability: Any) -> Any:
    return 0.2 + 0.8 * probability**2


def _draw_edges(
    ax: Axes, edges: pd.DataFrame, ends: np.ndarray, radius: np.ndarray, unit: float
) -> None:
    """`ends` are complex numbers, so that a head is turned by one multiplication."""
    probability, activates = edges["probability"].to_numpy(), edges["effect"].to_numpy() > 0
    length = np.abs(ends[:, 1] - ends[:, 0])
    along = (ends[:, 1] - ends[:, 0]) / np.maximum(length, 1e-9)
    aside = 0.04j * along  # so that the two edges of a mutual pair both show
    start = ends[:, 0] + along * radius[:, 0] + aside
    tip = ends[:, 1] - along * (radius[:, 1] + 0.04) + aside
    size = min(0.25, 9 / unit)
    arrow, bar = [0, -1 + 0.4j, -1, -1 - 0.4j], [0.5j, -0.22 + 0.5j, -0.22 - 0.5j, -0.5j]
    heads = tip[:, None] + size * along[:, None] * np.where(activates[:, None], arrow, bar)
    shafts = np.column_stack([start, tip - size * along * np.where(activates, 1, 0.22)])

    colours = to_rgba_array([views.REPRESSES, views.ACTIVATES])[activates.astype(int)]
    # In a crowd, the long edges fade so that each hub's own targets stand out.
    crowd = np.minimum(1, 8000 / len(edges) / length).clip(0.12)
    colours[:, 3] = _opacity(probability) * crowd
    widths = _line_width(probability) * np.clip(unit / 30, 0.25, 1)
    shafts, heads = (np.stack([z.real, z.imag], axis=-1) for z in (shafts, heads))
    ax.add_collection(LineCollection(list(shafts), colors=colours, lw=widths, capstyle="butt"))
    ax.add_collection(PolyCollection(list(heads), facecolors=colours, lw=0))


def hubs(network: Network, *, by: str = "targets", top: int = 20, ax: Axes | None = None) -> Figure:
    """The `top` regulators by number of `"targets"` or by `"betweenness"`, with 95% intervals."""
    require_choice("by", by, ("targets", "betweenness"))
    table = (network.hubs() if by == "targets" else network.betweenness()).head(top)
    figure, ax = canvas.panel(ax, 5, 1.1 + 0.22 * len(table))
    rows = -np.arange(len(table))
    ax.hlines(rows, table["lower"], table["upper"], color=views.PALETTE[0], alpha=0.5, lw=2.5)
    ax.plot(table[by], rows, "o", color=views.PALETTE[0], clip_on=False)
    names = views.display_names(network, table.index)
    ax.set_yticks(rows, list(map(canvas.literal, names)), fontsize=9)
    ax.set_xlim(left=0)
    ax.set_xlabel("Targets" if by == "targets" else "Betweenness (shortest paths through the gene)")
    return figure
