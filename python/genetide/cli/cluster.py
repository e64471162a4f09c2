"""Find the genes that move together.

Writes report.html, clusters.tsv, profiles.tsv, summary.json, clusters.h5 and, if the table has
gaps, imputed.tsv and imputed_intervals.tsv.
"""

import argparse
from pathlib import Path

from genetide.cli.options import add_input_options, add_run_options, given, read_input

_OPTIONS = ["genes", "model", "shape", "chains", "sweeps", "max_sweeps"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add = parser.add_argument_group("model").add_argument
    add("--genes", type=Path, metavar="FILE", help="genes to cluster (default: all)")
    add(
        "--model",
        choices=["robust", "spherical"],
        help="robust (default), or the spherical model of Vogl et al. 2005",
    )
    add(
        "--shape",
        action=argparse.BooleanOptionalAction,
        help="cluster by shape, whatever a gene's level (default: for counts, TPM, centred rows)",
    )
    add("--chains", type=int, metavar="N", help="independent runs to compare (default: 4)")
    add("--sweeps", type=int, metavar="N", help="run exactly this long (default: until converged)")
    add(
        "--max-sweeps",
        type=int,
        metavar="N",
        help="give up on convergence here (default: 20000, or sooner if hopeless)",
    )
    add_run_options(parser)


def run(args: argparse.Namespace) -> None:
    from genetide import cluster
    from genetide.cli.running import running
    from genetide.export.folder import file_names, write_results

    with running(args, file_names("Clusters")) as (stage, keywords):
        result = cluster(read_input(args), **given(args, _OPTIONS), **keywords)
        write_results(stage, result)
    if not args.quiet:
        print(result)
