"""The text of the page. Scripts fill the elements that have an `id` with pictures and tables."""

import json
import platform
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

from genetide import __version__
from genetide.io.strict_json import plain
from genetide.report.headlines import best_rows, figures, set_aside
from genetide.report.markup import table, tag
from genetide.report.methods import describe_methods
from genetide.results.clusters import Clusters
from genetide.results.network import Network

Results = list[Network | Clusters]


def page_title(network: Network | None, clusters: Clusters | None) -> str:
    if network and clusters:
        return "Gene clusters and their regulators"
    return "Gene network" if network else "Gene clusters"


def page_body(network: Network | None, clusters: Clusters | None) -> list[Element]:
    results: Results = [result for result in (clusters, network) if result]
    sections = {
        "Clusters": _clusters(clusters) if clusters else None,
        "Network": _network(network) if network else None,
        "Input": _input(results),
        "Convergence": _convergence(results),
        "Methods": _methods(results),
    }
    shown = {title: parts for title, parts in sections.items() if parts}
    hint = "Look up a gene"
    search = tag("input", id="find", type="search", placeholder=hint, aria_label=hint, list="hints")
    header = tag(
        "header",
        tag("strong", "genetide"),
        tag("nav", *(tag("a", title, href=f"#{title.lower()}") for title in shown)),
        search,
        tag("datalist", id="hints"),
    )
    main = tag(
        "main",
        tag("h1", page_title(network, clusters)),
        tag(
            "noscript",
            tag("p", "The pictures and the full tables need JavaScript."),
            *(table(best_rows(result)) for result in results),
        ),
        *(tag("section", tag("h2", t), *parts, id=t.lower()) for t, parts in shown.items()),
    )
    return [header, main, tag("aside", id="lookup", hidden="", aria_label="Gene")]


def _card(title: str, caption: str, name: str, width: str = "wide") -> Element:
    parts = tag("h3", title), tag("p", caption, class_="caption"), tag("div", id=name)
    return tag("div", *parts, class_=f"card {width}")


def _headlines(result: Network | Clusters) -> list[Element]:
    tiles = (tag("div", tag("b", f"{count:,}"), what) for count, what in figures(result))
    state = "verdict good" if result.converged else "verdict bad"
    return [
        tag("div", *tiles, class_="tiles"),
        tag("p", result.diagnostics["verdict"], class_=state),
        *([tag("p", " ".join(result.advice), class_="verdict")] if result.advice else []),
    ]


def _clusters(clusters: Clusters) -> list[Element]:
    return [
        *_headlines(clusters),
        _card(
            "Profiles",
            "Each cluster's mean with its 95% band, over some of its genes. Click one to open it.",
            "profiles",
        ),
        _card(
            "Expression", "Up to 900 genes, the surest of each cluster first.", "heatmap", "half"
        ),
        _card(
            "Similarity", "How often two of up to 300 genes share a cluster.", "similarity", "half"
        ),
        _card("Genes", "The probability is that of belonging to the cluster.", "gene-table"),
    ]


def _network(network: Network) -> list[Element]:
    meaning = (
        "This model's probability ranks edges, but is not the chance that an edge exists."
        if network.settings["prior"] == "horseshoe"
        else "If the model fits, about 8 in 10 of the edges with a probability of 0.8 are real."
    )
    parts = [
        *_headlines(network),
        _card(
            "Who drives whom",
            "An orange arrow activates and a blue bar represses. Drag to zoom, double-click to "
            "zoom out, and click a gene to open it.",
            "graph",
        ),
        _card(
            "Edges",
            f"{meaning} The effect, if the edge is there, is the change in the target's log level "
            "over one step for each unit of the regulator's; lower to upper is its 95% interval.",
            "edge-table",
        ),
        _card("Hubs", "The expected number of targets, with 95% intervals.", "hubs", "half"),
        _card(
            "Regulators",
            f"Called: targets at {network.call_threshold} or more.",
            "hub-table",
            "half",
        ),
    ]
    if len(network.input_effects):
        parts.append(_card("Treatments", "Their direct effects on each target.", "input-table"))
    if len(network.alternatives):
        caption = "Too alike to tell apart; the probability is that at least one drives the target."
        parts.append(_card("Look-alike regulators", caption, "alternative-table"))
    return parts


def _input(results: Results) -> list[Element]:
    notes: dict[str, None] = {}
    for result in results:
        conditions = result.points["condition"].nunique()
        times = f" at {result.points['time'].nunique():,} times" if "time" in result.points else ""
        kind = "read counts" if result.settings["counts"] else "log values"
        genes = len(results[0].genes)
        notes[f"{genes:,} genes in {conditions:,} condition{'s' * (conditions > 1)}{times}."] = None
        if result is results[0]:
            notes[f"The values were taken as {kind}."] = None
        notes |= dict.fromkeys(n for n in result.notes if n != result.diagnostics["verdict"])
    parts = [tag("div", tag("h3", "What was read"), _list(list(notes)), class_="card wide")]
    counts = set_aside(results).value_counts()
    if len(counts):
        caption = "; ".join(f"{count:,} {reason}" for reason, count in counts.items())
        parts.append(_card("Genes set aside", f"{caption}.", "aside-table"))
    return parts


def _list(items: list[str]) -> Element:
    return tag("ul", *(tag("li", item) for item in items))


def _convergence(results: Results) -> list[Element]:
    parts = []
    for result in results:
        kind = type(result).__name__
        if len(result.traces):
            caption = "Each colour is a chain. Chains that have converged overlap."
            width = "half" if isinstance(result, Clusters) else "wide"
            parts.append(_card(f"{kind}: traces", caption, f"{kind.lower()}-traces", width))
        if isinstance(result, Clusters):
            caption = "It counts small and passing clusters that the tables leave out."
            parts.append(_card("Number of clusters", caption, "cluster-count", "half"))
        parts.append(_details(f"{kind}: diagnostics", result.diagnostics))
    return parts


def _methods(results: Results) -> list[Element]:
    paragraphs, references = describe_methods(results)
    versions = (
        f"This page was written by genetide {__version__} with Python {platform.python_version()}, "
        f"NumPy {np.__version__} and pandas {pd.__version__}, and is drawn by plotly.js."
    )
    text = (
        *(tag("p", p) for p in paragraphs),
        _list(references),
        tag("p", versions, class_="caption"),
    )
    return [
        tag("div", *text, class_="card wide"),
        *(_details(f"{type(result).__name__}: settings", result.settings) for result in results),
    ]


def _details(title: str, values: dict[str, Any]) -> Element:
    rows = [(name, _words(value)) for name, value in plain(values).items()]
    listing = table(pd.DataFrame(rows, columns=["name", "value"]))
    return tag("details", tag("summary", title), listing, class_="card wide")


def _words(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
