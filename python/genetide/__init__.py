"""Gene networks and clusters from expression time courses."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from genetide import export as export
    from genetide import plots as plots
    from genetide import prepare as prepare
    from genetide.analysis.scoring import Score as Score
    from genetide.analysis.scoring import score as score
    from genetide.clustering import cluster as cluster
    from genetide.data import Expression as Expression
    from genetide.errors import InputError as InputError
    from genetide.export.estimator import GeneClusterer as GeneClusterer
    from genetide.io import read_edge_table as read_edge_table
    from genetide.io import read_expression as read_expression
    from genetide.io import read_gene_list as read_gene_list
    from genetide.network.infer import infer_network as infer_network
    from genetide.prepare import changing_genes as changing_genes
    from genetide.prepare import describe as describe
    from genetide.results.clusters import Clusters as Clusters
    from genetide.results.network import Network as Network
    from genetide.simulate import Simulation as Simulation
    from genetide.simulate import simulate_clusters as simulate_clusters
    from genetide.simulate import simulate_network as simulate_network
    from genetide.storage import load as load

__version__ = "0.2.0"

# Names load on first use, so that `genetide --help` does not wait for NumPy and pandas.
_HOMES = {
    "Network": "results.network",
    "infer_network": "network.infer",
    "Clusters": "results.clusters",
    "cluster": "clustering",
    "Expression": "data",
    "InputError": "errors",
    "Simulation": "simulate",
    "simulate_clusters": "simulate",
    "simulate_network": "simulate",
    "Score": "analysis.scoring",
    "score": "analysis.scoring",
    "GeneClusterer": "export.estimator",
    "load": "storage",
    "changing_genes": "prepare",
    "describe": "prepare",
    "read_edge_table": "io",
    "read_expression": "io",
    "read_gene_list": "io",
}
_MODULES = ["export", "plots", "prepare"]
__all__ = [name for name in _HOMES if name != "GeneClusterer"]  # that one needs scikit-learn


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"genetide.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'genetide' has no attribute {name!r}")
    return getattr(import_module(f"genetide.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
