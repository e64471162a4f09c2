"""The folder in which a run keeps its state, so that it can go on after it was stopped."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genetide import __version__
from genetide.errors import InputError
from genetide.runtime.disk import check_writable, replacing, writing_to
from genetide.runtime.trees import read_header, read_tree, write_tree

_ENDING = ".checkpoint"


@dataclass(frozen=True)
class Checkpoints:
    """A folder with one file for each analysis, which every save replaces whole.

    Attributes:
        overwrite: Start afresh, instead of refusing, where a file is of no use to this run.
        remedy: What a refusal tells the user to do.
    """

    folder: Path
    overwrite: bool = False
    remedy: str = "delete it or name another folder"

    def prepare(self) -> None:
        with writing_to(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            check_writable(self.folder)

    def files(self) -> list[Path]:
        return sorted(self.folder.glob(f"*{_ENDING}"))

    def seed(self) -> int | None:
        """That of the run which was stopped, if there is one."""
        for path in self.files():
            with self._refusing(path):
                return int(read_header(path)["seed"])
        return None

    def load(self, name: str, seed: int, fingerprint: str) -> Any:
        """The saved state, or None to start afresh."""
        path = self.folder / f"{name}{_ENDING}"
        if not path.exists():
            return None
        with self._refusing(path):
            saved = read_header(path)
            if saved["version"] != __version__:
                raise InputError(f"was written by genetide {saved['version']}")
            if saved["seed"] != seed:
                raise InputError(f"is from a run with the seed {saved['seed']}")
            if saved["fingerprint"] != fingerprint:
                raise InputError("is from a run with other data or settings")
            return read_tree(path)
        return None

    def save(self, name: str, seed: int, fingerprint: str, state: Any) -> None:
        path = self.folder / f"{name}{_ENDING}"
        header = {"version": __version__, "seed": seed, "fingerprint": fingerprint}
        with writing_to(self.folder), replacing(path) as draft, draft.open("wb") as file:
            write_tree(file, header, state)

    def clear(self) -> None:
        for path in self.files():
            path.unlink(missing_ok=True)

    @contextmanager
    def _refusing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
            if not self.overwrite:
                reason = error if isinstance(error, InputError) else "is damaged"
                raise InputError(f"the checkpoint {path} {reason}: {self.remedy}") from error
