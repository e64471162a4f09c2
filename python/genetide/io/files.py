"""From a path to delimited text, within the limits: plain, compressed or an Excel workbook."""

import bz2
import csv
import datetime
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from genetide.errors import InputError, name_some
from genetide.io.limits import check_limit
from genetide.io.notes import Notes

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_WORKBOOK = re.compile(r"(.*?\.xls[xm])(?:#(.*))?", re.IGNORECASE)
_CHUNK = 2**20
# More than this is measured to its end before any of it is kept.
_TRUSTED_BYTES = 2**27


def read_text_bytes(path: Path, notes: Notes) -> bytes:
    """The file's table as bytes with Unix line ends. `book.xlsx#name` picks a worksheet."""
    if book := _WORKBOOK.fullmatch(path.name):
        return _workbook_bytes(path.with_name(book[1]), book[2] or "", notes)
    try:
        data = _unpack(path)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise unreadable(path, error) from error
    if data.startswith((b"\xd0\xcf\x11\xe0", b"PK\x03\x04")):
        raise InputError(f"{path} is an archive or a kind of workbook: save it as .xlsx or .csv")
    if data.startswith(b"\x1f\x8b"):
        raise InputError(f"{path} is compressed with gzip: unpack it, or end its name in .gz")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}")


def _unpack(path: Path) -> bytes:
    check_limit(str(path), "bytes", path.stat().st_size)
    opener = _OPENERS.get(path.suffix.lower(), open)
    chunks: list[bytes] = []
    size = line = rows = cells = 0
    with opener(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            size += len(chunk)
            rows += chunk.count(b"\n") or chunk.count(b"\r")
            line = 0 if b"\n" in chunk or b"\r" in chunk else line + len(chunk)
            check_limit(str(path), "bytes", size)
            check_limit(str(path), "rows", rows)
            check_limit(str(path), "bytes in one line", line)
            if size <= _TRUSTED_BYTES:
                chunks.append(chunk)
            else:
                cells += chunk.count(b"\t") or chunk.count(b";") or chunk.count(b",")
                check_limit(str(path), "values", cells)
        if size <= _TRUSTED_BYTES:
            return b"".join(chunks)
        chunks.clear()
        file.seek(0)
        return file.read(size)


def _workbook_bytes(path: Path, name: str, notes: Notes) -> bytes:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(str(path), "bytes in an unpacked workbook", unpacked)
        book = load_workbook(path, read_only=True, data_only=True)
        try:
            return _worksheet_bytes(book, path, name, notes)
        finally:
            book.close()
    except (OSError, zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
        raise unreadable(path, error) from error


def _worksheet_bytes(book: Any, path: Path, name: str, notes: Notes) -> bytes:
    titles = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if name and name not in book.sheetnames:
        raise InputError(f"{path} has no worksheet {name!r}, only {name_some(titles)}")
    if not name:
        # A cover page may come before the table.
        tables = (title for title in titles if _holds_table(book[title]))
        name = next(tables, book.worksheets[0].title)
        if len(titles) > 1:
            notes.warn(f"Read worksheet {name!r} of {path}. For another, give {path}#NAME.")
    book[name].reset_dimensions()  # some programs record a wrong size
    rows, width = [], 0
    for row in book[name].values:
        cells = [_cell(value) for value in row]
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            rows.append(cells)
            width = max(width, len(cells))
            check_limit(str(path), "values in a worksheet", width * len(rows))
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row + [None] * (width - len(row)) for row in rows)
    return text.getvalue().encode()


def _holds_table(worksheet: Any) -> bool:
    rows = worksheet.iter_rows(max_row=50, max_col=20, values_only=True)
    return sum(len(row) - row.count(None) > 1 for row in rows) > 2


def _cell(value: Any) -> Any:
    """A gene that Excel took for a date is given as Excel shows it, such as `1-Mar`."""
    if isinstance(value, datetime.datetime):
        return f"{value.day}-{value:%b}"
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 3600} h"
    return value
