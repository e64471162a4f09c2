"""Tables of edges: a prior, a gold standard or any method's ranking."""

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some
from genetide.io.names import first_named, key
from genetide.io.notes import Notes
from genetide.io.numbers import MISSING, is_text, parse_numbers
from genetide.io.text import (
    REMARKS,
    PathLike,
    Row,
    TextTable,
    as_text_frame,
    filled,
    find_header,
    text_frame,
)

_REGULATOR = {"regulator", "regulators", "tf", "source", "from", "gene1", "parent"}
_TARGET = {"target", "targets", "targetgene", "to", "gene2", "child"}
_WEIGHT = {"weight", "edgeweight", "score", "importance"}


def read_edge_table(edges: PathLike | pd.DataFrame, *, weights: str = "weight") -> pd.DataFrame:
    """Read known or expected edges, for an edge prior or a gold standard.

    Args:
        edges: A table with the columns `regulator`, `target` and optionally `weight`, or their
            usual synonyms. A file without a header has them in that order.
        weights: The column to take the weights from, if the table has it.

    Returns:
        `regulator`, `target` and `weight`, which is 1 if the table has none. An edge that is listed
        twice keeps its larger weight.
    """
    if isinstance(edges, pd.DataFrame):
        source, table = "the table of edges", as_text_frame(edges, "the table of edges")
    else:
        notes = Notes()
        text = TextTable(edges, notes)
        source = text.source
        table = text_frame(_with_header(text.all_rows("edges")), source, _REGULATOR)
        notes.publish()
    regulator, target, weight = (
        first_named(table.columns, {key(name)}) or first_named(table.columns, synonyms)
        for name, synonyms in (("regulator", _REGULATOR), ("target", _TARGET), (weights, _WEIGHT))
    )
    if regulator is None or target is None:
        raise InputError(
            f"{source} needs the columns regulator and target, but has {name_some(table.columns)}"
        )
    if table.empty:
        raise InputError(f"{source} lists no edges")
    found = pd.DataFrame({"regulator": table[regulator], "target": table[target], "weight": 1.0})
    if weight is not None and not table[weight].isin(MISSING).all():
        codes, distinct = pd.factorize(table[weight])
        found["weight"] = parse_numbers(distinct)[codes]
    for wrong, problem in (
        ((found["regulator"] == "") | (found["target"] == ""), "lacks a gene"),
        (~np.isfinite(found["weight"]), "has a weight that is empty or not a number"),
    ):
        if wrong.any():
            first = found[wrong].iloc[0]
            raise InputError(
                f"{source}: the edge {first['regulator']!r} -> {first['target']!r} {problem}"
            )
    return found.groupby(["regulator", "target"], sort=False, as_index=False).max()


def _with_header(rows: list[Row]) -> list[Row]:
    first = rows[find_header(rows, _REGULATOR)]
    if any(key(cell) in _TARGET | _REGULATOR - {"tf"} for cell in first):
        return rows
    body = [row for row in rows if filled(row) > 1 and not row[0].startswith(REMARKS)]
    width = max(map(filled, body), default=0)
    if width == 2 or (width == 3 and not is_text(first[2:3])):
        return [["regulator", "target", "weight"][:width], *body]
    return rows
