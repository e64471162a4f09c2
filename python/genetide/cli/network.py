"""Infer which gene drives which.

Writes report.html, edges.tsv, targets.tsv, alternatives.tsv, summary.json, network.h5 and, with
--inputs, inputs.tsv.
"""

import argparse
from pathlib import Path
from typing import Any

from genetide.cli.options import add_input_options, add_run_options, given, read_input
from genetide.errors import InputError

_OPTIONS = ["targets", "prior", "family", "edge_prior", "normalisation", "top", "factors"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add = add_model_options(parser).add_argument
    add("--targets", type=Path, metavar="FILE", help="genes that may be driven (default: all)")
    add(
        "--prior",
        choices=["spike_slab", "horseshoe"],
        help="spike_slab (default), or the horseshoe of Thorne 2018",
    )
    add("--family", choices=["nb", "gaussian"], help="counts or log values (default: as the data)")
    add("--edge-prior", type=Path, metavar="FILE", help="regulator, target and optional weight")
    add("--normalisation", choices=["steady", "ratios", "totals"], help="default: steady")
    add("--top", type=int, metavar="N", help="genes to use without --regulators (default: 300)")
    add("--factors", type=int, metavar="N", help="the most hidden factors (default: 8 to 14)")
    add_run_options(parser)


def add_model_options(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Those that `genetide run` shares. `model_options` reads them."""
    group = parser.add_argument_group("model")
    add = group.add_argument
    add("--regulators", type=Path, metavar="FILE", help="genes that may drive others")
    add("--inputs", action="append", metavar="COLUMN", help="the sheet's column of treatments")
    add("--knockout", action="append", metavar="CONDITION=GENE", help="a gene that it lacks")
    add("--chains", type=int, metavar="N", help="independent runs (default: 4; 2 for a genome)")
    add("--max-sweeps", type=int, metavar="N", help="give up on convergence here")
    return group


def model_options(args: argparse.Namespace, *more: str) -> dict[str, Any]:
    knockouts: dict[str, list[str]] = {}
    for pair in args.knockout or []:
        condition, _, gene = pair.rpartition("=")
        if not (condition and gene):
            raise InputError(f"--knockout takes CONDITION=GENE, not {pair!r}")
        knockouts.setdefault(condition, []).append(gene)
    names = ["regulators", "inputs", "chains", "max_sweeps", *more]
    return given(args, names) | {"knockouts": knockouts}


def run(args: argparse.Namespace) -> None:
    from genetide import infer_network
    from genetide.cli.running import running
    from genetide.export.folder import file_names, write_results

    options = model_options(args, *_OPTIONS)
    with running(args, file_names("Network")) as (stage, keywords):
        data = read_input(args, counts=True if args.family == "nb" else None)
        result = infer_network(data, **options, **keywords)
        write_results(stage, result)
    if not args.quiet:
        print(result)
