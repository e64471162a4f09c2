"""Tables, series, arrays and plain values as HDF5 nodes, whose attribute `type` says which."""

import json
import re
from typing import Any

import h5py
import numpy as np
import pandas as pd

from genetide.io.strict_json import plain
from genetide.storage.vectors import (
    read_labels,
    read_vector,
    write_array,
    write_json,
    write_labels,
    write_vector,
)

# Beyond this many columns, numbers of one type are a matrix even if the columns have no title.
_WIDE = 16


def write_node(parent: h5py.Group, name: str, value: Any) -> None:
    if isinstance(value, pd.DataFrame):
        node = parent.create_group(name)
        write_labels(node, "_index", value.index)
        write_labels(node, "_columns", value.columns)
        if _is_matrix(value):
            node.attrs["type"] = "matrix"
            write_array(node, "values", value.to_numpy())
        else:
            node.attrs["type"] = "table"
            for position, key in enumerate(_keys(value.columns)):
                write_vector(node, key, value.iloc[:, position])
    elif isinstance(value, pd.Series):
        node = parent.create_group(name)
        node.attrs.update(type="series", name=json.dumps(plain(value.name)))
        write_labels(node, "_index", value.index)
        write_vector(node, "values", value)
    elif isinstance(value, pd.Index):
        write_labels(parent, name, value)
    elif isinstance(value, np.ndarray):
        write_array(parent, name, value)
    else:
        write_json(parent, name, value).attrs["type"] = (
            "tuple" if isinstance(value, tuple) else "json"
        )


def read_node(node: Any) -> Any:
    kind = node.attrs["type"]
    if kind in ("table", "matrix"):
        index, columns = read_labels(node["_index"]), read_labels(node["_columns"])
        if kind == "matrix":
            return pd.DataFrame(node["values"][()], index, columns, copy=False)
        vectors = {key: read_vector(node[key]) for key in _keys(columns)}
        table = pd.DataFrame(vectors, index, copy=False)
        table.columns = columns
        return table
    if kind == "series":
        name = json.loads(node.attrs["name"])
        return pd.Series(read_vector(node["values"]), read_labels(node["_index"]), name=name)
    if kind in ("json", "tuple"):
        value = json.loads(node[()])
        return tuple(value) if kind == "tuple" else value
    return read_labels(node) if "name" in node.attrs else node[()]


def _is_matrix(table: pd.DataFrame) -> bool:
    types = set(table.dtypes)
    numeric = len(types) == 1 and all(isinstance(t, np.dtype) and t.kind in "fiu" for t in types)
    return numeric and (table.columns.name is not None or table.shape[1] > _WIDE)


def _keys(columns: pd.Index) -> list[str]:
    """Each column's own name where HDF5 and R can take it, or else its position."""
    return [
        name if not twice and isinstance(name, str) and _is_plain(name) else f"_{position}"
        for position, (name, twice) in enumerate(zip(columns, columns.duplicated(), strict=True))
    ]


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name))
