"""A ranking of edges against a gold standard."""

import math
import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some
from genetide.io import read_edge_table
from genetide.prepare.genes import locate_genes
from genetide.results.network import Network
from genetide.runtime.disk import user_path

_FALSE_RATE = 0.05
_BINS = np.array([0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1])
Table = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """How well a network agrees with a gold standard.

    Attributes:
        average_precision: The area under the precision-recall curve, as steps.
        chance: What a random ranking would reach: the share of the pairs that are true.
        roc_area: The area under the ROC curve.
        partial_roc_area: That up to 5% false positives, rescaled so that chance is 0.5 and a
            perfect ranking 1 (McClish 1989).
        mcc: Matthews' correlation of the calls, which are the edges at or above `threshold`.
        threshold: The least probability of a call.
        calls: Their number.
        true_calls: Those in the gold standard.
        pairs: The pairs of a regulator and another gene that were scored.
        true_edges: Those in the gold standard.
        left_out: Edges of the gold standard that are not among the pairs.
        curve: For each `threshold`: `precision`, `recall` and `false_positive_rate`.
        calibration: For each range of probability: its `pairs`, their mean `probability`, and
            the share that is true, `observed`. Empty unless all weights are from 0 to 1.
    """

    average_precision: float
    chance: float
    roc_area: float
    partial_roc_area: float
    mcc: float
    threshold: float
    calls: int
    true_calls: int
    pairs: int
    true_edges: int
    left_out: int
    curve: pd.DataFrame
    calibration: pd.DataFrame

    def summary(self) -> dict[str, Any]:
        """Return the figures without the tables."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: v for name, v in values.items() if not isinstance(v, pd.DataFrame)}

    def __repr__(self) -> str:
        left_out = f"; {self.left_out:,} more are outside the network" if self.left_out else ""
        return (
            f"{self.pairs:,} pairs, of which {self.true_edges:,} are true edges{left_out}\n"
            f"Average precision  {self.average_precision:.3f}  (chance {self.chance:.3f})\n"
            f"ROC area           {self.roc_area:.3f}\n"
            f"Partial ROC area   {self.partial_roc_area:.3f}  (up to 5% false positives)\n"
            f"MCC                {self.mcc:.3f}  ({self.calls:,} calls at {self.threshold:g}, "
            f"{self.true_calls:,} of them true)"
        )


def score(
    network: Network | Table,
    gold: Table,
    *,
    threshold: float | None = None,
    known_only: bool = False,
) -> Score:
    """Compare a network with known edges.

    Every pair of a regulator and another gene counts, and those that the network does not list
    tie for last place. Direction matters and sign does not.

    Args:
        network: A `Network`, its saved file or its folder. Or any method's table or file of edges
            with a `probability` or `weight`; its pairs are those of the genes that it names.
        gold: A table or file with `regulator` and `target`, by identifier or symbol. An edge with
            a `weight` of 0 is known to be absent, as in DREAM's files.
        threshold: The least probability of a call. By default 0.5, or 0.95 for the horseshoe.
        known_only: Score only the regulators and the targets that the gold standard names. Use
            this where it covers a part of the genome.

    Raises:
        InputError: If none of the pairs is a true edge, or all are.
    """
    edges, regulators, targets, genes, default = _ranking(network)
    threshold = default if threshold is None else float(threshold)
    if not math.isfinite(threshold):
        raise InputError(f"the threshold must be a number, not {threshold}")
    listed = read_edge_table(gold)
    known = _identified(listed, genes)
    if known_only:
        regulators = regulators[regulators.isin(known["regulator"])]
        targets = targets[targets.isin(known["target"])]

    def number(table: pd.DataFrame) -> np.ndarray:
        """One number for each pair, or -1 if it is not scored."""
        row = regulators.get_indexer(pd.Index(table["regulator"]))
        column = targets.get_indexer(pd.Index(table["target"]))
        scored = (row >= 0) & (column >= 0) & (table["regulator"] != table["target"]).to_numpy()
        return np.where(scored, row * len(targets) + column, -1)

    known = known[known["weight"] != 0]
    numbers = number(known)
    truth = np.unique(numbers[numbers >= 0])
    pairs = len(regulators) * len(targets) - len(regulators.intersection(targets))
    if not len(truth):
        raise InputError(
            f"no edge of the gold standard is among the network's pairs: its regulators are named "
            f"like {name_some(listed['regulator'].unique()[:3])}, "
            f"and the network's genes like {name_some(genes.index[:3])}"
        )
    if len(truth) == pairs:
        raise InputError("every pair is a true edge; give absent edges a weight of 0, or omit them")
    left_out = int((listed["weight"] != 0).sum()) - known.index[numbers >= 0].nunique()

    ranked = number(edges)
    weights, hits = edges["weight"].to_numpy(float)[ranked >= 0], np.isin(ranked, truth)
    ties = _ties(weights, hits[ranked >= 0], pairs, len(truth))
    return Score(
        **_ranking_figures(ties),
        **_call_figures(ties, threshold),
        threshold=threshold,
        chance=len(truth) / pairs,
        pairs=pairs,
        true_edges=len(truth),
        left_out=left_out,
        calibration=_calibration(ties),
    )


def _ranking(network: Any) -> tuple[pd.DataFrame, pd.Index, pd.Index, pd.DataFrame, float]:
    """The edges with their `weight`, the regulators, targets, annotations and default threshold."""
    if isinstance(network, str | os.PathLike):
        import h5py

        from genetide.storage import load

        path = user_path(network)
        path = path / "network.h5" if path.is_dir() else path
        network = load(path) if path.suffix == ".h5" or h5py.is_hdf5(path) else path
    if isinstance(network, Network):
        edges = network.edges[["regulator", "target"]].assign(weight=network.edges["probability"])
        genes = network.genes.reindex(network.levels.index)
        return edges, network.regulators, network.targets.index, genes, network.call_threshold
    if not isinstance(network, Path | pd.DataFrame):
        raise InputError("only a network can be scored against a gold standard of edges")
    edges = read_edge_table(network, weights="probability")
    regulators, targets = (pd.Index(edges[end].unique()) for end in ("regulator", "target"))
    return edges, regulators, targets, pd.DataFrame(index=regulators.union(targets)), 0.5


def _identified(edges: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """Turn names into identifiers: NaN if unknown, and a row for each if a symbol has several."""
    rows = locate_genes(genes, pd.unique(edges[["regulator", "target"]].to_numpy().ravel()))
    names = genes.index.tolist()
    found = {name: [names[row] for row in at] for name, at in rows.items()}
    for end in ("regulator", "target"):
        edges = edges.assign(**{end: edges[end].astype(object).map(found)}).explode(end)
    return edges


def _ties(weights: np.ndarray, hits: np.ndarray, pairs: int, true: int) -> pd.DataFrame:
    """For each distinct weight, largest first, its `pairs` and how many of them are `true`."""
    last = 0.0 if weights.min(initial=0) >= 0 else -np.inf
    distinct, group = np.unique(-np.append(weights, last), return_inverse=True)
    sizes = np.bincount(group, np.append(np.ones(len(weights)), pairs - len(weights)))
    found = np.bincount(group, np.append(hits, true - hits.sum()))
    return pd.DataFrame({"weight": 0 - distinct, "pairs": sizes, "true": found})[sizes > 0]


def _ranking_figures(ties: pd.DataFrame) -> dict[str, Any]:
    called, found = ties["pairs"].cumsum().to_numpy(), ties["true"].cumsum().to_numpy()
    precision, recall = found / called, found / found[-1]
    false_rate = (called - found) / (called[-1] - found[-1])
    x, y = np.append(0, false_rate), np.append(0, recall)
    stop = np.searchsorted(x, _FALSE_RATE, "right")
    at_limit = np.interp(_FALSE_RATE, x[stop - 1 : stop + 1], y[stop - 1 : stop + 1])
    partial = np.trapezoid(np.append(y[:stop], at_limit), np.append(x[:stop], _FALSE_RATE))
    by_chance = _FALSE_RATE**2 / 2
    curve = {"precision": precision, "recall": recall, "false_positive_rate": false_rate}
    return {
        "average_precision": float(precision @ np.diff(y)),
        "roc_area": float(np.trapezoid(y, x)),
        "partial_roc_area": float(1 + (partial - by_chance) / (_FALSE_RATE - by_chance)) / 2,
        "curve": pd.DataFrame({"threshold": ties["weight"].to_numpy(), **curve}),
    }


def _call_figures(ties: pd.DataFrame, threshold: float) -> dict[str, Any]:
    pairs, true = map(int, ties[["pairs", "true"]].sum())
    calls, right = map(int, ties.loc[ties["weight"] >= threshold, ["pairs", "true"]].sum())
    spread = math.sqrt(calls * true * (pairs - calls) * (pairs - true))
    mcc = (right * pairs - calls * true) / spread if spread else 0.0
    return {"mcc": mcc, "calls": calls, "true_calls": right}


def _calibration(ties: pd.DataFrame) -> pd.DataFrame:
    ties = ties if ties["weight"].between(0, 1).all() else ties[:0]
    ties = ties.assign(expected=ties["weight"] * ties["pairs"])
    sums = ties.groupby(np.digitize(ties["weight"], _BINS[1:-1])).sum()
    columns = {
        "from": _BINS[sums.index],
        "to": _BINS[sums.index + 1],
        "pairs": sums["pairs"].astype(int),
        "probability": sums["expected"] / sums["pairs"],
        "observed": sums["true"] / sums["pairs"],
    }
    return pd.DataFrame(columns).reset_index(drop=True)
