"""The chains, for ArviZ."""

from typing import TYPE_CHECKING

from genetide.errors import InputError, needing_extra
from genetide.results.clusters import Clusters
from genetide.results.network import Network

if TYPE_CHECKING:
    import xarray


def to_arviz(result: Network | Clusters) -> "xarray.Dataset":
    """Return the `traces` after warm-up by `chain` and `draw`, as `arviz.summary` takes them."""
    with needing_extra("arviz", "this export"):
        import xarray

    traces = result.traces
    if traces.empty:
        raise InputError("the horseshoe model is fitted without chains, so it has no draws")
    if "warmup" in traces:
        traces = traces[~traces["warmup"]].drop(columns="warmup")
    traces = traces.assign(draw=traces.groupby("chain").cumcount()).drop(columns="sweep")
    return xarray.Dataset.from_dataframe(traces.set_index(["chain", "draw"]))
