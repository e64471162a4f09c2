"""What the user knows beside the values: treatments, knockouts and likely edges."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from genetide._native import core
from genetide.data import Expression
from genetide.errors import InputError, name_some
from genetide.io import read_edge_table
from genetide.io.text import PathLike
from genetide.network.choice import Choice
from genetide.network.design import Design
from genetide.prepare.genes import find_genes, locate_genes

MOST_INPUTS = 1_000
# A class of listed edges needs about this many to learn its own worth.
_LEAST_IN_CLASS = 25


def largest_doses(data: Expression, columns: Iterable[str]) -> dict[str, float]:
    """For each column of numbers, the dose that counts as 1."""
    largest = {}
    for name in columns:
        numbers = pd.to_numeric(data.sheet_column(name).dropna(), errors="coerce").to_numpy(float)
        if len(numbers) and np.isfinite(numbers).all():
            largest[name] = float(np.abs(numbers).max() or 1)
    return largest


def read_inputs(
    data: Expression,
    columns: str | Iterable[str],
    design: Design,
    fitted_doses: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """Treatments x points. A column of names gives one treatment a name; one of numbers, a dose.

    New data for a fitted network comes with that one's `largest_doses`, and may be untreated.
    """
    names = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns))
    doses: dict[str, np.ndarray] = {}
    largest = largest_doses(data, names)
    for name in names:
        column = data.sheet_column(name)
        if column.isna().all() and fitted_doses is None:
            raise InputError(f"the column {name!r} of the sample sheet names no treatment")
        if name in largest:
            dose = pd.to_numeric(column).fillna(0).to_numpy(float)
            doses[name] = dose / (fitted_doses or largest).get(name, 1)
            continue
        _refuse_words_among_doses(name, column)
        for label in sorted(set(column.dropna()), key=str):
            doses[f"{name}={label}" if len(names) > 1 else str(label)] = (column == label).to_numpy(
                float, na_value=0
            )
    if len(doses) > MOST_INPUTS:
        raise InputError(f"{len(doses):,} treatments are more than the limit of {MOST_INPUTS:,}")
    by_sample = np.array(list(doses.values())).reshape(len(doses), len(design.point_of))
    return pd.DataFrame(design.total(by_sample) / np.bincount(design.point_of), list(doses))


def _refuse_words_among_doses(name: str, column: pd.Series) -> None:
    """Taken as names, the doses would silently become so many unrelated treatments."""
    values = column.dropna().drop_duplicates()
    words = values[~np.isfinite(pd.to_numeric(values, errors="coerce").to_numpy(float))]
    if 2 * len(words) < len(values):
        raise InputError(
            f"the column {name!r} of the sample sheet has {name_some(words)} among its doses: "
            "give a number, leave the cell empty, or name every treatment in words"
        )


def find_knockouts(
    data: Expression, knockouts: Mapping[str, str | Iterable[str]], design: Design
) -> dict[str, np.ndarray]:
    """For each gene that is knocked out somewhere, the points where it is."""
    absent: dict[str, np.ndarray] = {}
    for condition, genes in knockouts.items():
        points = design.conditions == str(condition)
        if not points.any():
            raise InputError(
                f"a knockout names the condition {condition!r}, but the conditions are "
                f"{name_some(np.unique(design.conditions), 10)}"
            )
        found, missing = find_genes(data, genes, what="knocked-out genes")
        if missing:
            raise InputError(f"the knocked-out gene {name_some(missing)} is not in {data.source}")
        for gene in found:
            absent[gene] = absent.get(gene, False) | points
    return absent


def list_edges(
    data: Expression, edge_prior: PathLike | pd.DataFrame | None, choice: Choice
) -> np.ndarray:
    """Sort the prior's edges into classes by the size of their weight. A weight of 0 is no edge."""
    if edge_prior is None:
        return np.zeros(0, core.network.LISTED_EDGE)
    table = read_edge_table(edge_prior)
    rows = locate_genes(data.genes, pd.concat([table["regulator"], table["target"]]).unique())
    edges = table.assign(weight=table["weight"].abs())
    for side, genes in (("regulator", choice.regulators), ("target", choice.targets)):
        edges = edges.assign(**{side: edges[side].map(rows.get)}).explode(side).dropna()
        edges[side] = data.values.index[edges[side].to_numpy(int)]
        edges[f"{side}_at"] = genes.get_indexer(pd.Index(edges[side]))
    edges = edges.query("regulator_at >= 0 and target_at >= 0 and weight > 0")
    edges = edges[edges["regulator"] != edges["target"]]
    if edges.empty:
        raise InputError(
            f"none of the {len(table):,} edges of the prior joins a regulator and a target of "
            f"this network, which are named like {name_some(choice.targets[:3])}"
        )
    weights = edges.groupby(["target_at", "regulator_at"])["weight"].max()
    classes = np.clip(len(weights) // _LEAST_IN_CLASS, 1, core.network.PRIOR_CLASSES - 1)
    listed = np.zeros(len(weights), core.network.LISTED_EDGE)
    listed["target"], listed["candidate"] = (weights.index.get_level_values(i) for i in (0, 1))
    listed["weight_class"] = np.ceil(weights.rank(pct=True) * classes)
    return listed
