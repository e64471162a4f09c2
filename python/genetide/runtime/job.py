"""One call of an analysis: its seed, its threads, and the running of its tasks."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from genetide.errors import InputError
from genetide.runtime.checkpoint import Checkpoints
from genetide.runtime.disk import user_path
from genetide.runtime.machine import default_threads
from genetide.runtime.trees import fingerprint

if TYPE_CHECKING:
    from genetide.runtime.workers import Workers

Seed = int | np.integer | np.random.Generator | np.random.SeedSequence | None
Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, its steps done and its steps in all."""
Checkpoint = str | os.PathLike[str] | Checkpoints | None
Advance = Callable[[int], None] | None

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
State = TypeVar("State")

_log = logging.getLogger("genetide")
# Checkpoints are at least this many seconds apart, and take at most this share of the time.
_SAVE_INTERVAL, _SAVE_SHARE = 1.0, 0.02
_SAVED_PARTS = 16


@dataclass
class Job:
    """What the analyses share, so that none deals with threads, workers or checkpoints itself."""

    seed: int
    threads: int
    progress: Progress | None = None
    workers: "Workers | None" = None
    checkpoints: Checkpoints | None = None

    @classmethod
    def start(
        cls,
        *,
        rng: Seed = None,
        threads: int | None = None,
        progress: Progress | None = None,
        client: Any = None,
        checkpoint: Checkpoint = None,
    ) -> "Job":
        """Check the options that every analysis takes, and fill in their defaults."""
        if threads is not None and not (isinstance(threads, int | np.integer) and threads >= 1):
            raise InputError(f"threads must be 1 or more, not {threads}")
        if checkpoint is not None and not isinstance(checkpoint, Checkpoints):
            checkpoint = Checkpoints(user_path(checkpoint))
        seed = choose_seed(rng, checkpoint)
        # OpenMP ends the process if the system will not give it the threads that it asks for.
        threads = threads and min(int(threads), max(os.cpu_count() or 1, 16))
        workers = None
        if client is not None:
            from genetide.runtime.workers import Workers

            workers = Workers(client, threads)
        if checkpoint:
            checkpoint.prepare()
        return cls(seed, threads or default_threads(), progress, workers, checkpoint)

    def map(
        self,
        function: Callable[[Any, Sequence[Task], int, Advance], list[Outcome]],
        problem: Any,
        tasks: Sequence[Task],
        *,
        stage: str,
        steps: int,
        done: int = 0,
    ) -> list[Outcome]:
        """Return one outcome for each task, from `function(problem, tasks, threads, advance)`.

        The tasks may be shared out between calls in any way, so an outcome must depend on
        `problem` and its own task alone. All four must pickle. Workers are sent `problem` once,
        for as long as it is the same object. Of the stage's `steps`, `done` are behind us already.
        """

        def advance(finished: int) -> None:
            nonlocal done
            done += finished
            if self.progress:
                self.progress(stage, done, steps)

        if self.workers and tasks:
            return self.workers.map(function, problem, tasks, advance)
        return function(problem, tasks, self.threads, advance)

    def map_saved(
        self,
        function: Callable[[Any, Sequence[Task], int, Advance], list[Outcome]],
        problem: Any,
        tasks: Sequence[Task],
        *,
        name: str,
        stage: str,
        steps: int,
    ) -> list[Outcome]:
        """`map` with checkpoints, for an analysis that is one long list of like tasks."""
        part = len(tasks)
        if self.checkpoints:
            part = max(
                part // _SAVED_PARTS, self.workers.threads() if self.workers else self.threads
            )

        def step(outcomes: list[Outcome]) -> list[Outcome]:
            first = len(outcomes)
            some, done = tasks[first : first + part], first * -(-steps // len(tasks))
            return outcomes + self.map(function, problem, some, stage=stage, steps=steps, done=done)

        return self.iterate(
            [], step, lambda found: len(found) == len(tasks), name=name, basis=(problem, tasks)
        )

    def iterate(
        self,
        state: State,
        step: Callable[[State], State],
        finished: Callable[[State], bool],
        *,
        name: str,
        basis: Any,
    ) -> State:
        """Apply `step` until the state is finished, going on from a checkpoint if there is one.

        Args:
            state: A tree of dicts, lists, arrays and numbers that holds all that a run needs to go
                on from there.
            step: Returns the next state, and leaves the one that it is given as it was.
            finished: Whether a state is the last.
            name: Of the checkpoint's file.
            basis: All but the seed that the steps depend on, as such a tree or dataclasses. A
                checkpoint with another basis is refused.
        """
        if not self.checkpoints:
            while not finished(state):
                state = step(state)
            return state

        key = name, self.seed, fingerprint(basis)
        if (resumed := self.checkpoints.load(*key)) is not None:
            _log.info(f"Resumed from the checkpoint in {self.checkpoints.folder}.")
            state = resumed
        saved, due = state, monotonic()
        try:
            while not finished(state):
                state = step(state)
                if (start := monotonic()) >= due or finished(state):
                    self.checkpoints.save(*key, state)
                    saved, end = state, monotonic()
                    due = end + max(_SAVE_INTERVAL, (end - start) / _SAVE_SHARE)
        except BaseException:
            if state is not saved:
                with suppress(InputError):
                    self.checkpoints.save(*key, state)
            raise
        return state


def choose_seed(rng: Seed, checkpoints: Checkpoints | None = None) -> int:
    """The number to record: passing it as `rng` gives the same result again."""
    if rng is None and checkpoints:
        rng = checkpoints.seed()
    if isinstance(rng, int | np.integer):
        if not 0 <= rng < 2**64:
            raise InputError(f"the seed must be between 0 and 2^64 - 1, not {rng}")
        return int(rng)
    # JSON readers keep integers exactly up to 2^53.
    return int(np.random.default_rng(rng).integers(2**53))
