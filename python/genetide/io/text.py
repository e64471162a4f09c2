"""Delimited text: its separator, and where its header is."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some
from genetide.io.files import read_text_bytes
from genetide.io.limits import check_limit
from genetide.io.names import key, tidy, tidy_all
from genetide.io.notes import Notes
from genetide.io.numbers import is_text
from genetide.runtime.disk import user_path

PathLike = str | os.PathLike[str]
Row = list[str]
# Comments, the lines of GEO around its table, and the fence of a table copied from a web page.
REMARKS = ("#", "!", "```")
_HEAD_ROWS, _HEAD_CELLS = 300, 20_000


class TextTable:
    """A file's text, of which only the first rows are split into cells until more are asked for."""

    def __init__(self, path: PathLike, notes: Notes) -> None:
        self.source = os.fspath(path)
        self.data = read_text_bytes(user_path(path), notes)
        lines = (line for line in self._lines() if line.strip() and not line.startswith(REMARKS))
        first = [line[:50_000] for line in islice(lines, 40)]
        if not first:
            raise InputError(f"{self.source} is empty")
        self.separator = _separator(first)

    def _lines(self) -> Iterator[str]:
        try:
            yield from io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise self.not_utf8() from error

    def not_utf8(self) -> InputError:
        return InputError(f"{self.source} is not UTF-8 text: save it as UTF-8, or as .xlsx")

    def rows(self) -> Iterator[tuple[int, Row]]:
        """The rows that are not blank, each with its number in the file, from 1."""
        lines = self._lines() if self.separator != " " else map(str.strip, self._lines())
        try:
            for number, row in enumerate(split_rows(lines, self.separator), 1):
                check_limit(self.source, "columns", len(row))
                if "".join(row).strip():
                    yield number, [cell.strip() for cell in row]
        except csv.Error as error:
            raise InputError(f"{self.source} has an unclosed quote or is not a table") from error

    def head(self) -> list[tuple[int, Row]]:
        """Enough rows to tell the layout from. The lines of GEO come on top of those."""
        head, cells, counted = [], 0, 0
        for number, row in islice(self.rows(), 10 * _HEAD_ROWS):
            head.append((number, row))
            if not row[0].startswith("!"):
                cells, counted = cells + len(row), counted + 1
            if counted >= _HEAD_ROWS or (cells > _HEAD_CELLS and counted > 40):
                break
        if not head:
            raise InputError(f"{self.source} is empty")
        return head

    def all_rows(self, limit: str) -> list[Row]:
        """Every row of a sheet or list, if there are no more than the limit of that name."""
        check_limit(self.source, limit, self.data.count(b"\n") - 1)
        check_limit(
            self.source, "cells in a sheet or list", self.data.count(self.separator.encode())
        )
        rows = [[tidy(cell) for cell in row] for _, row in self.rows()]
        if not rows:
            raise InputError(f"{self.source} is empty")
        return rows


def split_rows(lines: Any, separator: str) -> Iterator[Row]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The separator that gives most lines the same number of cells."""

    def agreement(separator: str) -> int:
        widths = Counter(len(next(split_rows([line], separator))) for line in lines)
        # Titles may outnumber the rows of a short table, so the last line counts too.
        if 2 * widths[1] > len(lines) and separator not in lines[-1]:
            return 0
        return max((count for width, count in widths.items() if width > 1), default=0)

    if re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', lines[0]):  # R's default, whatever its decimal mark
        return " "
    scores = {separator: agreement(separator) for separator in "\t;,"}
    # One line of slack: R leaves the header a cell short, yet decimal commas fill it evenly.
    best = max(scores.values())
    return next((s for s, score in scores.items() if score and score >= best - 1), " ")


def filled(row: Row) -> int:
    return len(row) - row.count("")


def find_header(rows: list[Row], known: Collection[str] = ()) -> int:
    """The position of the header, below any title and comments.

    It is the first row that is about as wide as the table, or a little below if only that row has
    a `known` name.
    """
    plain = [row for row in rows[:60] if not row[0].startswith(REMARKS)] or rows
    least = max(0.6 * median_high(map(filled, plain)), min(2, max(map(filled, plain))))
    wide = [
        at
        for at, row in enumerate(rows[:1000])
        if filled(row) + (row[0] == "") >= least and not _is_remark(row)
    ]
    for at in wide[:10]:
        # A word such as `gene` that the next row repeats is a value, not a heading.
        headings = set(rows[at][:50]).difference(*rows[at + 1 : at + 2])
        if any(key(cell) in known for cell in headings) and is_text(rows[at][:50]):
            return at
    return wide[0] if wide else 0


def _is_remark(row: Row) -> bool:
    """`#gene` at the start of a header is not a comment."""
    return row[0].startswith(REMARKS) and not (row[0][0] == "#" and len(row[0].split()) <= 3)


def lacks_row_heading(header: Row, body: list[Row]) -> bool:
    """R's `write.table` puts nothing above the row names, so its header is a cell short."""
    named = _last_filled(header)
    width = max(map(_last_filled, body), default=0)
    longer = sum(len(row) >= width for row in body)
    return width == named + 1 and 2 * longer > len(body) and bool(header[0])


def _last_filled(row: Row) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def column_names(header: Row, body: list[Row]) -> Row:
    """A name for each column of the body, up to the last that has one."""
    cells = [header[0].removeprefix("#"), *header[1 : _last_filled(header)]]
    return [""] * lacks_row_heading(header, body) + list(map(tidy, cells))


def text_frame(rows: list[Row], source: str, known: Collection[str]) -> pd.DataFrame:
    """The rows below the header as text, with "" for gaps. Columns without a name get a number."""
    at = find_header(rows, known)
    body = [row for row in rows[at + 1 :] if not (row[0].startswith(REMARKS) and filled(row) == 1)]
    names = column_names(rows[at], body)
    if long := [row[0] for row in body if any(row[len(names) :])]:
        raise InputError(f"{source}: the row of {name_some(long)} has more cells than the header")
    names = [name or f"column {at + 1}" for at, name in enumerate(names)]
    refuse_repeats(names, source, "columns")
    cells = [(row + [""] * len(names))[: len(names)] for row in body]
    return pd.DataFrame(cells, columns=names, dtype=object)


def as_text_frame(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    """A table in memory in the form that `text_frame` gives."""
    names = [tidy(name) for name in frame.columns]
    refuse_repeats(names, source, "columns")
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = ""
    return pd.DataFrame([list(map(tidy, row)) for row in cells], columns=names, dtype=object)


def cell_texts(cells: pd.Series | pd.Index) -> list[str]:
    """Tidy text, with "" for gaps."""
    texts = list(map(str, cells.tolist()))
    for at in np.flatnonzero(cells.isna()).tolist():
        texts[at] = ""
    return tidy_all(texts)


def refuse_repeats(names: Collection[str], source: str, what: str, fix: str = "") -> None:
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        fix = fix or "give each a name of its own"
        raise InputError(f"{source} has duplicate {what} named {name_some(repeated)}: {fix}")
