"""Write a saved result in the format of another tool.

A network: graphml or sif (Cytoscape), pyscenic, decoupler, beeline, gmt or h5ad.
Clusters: gmt (gene sets), cdt (TreeView) or h5ad.
"""

import argparse

from genetide.errors import InputError
from genetide.runtime.disk import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("result", type=user_path, metavar="RESULT", help="a folder of results or a .h5 file")
    add("--out", type=user_path, metavar="FILE", required=True, help="the file to write")
    add("--format", help="default: the ending of FILE")
    add("--threshold", type=float, metavar="P", help="the least probability of an edge or member")
    add("--symbols", action="store_true", help="name genes by their symbols")
    add("--overwrite", action="store_true", help="replace FILE")


def run(args: argparse.Namespace) -> None:
    from genetide.export.files import WRITERS, format_of
    from genetide.export.folder import load_results

    if args.out.exists() and not args.overwrite:
        raise InputError(f"{args.out} exists: choose another name or use --overwrite")
    results, format = load_results(args.result), format_of(args.out, args.format)
    able = [result for result in results if format in WRITERS[type(result).__name__]]
    if len(able) > 1:
        raise InputError(f"{args.result} holds two results: name network.h5 or clusters.h5 in it")
    (able or results)[0].export(args.out, format, threshold=args.threshold, symbols=args.symbols)
