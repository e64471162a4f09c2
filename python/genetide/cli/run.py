"""Cluster the genes that change, and infer which regulators drive each cluster.

Writes the files of both `cluster` and `network`, with one report.html and one summary.json. The
targets in edges.tsv are the clusters.
"""

import argparse

from genetide.cli.network import add_model_options, model_options
from genetide.cli.options import add_input_options, add_run_options, read_input


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add_model_options(parser)
    add_run_options(parser)


def run(args: argparse.Namespace) -> None:
    from genetide.cli.running import running
    from genetide.export.folder import file_names, write_results
    from genetide.pipeline import clusters_and_drivers

    options = model_options(args)
    with running(args, file_names("Clusters", "Network")) as (stage, keywords):
        results = clusters_and_drivers(read_input(args), **options, **keywords)
        write_results(stage, *results)
    if not args.quiet:
        print(*results, sep="\n\n")
