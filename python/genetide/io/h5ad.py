"""AnnData, in memory or in an .h5ad file. Samples are its rows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some, needing_extra
from genetide.io.annotations import annotate
from genetide.io.files import unreadable
from genetide.io.limits import check_shape
from genetide.io.matrix import Matrix
from genetide.io.names import tidy
from genetide.io.notes import Notes
from genetide.io.numbers import to_floats


def read_h5ad(path: Path, layer: str | None, notes: Notes) -> Matrix:
    """Read only the parts that are used, and those only once their size is known."""
    with needing_extra("anndata", f"reading {path}"):
        import h5py
        from anndata.io import read_elem
    try:
        with h5py.File(path, "r") as file:
            layer = _choose_layer(layer, list(file.get("layers", [])), str(path), notes)
            stored = file["X"] if layer is None else file["layers"][layer]
            samples, genes = getattr(stored, "shape", None) or stored.attrs["shape"]
            check_shape(str(path), int(genes), int(samples))
            values, obs, var = read_elem(stored), read_elem(file["obs"]), read_elem(file["var"])
    except (OSError, KeyError) as error:
        raise unreadable(path, error) from error
    return _matrix(values, obs, var, str(path))


def from_anndata(data: Any, layer: str | None, source: str, notes: Notes) -> Matrix:
    check_shape(source, data.n_vars, data.n_obs)
    layer = _choose_layer(layer, [name for name in data.layers if name], source, notes)
    return _matrix(data.X if layer is None else data.layers[layer], data.obs, data.var, source)


def _choose_layer(layer: str | None, layers: list[str], source: str, notes: Notes) -> str | None:
    if layer is None and "counts" in layers:
        notes.add(f"Used the layer 'counts' of {source}. For its main matrix, choose the layer X.")
        return "counts"
    if layer is None or layer in layers:
        return layer
    if layer == "X":
        return None
    raise InputError(f"{source} has no layer {layer!r}, only {name_some(['X', *layers])}")


def _matrix(values: Any, obs: pd.DataFrame, var: pd.DataFrame, source: str) -> Matrix:
    if values is None:
        raise InputError(f"{source} has no main matrix: choose a layer")
    values = values.to_memory() if hasattr(values, "to_memory") else values
    dense = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    genes, samples = (pd.Index([tidy(name) for name in axis.index]) for axis in (var, obs))
    numbers = to_floats(pd.DataFrame(dense.T, genes, samples, copy=False), source)
    sheet = obs.set_axis(samples) if obs.size else None
    return Matrix(pd.DataFrame(numbers, genes, samples), annotate(var.set_axis(genes)), sheet)
