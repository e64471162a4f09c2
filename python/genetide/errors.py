"""The error that bad input raises, and the checks and wording that its messages share."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral


class InputError(ValueError):
    """A file, table or option cannot be used. The message is one line and names the cause."""


def name_some(names: Iterable[object], most: int = 5) -> str:
    """List the first few names and count the rest: `'a', 'b' and 7 more`."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def require_whole(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value}")


def require_between(low: float, high: float = math.inf, **options: float) -> None:
    """Refuse any option outside the closed range."""
    for name, value in options.items():
        if not (low <= value <= high and math.isfinite(value)):
            allowed = f"between {low} and {high}" if high < math.inf else f"{low} or more"
            raise InputError(f"{name} must be {allowed}, not {value}")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {name_some(choices)}, not {value!r}")


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    """Goes around the import of an optional library."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{what} needs {error.name}: install genetide's extra [{extra}]"
        ) from error
