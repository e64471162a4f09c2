"""Facts about genes, from a table of their own or from columns beside the values."""

import re

import pandas as pd

from genetide.errors import InputError, name_some
from genetide.io import names
from genetide.io.names import first_named
from genetide.io.notes import Notes
from genetide.io.numbers import MISSING
from genetide.io.text import (
    PathLike,
    TextTable,
    as_text_frame,
    cell_texts,
    text_frame,
)


def read_annotations(table: PathLike | pd.DataFrame, genes: pd.Index, notes: Notes) -> pd.DataFrame:
    """One row for each of `genes`, from a table with their identifiers in any of its columns."""
    if isinstance(table, pd.DataFrame):
        source = "the table of annotations"
        keep_index = not isinstance(table.index, pd.RangeIndex) and table.index.name not in table
        frame = as_text_frame(table.reset_index(drop=not keep_index), source)
    else:
        text = TextTable(table, notes)
        source = text.source
        frame = text_frame(text.all_rows("genes"), source, names.GENE_ID | names.SYMBOL)
    found = {name: int(genes.isin(frame[name]).sum()) for name in frame.columns}
    if not any(found.values()):
        raise InputError(
            f"{source} has none of the genes, which are named like {name_some(genes[:3])}"
        )
    identifier = max(found, key=found.__getitem__)
    notes.add(f"{source} describes {found[identifier]:,} of the {len(genes):,} genes.")
    frame = frame.drop_duplicates(identifier).set_index(identifier).reindex(genes)
    return annotate(frame.mask(frame == ""))


def annotate(table: pd.DataFrame) -> pd.DataFrame:
    """Annotations with the gene symbols, if there are any, in a column called `symbol`."""
    if table.columns.empty:
        return table
    symbol = first_named(table.columns, names.SYMBOL) or first_named(table.columns, {"gene"})
    if symbol is not None:
        symbols = cell_texts(table[symbol])
        if symbols.count("NA") > 1:  # R's mark for a gap, and not the one gene of that name
            symbols = ["" if text == "NA" else text for text in symbols]
        table = table.drop(columns=symbol)
    elif (label := first_named(table.columns, {"name", "description"})) is not None:
        # GCT and PCL files hold a symbol, a description, or both with a gap between them.
        starts = (re.match(r"(\S+)(\s\s|$)", text) for text in cell_texts(table[label]))
        symbols = [start[1] if start and start[1] not in MISSING else "" for start in starts]
        if 3 * len(set(symbols) - {""}) < len(symbols):
            return table
    else:
        return table
    column = pd.Series([text or None for text in symbols], table.index, dtype=object)
    return table.assign(symbol=column)[["symbol", *table.columns.drop("symbol", errors="ignore")]]
