"""One column of a table, or its labels, as an HDF5 node."""

import json
from typing import Any

import h5py
import numpy as np
import pandas as pd

from genetide.io.strict_json import plain

# Text of one width is written at the speed of numbers, but one long cell would pad all the others.
_LONGEST_PADDED = 64
_CHUNK_BYTES = 2**22


def write_array(parent: h5py.Group, name: str, values: np.ndarray) -> h5py.Dataset:
    """With checksums, so that a damaged file is refused instead of misread."""
    options: dict[str, Any] = {}
    if values.size and values.ndim and values.dtype != object:
        rows = min(len(values), max(1, _CHUNK_BYTES // values[:1].nbytes))
        rows = -(-len(values) // -(-len(values) // rows))  # equal chunks, as the last is padded
        options = {"chunks": (rows, *values.shape[1:]), "fletcher32": True}
    dataset = parent.create_dataset(name, data=values, **options)
    dataset.attrs["type"] = "array"
    return dataset


def write_json(parent: h5py.Group, name: str, value: Any) -> h5py.Dataset:
    text = json.dumps(plain(value), allow_nan=False, default=str)
    return parent.create_dataset(name, data=text, dtype=h5py.string_dtype())


def write_vector(parent: h5py.Group, name: str, column: pd.Series | pd.Index) -> None:
    values: Any = column.array
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        write_array(parent, name, column.to_numpy())
    elif isinstance(values, pd.Categorical):
        node = parent.create_group(name)
        node.attrs["type"] = "categorical"
        write_array(node, "codes", values.codes)
        write_labels(node, "categories", values.categories)
    elif isinstance(
        values, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray
    ):
        node = parent.create_group(name)
        node.attrs["type"] = "nullable"
        write_array(node, "values", values.to_numpy(values.dtype.type, na_value=0))
        write_array(node, "missing", np.asarray(values.isna()))
    elif pd.api.types.infer_dtype(column) in ("string", "empty"):
        _write_text(parent, name, column)
    else:
        write_json(parent, name, column.tolist()).attrs["type"] = "cells"


def read_vector(node: Any) -> Any:
    kind = node.attrs["type"]
    if kind == "array":
        return node[()]
    if kind == "text":
        codes, distinct = pd.factorize(node[()].astype(object))
        return np.array([cell.decode() for cell in distinct], dtype=object)[codes]
    if kind == "categorical":
        return pd.Categorical.from_codes(node["codes"][()], read_labels(node["categories"]))
    if kind == "nullable":
        values = read_vector(node["values"])
        values = values if values.dtype == object else pd.array(values)
        values[node["missing"][()]] = np.nan if values.dtype == object else pd.NA
        return values
    if kind == "cells":
        cells = [tuple(c) if isinstance(c, list) else c for c in json.loads(node[()])]
        return np.fromiter((np.nan if cell is None else cell for cell in cells), object)
    raise ValueError(f"unknown type {kind!r}")


def write_labels(parent: h5py.Group, name: str, labels: pd.Index) -> None:
    if isinstance(labels, pd.RangeIndex) and labels.name is None:
        bounds = [labels.start, labels.stop, labels.step]
        write_json(parent, name, bounds).attrs["type"] = "range"
    else:
        write_vector(parent, name, labels)
    parent[name].attrs["name"] = json.dumps(plain(labels.name))


def read_labels(node: Any) -> pd.Index:
    if node.attrs["type"] == "range":
        return pd.RangeIndex(*json.loads(node[()]))
    return pd.Index(read_vector(node), name=json.loads(node.attrs["name"]), tupleize_cols=False)


def _write_text(parent: h5py.Group, name: str, column: pd.Series | pd.Index) -> None:
    codes, distinct = pd.factorize(column)
    if (codes < 0).any():
        parent, name = parent.create_group(name), "values"
        parent.attrs["type"] = "nullable"
        write_array(parent, "missing", codes < 0)
    cells = [*(cell.encode(errors="backslashreplace") for cell in distinct.tolist()), b""]
    width = max(1, *map(len, cells))
    dtype = h5py.string_dtype(length=width if width <= _LONGEST_PADDED else None)
    write_array(parent, name, np.array(cells, dtype)[codes]).attrs["type"] = "text"
