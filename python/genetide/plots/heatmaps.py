"""Genes as rows, ordered by cluster."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genetide import views
from genetide.errors import require_between
from genetide.plots import canvas
from genetide.results.clusters import Clusters

_MOST_LABELS = 40


def heatmap(clusters: Clusters, *, ax: Axes | None = None) -> Figure:
    """The expression of every clustered gene, the surest of each cluster first. Gaps are grey."""
    order = views.cluster_order(clusters)
    lines = views.courses(clusters.points)
    columns = np.concatenate([line.points for line in lines])
    values = clusters.values.to_numpy()[order][:, columns]
    low, high = views.colour_range(values)
    colours = colormaps["RdBu_r" if low == -high else "viridis"].with_extremes(bad="#999999")
    figure, ax = canvas.panel(ax, 6, 7.5)
    image = ax.imshow(values, colours, vmin=low, vmax=high, aspect="auto", interpolation="nearest")
    figure.colorbar(image, ax=ax, label=views.value_label(clusters), shrink=0.4, extend="both")
    ticks = views.spaced(np.arange(len(columns)), 24)
    names = map(canvas.literal, clusters.points.index[columns[ticks]])
    ax.set_xticks(ticks, list(names), rotation=90, fontsize=8)
    for edge in np.cumsum([len(line.points) for line in lines])[:-1]:
        ax.axvline(edge - 0.5, color="white", lw=2)
    labels = views.cluster_numbers(clusters)[order]
    borders = np.flatnonzero(np.diff(labels)) + 0.5
    ax.hlines(borders, *ax.get_xlim(), color="black", lw=0.7 if len(borders) < 30 else 0.25)
    ax.set_yticks(*_cluster_ticks(labels), fontsize=8)
    ax.set(xlabel=canvas.literal(views.time_label(clusters)), ylabel="Cluster")
    ax.spines[:].set_visible(False)
    return figure


def similarity(clusters: Clusters, *, genes: int = 1000, ax: Axes | None = None) -> Figure:
    """How often each pair of genes shares a cluster, for at most `genes` evenly spaced ones."""
    require_between(1, genes=genes)
    order = views.spaced(views.cluster_order(clusters), genes)
    names = clusters.values.index[order]
    figure, ax = canvas.panel(ax, 7.5, 6.5)
    image = ax.imshow(clusters.similarity(names, names), "Blues", vmin=0, vmax=1)
    figure.colorbar(image, ax=ax, label="Probability of sharing a cluster", shrink=0.5)
    ticks = _cluster_ticks(views.cluster_numbers(clusters)[order])
    ax.set_yticks(*ticks, fontsize=8)
    ax.set_xticks(*ticks, fontsize=8, rotation=90 if len(ticks[0]) > 15 else 0)
    ax.set(xlabel="Cluster", ylabel="Cluster")
    ax.spines[:].set_visible(True)
    return figure


def _cluster_ticks(labels: np.ndarray) -> tuple[list[float], list[str]]:
    """The middle of each cluster, except where its number would touch the one before."""
    numbers, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
    places: list[float] = []
    names = []
    for number, middle in zip(numbers, starts + sizes / 2 - 0.5, strict=True):
        if not places or middle - places[-1] >= len(labels) / _MOST_LABELS:
            places.append(middle)
            names.append(str(number))
    return places, names
