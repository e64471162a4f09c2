"""Which genes matter most, measured in each network drawn from the posterior."""

import numpy as np
import pandas as pd

from genetide.errors import require_between
from genetide.results.network import Network


def hubs(network: Network) -> pd.DataFrame:
    """See `Network.hubs`."""
    names, draws = network.regulators, network.draws
    regulators = names.get_indexer(pd.Index(draws["regulator"]))
    cells = draws["draw"].to_numpy(np.int64) * len(names) + regulators
    degrees = np.bincount(cells, minlength=len(network.persistence) * len(names))
    called = network.edges["regulator"][network.edges["probability"] >= network.call_threshold]
    table = _describe(degrees.reshape(-1, len(names)), names, "targets")
    table["called"] = called.value_counts().reindex(names, fill_value=0)
    return _ranked(table, network)


def betweenness(network: Network, most_draws: int) -> pd.DataFrame:
    """See `Network.betweenness`."""
    import rustworkx

    require_between(1, draws=most_draws)
    genes, draws, count = network.levels.index, network.draws, len(network.persistence)
    ends = np.column_stack(
        [genes.get_indexer(pd.Index(draws[end])) for end in ("regulator", "target")]
    )
    numbers = draws["draw"].to_numpy()
    chosen = np.linspace(0, count - 1, min(most_draws, count)).astype(int)
    values = np.zeros((len(chosen), len(genes)))
    for row, draw in zip(values, chosen, strict=True):
        linked, edges = np.unique(ends[numbers == draw].ravel(), return_inverse=True)
        graph: rustworkx.PyDiGraph = rustworkx.PyDiGraph()
        graph.extend_from_edge_list(
            list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
        )
        # On a small graph, threads cost more than they save.
        found = rustworkx.digraph_betweenness_centrality(
            graph, normalized=False, parallel_threshold=1000
        )
        row[linked[list(found.keys())]] = list(found.values())
    # Only a regulator lies inside a path. Rounding hides the order in which threads added.
    values = values[:, genes.get_indexer(network.regulators)].astype(np.float32).astype(float)
    return _ranked(_describe(values, network.regulators, "betweenness"), network)


def _describe(values: np.ndarray, names: pd.Index, measure: str) -> pd.DataFrame:
    """From draws x regulators. A single draw says nothing of uncertainty."""
    bounds = np.quantile(values, [0.025, 0.975], axis=0, method="inverted_cdf").astype(float)
    lower, upper = bounds if len(values) > 1 else bounds * np.nan
    return pd.DataFrame({measure: values.mean(axis=0), "lower": lower, "upper": upper}, names)


def _ranked(table: pd.DataFrame, network: Network) -> pd.DataFrame:
    table = table.join(network.genes.filter(["symbol"])).rename_axis("regulator")
    return table.sort_values(table.columns[0], ascending=False, kind="stable")
