"""Compare a network with a gold standard of known edges.

Prints average precision, the area under the ROC curve and its first 5%, and Matthews' correlation.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("network", type=Path, metavar="NETWORK", help="a folder of results, network.h5 or a table")
    add("gold", type=Path, metavar="GOLD", help="regulator, target and optionally 0 for absent")
    add("--threshold", type=float, metavar="P", help="for calls (default: 0.5; horseshoe: 0.95)")
    add("--known-only", action="store_true", help="score only the genes that GOLD names")
    add("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    import json

    from genetide import score

    result = score(args.network, args.gold, threshold=args.threshold, known_only=args.known_only)
    print(json.dumps(result.summary(), indent=2) if args.json else result)
