"""Writing tables that are safe to open in a spreadsheet."""

import os
import re
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

# What a spreadsheet would run as a formula. An apostrophe in front makes it text; text that
# already has such apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*[\s]*[=+\-@].", re.DOTALL)
# Cells, joined by NUL, none of which needs quotes or an apostrophe.
_PLAIN = re.compile(r'(?:\w[^"\t\r\n\0]*+\0?)*+')
_CELLS_AT_ONCE = 1_000_000


def write_table(
    table: pd.DataFrame, path: str | os.PathLike[str], *, index: bool = False, digits: int = 6
) -> None:
    """Write tab-separated UTF-8, with empty cells for gaps and text that stays text.

    Args:
        table: What to write.
        path: Where to write it.
        index: Whether the index is the first column.
        digits: Significant digits of floats.
    """
    table = table.reset_index(allow_duplicates=True) if index else table
    is_float = [pd.api.types.is_float_dtype(dtype) for dtype in table.dtypes]
    runs = [(kind, list(run)) for kind, run in groupby(range(len(is_float)), is_float.__getitem__)]
    step = max(1, _CELLS_AT_ONCE // max(len(is_float), 1))
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        file.write("\t".join(map(_as_text, table.columns)) + "\n")
        for first in range(0, len(table) if runs else 0, step):
            rows, parts = table.iloc[first : first + step], []
            for floats, run in runs:
                if floats:
                    parts.append(_numbers(rows.iloc[:, run], digits))
                else:
                    parts += [_words(rows.iloc[:, at]) for at in run]
            file.write("\n".join(map("\t".join, zip(*parts, strict=True))) + "\n")


def _numbers(columns: pd.DataFrame, digits: int) -> list[str]:
    """One text for each row. `to_csv` is several times slower, with a Python call for each cell."""
    numbers = tuple(columns.to_numpy(dtype=float, na_value=np.nan).ravel().tolist())
    row = "\t".join([f"%.{digits}g"] * columns.shape[1]) + "\n"
    return (row * len(columns) % numbers).replace("nan", "").splitlines()


def _words(column: pd.Series) -> list[str]:
    codes, distinct = pd.factorize(column)
    texts = distinct.tolist()
    if not (all(isinstance(text, str) for text in texts) and _PLAIN.fullmatch("\0".join(texts))):
        texts = list(map(_as_text, texts))
    return np.array([*texts, ""], dtype=object)[codes].tolist()


def _as_text(cell: object) -> str:
    if not isinstance(cell, str):
        return str(cell)
    cell = guard_text(cell)
    return '"' + cell.replace('"', '""') + '"' if re.search('["\t\r\n]', cell) else cell


def guard_text(cell: str) -> str:
    """Keep a spreadsheet from running text as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def restore_text(cell: str) -> str:
    """Undo the apostrophe that `write_table` puts before text that looks like a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
