"""What the columns of a sample sheet mean: time, condition, series and replicate."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some
from genetide.io.names import first_named, key
from genetide.io.notes import Notes
from genetide.io.numbers import MISSING, parse_numbers
from genetide.io.sample_names import design_from_names
from genetide.io.times import UNITS, parse_time, parse_times, unit_in_heading

_TIME = re.compile(rf"(time|times|timepoints?|tp)(in)?({'|'.join(UNITS)})?")
_TIME_UNITS = {name for name in UNITS if len(name) > 2} | {"zt", "t", "h", "hr"}
# As in `hours_post_infection`, but not `doubling time`.
_TIME_WORD = re.compile(
    r"(?i)^(minutes|hours|days|time|timepoint|sampling.time|collection.time)(?![a-z])"
)
_FACTORS = {"strain", "genotype", "group", "treatment", "cellline", "celltype", "tissue", "medium"}


def design_from_sheet(
    table: pd.DataFrame, source: str, time: str | None, condition: str | None, notes: Notes
) -> tuple[pd.DataFrame, str]:
    """The `samples` of an `Expression` and its unit of time, from a row of text for each sample."""
    samples = table.index.tolist()
    cells = {name: table[name].tolist() for name in table.columns}
    design: dict[str, Any] = {}
    unit = ""
    time = _column(cells, time, source) if time else _time_column(cells, source)
    if time:
        design["time"], unit = parse_times(cells[time], samples, source, unit_in_heading(time))
        if key(time) != "time":
            notes.add(f"Times are from the column {time!r} of {source}.")
    elif (named := design_from_names(samples)) and "time" in named[0]:
        design["time"], unit = named[0]["time"].to_numpy(), named[1]
    used = [time] if time and key(time) == "time" else []
    for role, keys in (("series", {"series"}), ("replicate", {"replicate", "replicates", "rep"})):
        if (name := first_named(cells, keys)) and any(cells[name]):
            design[role] = cells[name]
            used.append(name)
    if "series" in design:
        design["series"] = _labels(design["series"], samples, "series", source, notes)

    if condition:
        wanted = [condition] if first_named(cells, {key(condition)}) else condition.split(",")
        factors = [_column(cells, name, source) for name in wanted]
    elif (name := first_named(cells, {"condition", "conditions"})) and any(cells[name]):
        factors = [name]
    else:
        factors = [
            name for name in cells if key(name) in _FACTORS and _divides(cells[name], design)
        ]
        if factors:
            notes.add(f"Conditions are from {name_some(factors)} in {source} (see --condition).")
    used += [name for name in factors if key(name) == "condition"]
    levels = [_labels(cells[name], samples, name, source, notes) for name in factors]
    conditions = ["_".join(parts) for parts in zip(*levels, strict=True)]
    if not time and not factors:
        spelled, unit = design_without_sheet(samples, notes)
        design = {name: spelled[name].tolist() for name in spelled.columns} | design
    else:
        if not time:
            outcome = "they are from the sample names" if "time" in design else "none are used"
            notes.add(f"Found no column of times in {source}, so {outcome} (see --time).")
        _warn_of_lone_samples(conditions, design.get("time"), samples, source, notes)
        design = {"condition": conditions or ["all"] * len(samples)} | design
    others = {
        name: _typed(cells[name]) for name in cells if name not in used and name not in design
    }
    return pd.DataFrame(design | others, index=samples), unit


def _warn_of_lone_samples(
    conditions: list[str], times: np.ndarray | None, samples: list[str], source: str, notes: Notes
) -> None:
    """One late sample with a condition to itself, beside whole courses, is most likely a slip."""
    sizes = Counter(conditions)
    if times is None or not conditions or max(sizes.values()) < 4:
        return
    late = times > times.min()
    if lone := [
        s for s, c, at in zip(samples, conditions, late, strict=True) if at and sizes[c] == 1
    ]:
        notes.warn(f"No other sample has the condition of {name_some(lone)}: check {source}.")


def design_without_sheet(samples: list[str], notes: Notes) -> tuple[pd.DataFrame, str]:
    found = design_from_names(samples)
    if found is None:
        notes.add(
            "The sample names give no clear times or replicates, so each sample stands alone. "
            "A sample sheet with the columns sample and time can give them."
        )
        return pd.DataFrame({"condition": samples}, index=samples), ""
    design, unit = found
    last = design.iloc[-1].to_dict()
    if "time" in last:
        last["time"] = f"{last['time']:g} {unit}".strip()
    reading = ", ".join(f"{role} {value}" for role, value in last.items() if value != "all")
    notes.add(f"The design is from the sample names: {samples[-1]!r} is {reading}.")
    return design, unit


def _column(cells: dict[str, list[str]], name: str, source: str) -> str:
    found = name if name in cells else first_named(cells, {key(name)})
    if found is None:
        raise InputError(f"{source} has no column {name!r}, only {name_some(cells, 10)}")
    return found


def _time_column(cells: dict[str, list[str]], source: str) -> str | None:
    filled = [name for name in cells if any(cells[name])]
    found = [name for name in filled if key(name) == "time"] or [
        name for name in filled if _TIME.fullmatch(key(name)) or key(name) in _TIME_UNITS
    ]
    if not found:
        timely = [name for name in filled if _TIME_WORD.search(name)]
        found = [name for name in timely if all(map(parse_time, cells[name]))]
    if len(found) > 1:
        raise InputError(f"{source} may have its times in {name_some(found)}: choose with --time")
    return found[0] if found else None


def _divides(labels: list[str], design: dict[str, Any]) -> bool:
    """Whether a column tells time courses apart, rather than times or single samples."""
    labels = list(map(_folded, labels))
    levels = len(set(labels))
    if "time" not in design:
        return 1 < levels < len(labels)
    times, series = design["time"], design.get("series")
    if (
        series
        and _pairs(series, times) == len(labels)
        and _pairs(series, labels) > len(set(series))
    ):
        return False  # it changes along a series, so it is an input
    return _pairs(labels, times) > max(levels, len(set(times)))


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _pairs(first: Iterable[object], second: Iterable[object]) -> int:
    return len(set(zip(first, second, strict=True)))


def _labels(
    cells: list[str], samples: list[str], column: str, source: str, notes: Notes
) -> list[str]:
    """Labels without slips of the keyboard, each of which would make a group of its own."""
    if "" in cells and key(column) != "treatment":
        empty = [sample for sample, cell in zip(samples, cells, strict=True) if not cell]
        raise InputError(f"{source}: {column!r} is empty for sample {name_some(empty)}")
    alike = defaultdict(list)
    for label, count in Counter(cells).most_common():
        alike[_folded(label)].append((label, count))
    meant = {}
    for (usual, most), *others in alike.values():
        meant[usual] = usual or "untreated"
        for label, count in others:
            if 2 * count >= most and count > 1:
                raise InputError(
                    f"{source}: {column!r} has both {usual!r} and {label!r}: spell them alike if "
                    "they are the same, or more differently if not"
                )
            notes.warn(f"Took {label!r} for {usual!r} in the column {column!r} of {source}.")
            meant[label] = usual
    return [meant[cell] for cell in cells]


def _typed(cells: list[str]) -> np.ndarray:
    """Numbers if all cells are, such as doses, and NaN for gaps."""
    numbers = parse_numbers(cells)
    # A typed sheet may have both decimal marks.
    numbers = np.where(
        np.isnan(numbers), parse_numbers(c.replace(",", ".") for c in cells), numbers
    )
    if all(cell in MISSING for cell, gap in zip(cells, np.isnan(numbers), strict=True) if gap):
        return numbers
    return np.array([np.nan if cell in ("", "NA") else cell for cell in cells], dtype=object)
