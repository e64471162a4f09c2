"""Results as the files of other tools."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some, require_between
from genetide.export.annotated import to_anndata
from genetide.export.edges import chosen_edges, interactions, to_decoupler, to_networkx, to_pyscenic
from genetide.io.write import guard_text, write_table
from genetide.results.clusters import Clusters
from genetide.results.network import Network
from genetide.runtime.disk import replacing
from genetide.views import cluster_numbers, cluster_order, display_names


def export(
    result: Network | Clusters,
    path: str | os.PathLike[str],
    format: str | None,
    threshold: float | None,
    symbols: bool,
) -> None:
    """See `Result.export`."""
    path, writers = Path(path), WRITERS[type(result).__name__]
    format = format_of(path, format)
    if format not in writers:
        raise InputError(
            f"{'a network' if isinstance(result, Network) else 'clusters'} can be exported as "
            f"{name_some(writers, 10)}, not {format!r}"
        )
    require_between(0, 1, threshold=threshold or 0)
    if format in ("pyscenic", "decoupler") and path.suffix.lower() == ".csv":
        raise InputError(f"{path} would be tab-separated, so name it {path.stem}.tsv")
    with replacing(path) as scratch:
        writers[format](result, scratch, threshold=threshold, symbols=symbols)


def format_of(path: Path, format: str | None) -> str:
    implied = "beeline" if path.name == "rankedEdges.csv" else path.suffix[1:]
    return (format or implied).lower()


def _graphml(network: Network, path: Path, **choice: Any) -> None:
    import networkx

    networkx.write_graphml(to_networkx(network, **choice), path, named_key_ids=True)


def _sif(network: Network, path: Path, **choice: Any) -> None:
    edges = chosen_edges(network, **choice)
    _write_lines(path, zip(edges["regulator"], interactions(edges), edges["target"], strict=True))


def _pyscenic(network: Network, path: Path, **choice: Any) -> None:
    write_table(to_pyscenic(network, **choice), path)


def _decoupler(network: Network, path: Path, **choice: Any) -> None:
    write_table(to_decoupler(network, **choice), path)


def _beeline(network: Network, path: Path, **choice: Any) -> None:
    ranking = to_pyscenic(network, **choice).set_axis(["Gene1", "Gene2", "EdgeWeight"], axis=1)
    write_table(ranking, path, digits=15)  # rounding would tie the best edges


def _regulons(network: Network, path: Path, **choice: Any) -> None:
    targets = chosen_edges(network, **choice).groupby("regulator", sort=False)["target"]
    _write_lines(path, ([str(name), "genetide targets", *genes] for name, genes in targets))


def _gene_sets(clusters: Clusters, path: Path, **choice: Any) -> None:
    members = _members(clusters, **choice).groupby("cluster")["name"]
    _write_lines(path, ([f"cluster_{k}", "genetide cluster", *own.unique()] for k, own in members))


def _cdt(clusters: Clusters, path: Path, threshold: float | None, symbols: bool) -> None:
    """Without a tree, so with no GID column. The identifier must be unique, unlike a symbol."""
    members = _members(clusters, threshold, symbols=True)
    names = members["name"] + " | cluster " + members["cluster"].astype(str)
    labels = {"UNIQID": ["EWEIGHT", *members.index], "NAME": ["", *names]}
    values = np.vstack([np.ones(len(clusters.points)), clusters.values.loc[members.index]])
    parts = [
        pd.DataFrame(labels).assign(GWEIGHT=[np.nan] + [1.0] * len(members)),
        pd.DataFrame(values, columns=clusters.points.index),
    ]
    write_table(pd.concat(parts, axis=1), path)


def _h5ad(result: Network | Clusters, path: Path, threshold: float | None, symbols: bool) -> None:
    if threshold is not None or symbols:
        raise InputError("an h5ad file holds all the genes by identifier, and takes no options")
    to_anndata(result).write_h5ad(path)


def _members(clusters: Clusters, threshold: float | None, symbols: bool) -> pd.DataFrame:
    order = cluster_order(clusters)
    genes = clusters.values.index[order]
    names = display_names(clusters, genes) if symbols else genes
    members = pd.DataFrame({"name": names, "cluster": cluster_numbers(clusters)[order]}, genes)
    return members[clusters.probability[genes] >= (threshold or 0)]


def _write_lines(path: Path, rows: Iterable[Iterable[str]]) -> None:
    """SIF and GMT have tabs between their cells and no way to quote one."""

    def cell(text: str) -> str:
        if re.search(r"[\t\r\n]", text):
            raise InputError(f"this format cannot hold the tab or line break in {text!r}")
        return guard_text(text)

    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines("\t".join(map(cell, row)) + "\n" for row in rows)


WRITERS: dict[str, dict[str, Callable[..., None]]] = {
    "Network": {
        "graphml": _graphml,
        "sif": _sif,
        "pyscenic": _pyscenic,
        "decoupler": _decoupler,
        "beeline": _beeline,
        "gmt": _regulons,
        "h5ad": _h5ad,
    },
    "Clusters": {"gmt": _gene_sets, "cdt": _cdt, "h5ad": _h5ad},
}
