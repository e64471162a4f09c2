"""Writing a file or a folder whole or not at all, and naming what stood in the way."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from genetide.errors import InputError, name_some

_PROBE_BYTES = 16_384  # too large for a file system to keep in the inode
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. `Path.expanduser` raises for a name such as `~old.tsv`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def output_folder(
    folder: str | os.PathLike[str], names: Iterable[str], *, overwrite: bool = False
) -> Iterator[Path]:
    """Give a scratch folder whose files move to `folder` if the block ends without an error.

    Enter it before the work, so that an unusable folder is found at once.

    Args:
        folder: Where the results belong. It is made if need be, and other files in it are kept.
        names: Every file that the job can write.
        overwrite: Whether to replace earlier files with those names. Those that this run does not
            write are removed, so that two runs never mix.
    """
    folder, names = user_path(folder), list(names)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder for results")
    _refuse_earlier(folder, names, overwrite)
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    prefix = f".genetide-{names[0]}-"
    try:
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            check_writable(folder)
            scratch = tempfile.TemporaryDirectory(prefix=prefix, dir=folder)
        with scratch:
            yield Path(scratch.name)
            written = sorted(path.name for path in Path(scratch.name).iterdir())
            for name in written:
                _flush_to_disk(Path(scratch.name, name))
            _refuse_earlier(folder, written, overwrite)
            for name in written:
                Path(scratch.name, name).replace(folder / name)
            for name in set(names) - set(written) if overwrite else ():
                (folder / name).unlink(missing_ok=True)
        for path in folder.iterdir():
            if path.name.startswith(prefix):  # of a run that was killed
                shutil.rmtree(path, ignore_errors=True)
    except BaseException as error:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            with writing_to(folder):
                raise
        raise


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a scratch file that takes the place of `path` if the block ends without an error."""
    path = user_path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write to {path}: it exists and is not a file")
    with output_folder(path.parent, [path.name], overwrite=True) as stage:
        yield stage / path.name


def _refuse_earlier(folder: Path, names: list[str], overwrite: bool) -> None:
    earlier = [name for name in names if (folder / name).exists()]
    if earlier and not overwrite:
        raise InputError(
            f"{folder} already holds {name_some(earlier)}: choose another folder or use --overwrite"
        )
    if folders := [name for name in earlier if (folder / name).is_dir()]:
        raise InputError(f"cannot replace {name_some(folders)} in {folder}: it is a folder")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Name the folder in any error, as a failed write names no file."""
    try:
        yield
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(f"cannot write to {folder}: {reason}") from error


def _flush_to_disk(path: Path) -> None:
    """Do this before a file replaces another, or a power cut may leave neither."""
    with path.open("r+b") as file:
        os.fsync(file)


def check_writable(folder: Path) -> None:
    """Raise `OSError` unless the folder takes a small file."""
    with tempfile.TemporaryFile(dir=folder) as probe:
        probe.write(bytes(_PROBE_BYTES))
