"""Times as people write them: `30min`, `1.5 h`, `T6`, `day 2`, `ZT04`, `1h30`."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from genetide.errors import InputError

_SECONDS = {
    "s": 1,
    "min": 60,
    "h": 3600,
    "d": 86_400,
    "wk": 604_800,
    "mo": 2_629_800,
    "y": 31_557_600,
}
_SPELLINGS = {
    "s": "s sec secs second seconds",
    "min": "m mn min mins minute minutes mpi '",
    "h": "h hr hrs hour hours hpi hpf hpt zt ct",
    "d": "d day days dpi dpf dpc dap div",
    "wk": "w wk wks week weeks wpi",
    "mo": "mo month months",
    "y": "y yr yrs year years",
}
UNITS = {spelling: unit for unit, words in _SPELLINGS.items() for spelling in words.split()}
_PLAIN_PREFIXES = ("", "t", "tp", "time", "timepoint", "x")
_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_TIME = re.compile(rf"([a-z]*)[ _=]*([-+]?{_NUMBER})[ _-]*([a-z']*)\.?")
_TWO_UNITS = re.compile(rf"({_NUMBER}) ?([a-z]+) ?(\d+) ?([a-z]*)")
_THOUSANDS = re.compile(r"(?<!\d)[1-9]\d{0,2}[.,]\d{3}(?!\d)")
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")


def parse_time(text: str) -> tuple[float, str] | None:
    """The number and its unit, which is "" if none is named. None if this is not a time."""
    text = unicodedata.normalize("NFKC", text).strip().casefold().replace("\u2212", "-")
    if match := _TIME.fullmatch(text):
        prefix, number, suffix = match.groups()
        value = float(number.replace(",", "."))
        if prefix in _PLAIN_PREFIXES and (not suffix or suffix in UNITS) and np.isfinite(value):
            return value, UNITS.get(suffix, "")
        if prefix in UNITS and prefix not in ("s", "m") and not suffix:  # S1 is a sample
            return value, UNITS[prefix]
    if match := _CLOCK.fullmatch(text):
        return int(match[1]) + int(match[2]) / 60 + int(match[3] or 0) / 3600, "h"
    if (match := _TWO_UNITS.fullmatch(text)) and match[2] in UNITS:
        large = UNITS[match[2]]
        small = UNITS.get(match[4] or ("min" if large == "h" else ""))
        if small and _SECONDS[small] < _SECONDS[large]:
            whole = float(match[1].replace(",", "."))
            return whole * _SECONDS[large] / _SECONDS[small] + int(match[3]), small
    return None


def unit_in_heading(heading: str) -> str:
    """The unit that a column's name gives: `min` for `minute` or `Time (min)`."""
    words = re.findall(r"[a-z]+", heading.casefold().replace("time", " "))
    return next((UNITS[word] for word in words if word in UNITS), "")


def parse_times(
    cells: Sequence[str], samples: Sequence[str], source: str, default_unit: str = ""
) -> tuple[np.ndarray, str]:
    """All times in the smallest unit that any of them names, and that unit."""
    parsed = {}
    for cell, sample in zip(cells, samples, strict=True):
        if cell not in parsed:
            time = parse_time(cell)
            if time is None:
                found = f"the time {cell[:40]!r}" if cell else "no time"
                raise InputError(
                    f"{source}: sample {sample!r} has {found}; write a number with or without a "
                    "unit, such as 0, 30min or 1.5 h"
                )
            parsed[cell] = time[0], time[1] or (default_unit if time[0] else "")
    _refuse_thousands_marks(parsed, source)
    units = {unit for _, unit in parsed.values() if unit}
    bare = [cell for cell, (value, unit) in parsed.items() if value and not unit]
    if units and bare:
        raise InputError(f"{source}: the time {bare[0]!r} has no unit, though others do: add it")
    if "min" in units and units & {"wk", "y"} and any(cell[-1] in "mM" for cell in parsed):
        raise InputError(f"{source}: a time in 'm' may be minutes or months: write min or mo")
    if not units:
        return np.array([parsed[cell][0] for cell in cells]), default_unit
    unit = min(units, key=_SECONDS.__getitem__)
    factors = {other: _SECONDS[other] / _SECONDS[unit] for other in units}
    # Rounded, so that 0.1 h and 6 min are the same time.
    times = [round(parsed[cell][0] * factors.get(parsed[cell][1], 1), 9) for cell in cells]
    return np.array(times), unit


def _refuse_thousands_marks(times: dict[str, tuple[float, str]], source: str) -> None:
    """`1,440` may be a day in minutes, and so may `1.440` beside whole times in the hundreds."""
    hundreds = any(value >= 100 and "." not in cell for cell, (value, _) in times.items())
    for mark, name in [(",", "comma")] + [(".", "point")] * hundreds:
        marked = [cell for cell in times if mark in cell]
        if marked and all(map(_THOUSANDS.search, marked)):
            raise InputError(
                f"{source}: the time {marked[0]!r} may have a decimal {name} or a {name} between "
                "thousands: write it without the separator, or with a fourth decimal"
            )
