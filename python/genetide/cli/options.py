"""The options that commands share."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genetide.runtime.disk import user_path

if TYPE_CHECKING:
    from genetide.data import Expression


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """MATRIX and the options for reading it. `read_input` acts on them."""
    group = parser.add_argument_group("input")
    add = group.add_argument
    add("matrix", type=Path, metavar="MATRIX", help="genes x samples: a table, .h5ad or a folder")
    add("--samples", type=Path, metavar="SHEET", help="sample sheet (default: read column names)")
    add("--time", metavar="COLUMN", help="the sheet's column of times")
    add("--condition", metavar="COLUMN", help="the sheet's column of conditions")
    add("--scale", choices=("counts", "log", "linear"), help="what MATRIX holds (default: judged)")
    add("--annotations", type=Path, metavar="FILE", help="table of gene identifiers and symbols")
    add("--duplicates", choices=("sum", "mean"), help="merge genes of the same name")
    add("--layer", metavar="NAME", help="layer of an .h5ad file (default: counts, or else X)")
    add("--strand", choices=("unstranded", "forward", "reverse"), help="column of STAR's counts")


def add_run_options(parser: argparse.ArgumentParser, *, out: str | None = None) -> None:
    """Those that `running` acts on. `--out` is required unless it is given a default here."""
    add = parser.add_argument_group("run").add_argument
    where = "folder for results"
    add("--out", type=user_path, metavar="DIR", required=not out, default=out, help=where)
    add("--overwrite", action="store_true", help="replace earlier results in that folder")
    add(
        "--seed", type=int, metavar="N", help="one seed gives one result (default: drawn, recorded)"
    )
    add("--threads", type=int, metavar="N", help="default: all that this process may use")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster to spread the work over")
    add("--quiet", action="store_true", help="show warnings and errors only")


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The options that were typed, so that the others keep the function's own defaults."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def read_input(args: argparse.Namespace, *, counts: bool | None = None) -> "Expression":
    """Read what `add_input_options` named."""
    from genetide.io import read_expression

    return read_expression(
        args.matrix,
        args.samples,
        time=args.time,
        condition=args.condition,
        counts=counts,
        scale=args.scale,
        annotations=args.annotations,
        duplicates=args.duplicates,
        layer=args.layer,
        strand=args.strand,
    )
