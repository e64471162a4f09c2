"""What surrounds the work of every analysis command: its folder, checkpoints, workers and bar."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from genetide.cli.terminal import progress_bar
from genetide.errors import InputError, needing_extra

_CONNECT_SECONDS = 10


@contextmanager
def running(
    args: argparse.Namespace, files: Iterable[str]
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Act on `add_run_options`. Give the folder to write `files` in, and the run's keywords.

    The keywords suit `cluster`, `infer_network` and `Job.start`, and may go to several of them.
    The checkpoints are deleted once the results are in place.
    """
    from genetide.runtime.checkpoint import Checkpoints
    from genetide.runtime.disk import output_folder
    from genetide.runtime.job import choose_seed

    checkpoints = Checkpoints(
        Path(args.out, f"checkpoint-{args.command}"),
        overwrite=args.overwrite,
        remedy="choose another folder, or use --overwrite to start afresh",
    )
    with (
        output_folder(args.out, files, overwrite=args.overwrite) as stage,
        _connect(args.scheduler) as client,
        progress_bar(quiet=args.quiet) as progress,
    ):
        keywords = {
            "rng": choose_seed(args.seed, checkpoints),
            "threads": args.threads,
            "progress": progress,
            "client": client,
            "checkpoint": checkpoints,
        }
        try:
            yield stage, keywords
        finally:
            _remove_if_empty(checkpoints.folder)
    checkpoints.clear()
    _remove_if_empty(checkpoints.folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _connect(address: str | None) -> AbstractContextManager[Any]:
    if address is None:
        return nullcontext()
    with needing_extra("dask", "--scheduler"):
        from distributed import Client
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from error
