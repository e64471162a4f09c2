"""Finding genes by name, and finding those that no analysis can use."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from genetide.data import Expression
from genetide.errors import InputError, name_some
from genetide.io import read_gene_list
from genetide.io.text import PathLike

Genes = Iterable[str] | PathLike
_log = logging.getLogger("genetide")
_VERSION = r"(?i)^(ENS[A-Z]*\d+)\.\d+$"


def unusable_genes(data: Expression) -> pd.Series:
    """Map each gene without information to the reason: all missing, all zero or constant."""
    values = data.values.to_numpy()
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    flat = ~(low < high)
    reasons = np.select(
        [np.isnan(high[flat]), high[flat] == 0], ["all missing", "all zero"], "constant"
    )
    return pd.Series(reasons, index=data.values.index[flat], name="reason", dtype=object)


def listed_genes(genes: Genes, data: Expression) -> Iterable[str]:
    """The names themselves, or those in their file. A string is a file, unless it names a gene."""
    if isinstance(genes, str):
        return [genes] if locate_genes(data.genes, [genes]) else read_gene_list(genes)
    return genes if isinstance(genes, Iterable) else read_gene_list(genes)


def match_genes(data: Expression, names: Iterable[str], *, what: str) -> tuple[pd.Index, list[str]]:
    """As `find_genes`, with a warning that lists the names that are not there."""
    names = _as_list(names)
    found, missing = find_genes(data, names, what=what)
    if missing:
        message = "%d of %d %s are not in %s: %s"
        _log.warning(message, len(missing), len(set(names)), what, data.source, name_some(missing))
    return found, missing


def find_genes(data: Expression, names: Iterable[str], *, what: str) -> tuple[pd.Index, list[str]]:
    """Find genes by identifier or symbol.

    Args:
        data: The table to look in.
        names: Identifiers or symbols. A symbol that several genes share finds them all.
        what: What the names are, in the plural, for messages: `"regulators"`.

    Returns:
        The identifiers found, once each and in the order of the table, and the names not found.

    Raises:
        InputError: If none is found.
    """
    wanted = list(dict.fromkeys(_as_list(names)))
    if not wanted:
        raise InputError(f"the list of {what} is empty")
    rows = locate_genes(data.genes, wanted)
    if not rows:
        raise InputError(
            f"none of the {what} ({name_some(wanted, 3)}) is in {data.source}, "
            f"whose genes are named like {name_some(data.values.index[:3])}"
        )
    missing = [name for name in wanted if name not in rows]
    return data.values.index[sorted({row for found in rows.values() for row in found})], missing


def gene_rows(genes: pd.DataFrame, names: str | Iterable[str], *, what: str) -> list[int]:
    """The rows of one name or of several, in their order. `what` is what each must name."""
    wanted = _as_list(names)
    found = locate_genes(genes, wanted)
    if unknown := [name for name in wanted if name not in found]:
        raise InputError(f"no {what} is named {name_some(unknown)}")
    return [row for name in wanted for row in found[name]]


def locate_genes(genes: pd.DataFrame, names: Iterable[str]) -> dict[str, list[int]]:
    """Map each name that is found to its rows in a table of annotations.

    An exact identifier wins over an exact symbol, and both over a match that ignores letter case
    and the version of an Ensembl identifier.
    """
    left = pd.Index(list(names), dtype=object).unique()
    found: defaultdict[str, list[int]] = defaultdict(list)
    for known, loose in _spellings(genes):
        keys = _loosely(left) if loose else left
        hits = np.flatnonzero(known.isin(keys))
        rows = defaultdict(list)
        for key, row in zip(known[hits].tolist(), hits.tolist(), strict=True):
            rows[key].append(row)
        found.update((name, rows[key]) for name, key in zip(left, keys, strict=True) if key in rows)
        left = left[~keys.isin(rows)]
        if left.empty:
            break
    return dict(found)


def _as_list(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def _spellings(genes: pd.DataFrame) -> Iterator[tuple[pd.Index, bool]]:
    columns = [genes.index]
    if "symbol" in genes:
        columns.append(pd.Index(genes["symbol"], dtype=object))
    yield from ((column, False) for column in columns)
    yield from ((_loosely(column), True) for column in columns)


def _loosely(names: pd.Index) -> pd.Index:
    text = names.astype(object).fillna("").astype(str)
    return text.str.strip().str.replace(_VERSION, r"\1", regex=True).str.casefold()
