"""How much of this machine the process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path

import psutil

from genetide._native import core
from genetide.errors import InputError

PREPARING_BYTES = 60
"""What preparing a table takes for each of its values."""
_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def default_threads() -> int:
    """The least of the CPU affinity, the container's quota and `OMP_NUM_THREADS`."""
    # Under OMP_PROC_BIND this thread is pinned to one core, and only OpenMP knows of the others.
    limits: list[int] = [core.common.processors()]
    for group in _control_groups("cpu"):
        quota = _numbers(group / "cpu.max") or [
            *_numbers(group / "cpu.cfs_quota_us"),
            *_numbers(group / "cpu.cfs_period_us"),
        ]
        if len(quota) == 2:
            limits.append(ceil(quota[0] / quota[1]))
    with suppress(ValueError):  # the variable may list one number for each level of nesting
        limits.append(int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]))
    return min(limit for limit in limits if limit > 0)


def free_memory() -> int:
    """The bytes left under the machine's memory, the container's or job's limit, and `ulimit`."""
    process = psutil.Process()
    used = process.memory_info()
    limits = [psutil.virtual_memory().available]
    for group in _control_groups("memory"):
        for name in ("memory.max", "memory.limit_in_bytes"):
            limits += [limit - used.rss for limit in _numbers(group / name)]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        limits.append(limit - used.vms)
    return max(min(limits), 0)


def require_memory(needed: float, what: str, remedy: str) -> None:
    """Refuse `what` if it is expected to need more bytes than are free.

    Estimates are meant to be within a factor of three; tests/runtime/test_memory.py measures that.
    """
    free = free_memory()
    if needed > free:
        raise InputError(
            f"{what} would need about {needed / 1e9:,.2f} GB of memory, "
            f"but {free / 1e9:,.2f} GB is free: {remedy}"
        )


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders whose limits bind this process: its own cgroup's and those above it."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # version 2, or 1
                own = Path(group.lstrip("/"))
                root = _CGROUPS / controller if controllers else _CGROUPS
                yield from (root / part for part in (own, *own.parents))


def _numbers(path: Path) -> list[int]:
    """Empty if the file is absent or sets no limit, which it spells `max` or -1."""
    try:
        return [number for number in map(int, path.read_text().split()) if number > 0]
    except (OSError, ValueError):
        return []
