"""Three ways to measure with pytest-benchmark: a worker process, a command and a plain call.

A worker takes the name of a method and pairs of paths, each a case's folder and a file for its
answer. For each pair it loads the case, prints `ready`, waits for a line, works, prints `done` and
writes the answer. So the clock runs for the work alone, in whatever language.
"""

import ctypes
import gc
import os
import re
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pytest

from speed.methods import BENCH, Method

CORES = len(os.sched_getaffinity(0))
REPEATS = 5  # of a call that takes under a second, which one hiccup of the machine would decide
_NOT_FOUND = 127  # the exit status for a missing program, and a worker's for a missing package


@dataclass
class Meter:
    """Makes one measurement, and keeps with it what the tables need."""

    benchmark: Any
    scratch: Path
    with_peers: bool

    def record(self, **facts: Any) -> None:
        self.benchmark.extra_info.update(facts)

    def worker(self, job: str, method: Method, cases: Sequence[Path], **env: str) -> list[Path]:
        """Time one round on each case, and return the answers."""
        if method.is_peer and not self.with_peers:
            pytest.skip("--no-peers")
        answers = [self.scratch / f"answer{number}" for number in range(len(cases))]
        pairs = [path for pair in zip(cases, answers, strict=True) for path in pair]
        with subprocess.Popen(
            self._watched([*method.command, *pairs]),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
            env=os.environ | env | {"BENCH_CORES": str(CORES), "PYTHONPATH": _python_path()},
        ) as process:

            def expect(word: str) -> None:
                for line in process.stdout:
                    if line.startswith(word):
                        if remark := line.removeprefix(word).strip():
                            self.record(version=remark)
                        return
                if process.wait() == _NOT_FOUND and method.is_peer:
                    pytest.skip(f"{method.name} is not installed: see bench/setup.sh")
                raise RuntimeError(f"{method.name} stopped with status {process.returncode}")

            def work() -> None:
                print(file=process.stdin)
                expect("done")

            def between_rounds() -> None:
                if next(rounds):
                    expect("ready")

            # The first wait comes before pytest-benchmark, which cannot record a skipped run.
            expect("ready")
            rounds = count()
            self.benchmark.pedantic(work, setup=between_rounds, rounds=len(cases))
            process.communicate()
        assert process.returncode == 0
        self.record(job=job, method=method.name, is_peer=method.is_peer, bytes=self._peak())
        self.record(statistic="mean")
        return answers

    def command(self, job: str, name: str, command: Sequence[Any], *, rounds: int) -> None:
        """Time a command from start to exit."""
        options = {"check": True, "stdout": subprocess.DEVNULL}
        self.benchmark.pedantic(subprocess.run, [self._watched(command)], options, rounds=rounds)
        self.record(job=job, method=name, bytes=self._peak(), statistic="median")

    def call(self, job: str, name: str, function: Callable[[], Any], *, rounds: int) -> Any:
        """Time a call in this process. Its memory is what it adds to that in use before."""
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        before = _own_peak()
        result = self.benchmark.pedantic(function, rounds=rounds)
        self.record(job=job, method=name, bytes=_own_peak() - before, statistic="median")
        return result

    def _watched(self, command: Sequence[Any]) -> list[str]:
        # A direct child of this process would report this one's peak as its own.
        return ["time", "--format=%M", f"--output={self.scratch / 'peak'}", *map(str, command)]

    def _peak(self) -> int:
        return 1024 * int((self.scratch / "peak").read_text())


def _own_peak() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _python_path() -> str:
    return os.pathsep.join(filter(None, [str(BENCH), os.environ.get("PYTHONPATH")]))
