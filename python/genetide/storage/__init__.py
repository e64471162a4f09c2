"""Saving results as HDF5, and loading them again. docs/exports.md describes the layout."""

import io
import os
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

import h5py

from genetide import __version__
from genetide.errors import InputError
from genetide.results.clusters import Clusters
from genetide.results.network import Network
from genetide.runtime.disk import replacing, user_path
from genetide.storage.nodes import read_node, write_node

FORMAT_VERSION = 1
_KINDS: dict[str, Any] = {"Network": Network, "Clusters": Clusters}


def save(result: Any, path: str | os.PathLike[str]) -> None:
    """Write each field of a result's dataclass under its own name."""
    # HDF5 1.10 is the oldest format that checksums its own structure. The file is built in memory,
    # since HDF5 does not recover from a full disk.
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v110", "v110")) as file:
        file.attrs["format"] = "genetide"
        file.attrs["format_version"] = FORMAT_VERSION
        file.attrs["kind"] = type(result).__name__
        file.attrs["written_by"] = __version__
        for field in fields(result):
            write_node(file, field.name, getattr(result, field.name))
    with replacing(path) as scratch:
        scratch.write_bytes(image.getbuffer())


def load(path: str | os.PathLike[str]) -> Any:
    """Open a `Network` or `Clusters` that `save` or a command wrote. No code in the file is run.

    Raises:
        InputError: If the file is no result, is damaged, or is in a newer format.
    """
    path = user_path(path)
    if not path.is_file():
        raise InputError(f"{path} is a folder" if path.is_dir() else f"{path} does not exist")
    if not h5py.is_hdf5(path):
        raise InputError(f"{path} is not a saved result, such as network.h5 or clusters.h5")
    try:
        with h5py.File(path, "r", locking=False) as file:
            kind = _kind_of(file, path)
            # A field with a default may be younger than the file.
            names = [f.name for f in fields(kind) if f.name in file or _is_required(f)]
            return kind(**{name: read_node(file[name]) for name in names})
    except (InputError, PermissionError):
        raise
    except (OSError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is cut short or damaged; copy or save it again") from error


def _kind_of(file: h5py.File, path: Path) -> Any:
    if "format" not in file.attrs or str(file.attrs["format"]) != "genetide":
        raise InputError(f"{path} is an HDF5 file, but not a result of genetide")
    version, kind = int(file.attrs["format_version"]), file.attrs["kind"]
    if version > FORMAT_VERSION or kind not in _KINDS:
        raise InputError(
            f"{path} was saved by a newer genetide ({file.attrs['written_by']}, format {version}); "
            f"this is {__version__}, which reads format {FORMAT_VERSION}: upgrade it"
        )
    return _KINDS[kind]


def _is_required(field: Any) -> bool:
    return field.default is MISSING and field.default_factory is MISSING
