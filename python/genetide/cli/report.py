"""Write the report of a saved result again, without sampling."""

import argparse

from genetide.errors import InputError
from genetide.runtime.disk import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "results",
        type=user_path,
        nargs="+",
        metavar="RESULT",
        help="a folder of results or a .h5 file",
    )
    add(
        "--out",
        type=user_path,
        metavar="PATH",
        help="a .html file, or a folder to get the tables too (default: report.html beside RESULT)",
    )
    add("--overwrite", action="store_true", help="replace what is there")
    add("--quiet", action="store_true", help="show warnings and errors only")


def run(args: argparse.Namespace) -> None:
    from genetide.export.folder import file_names, load_results, write_results
    from genetide.report import is_report_of, write_report
    from genetide.runtime.disk import output_folder

    results = [result for path in args.results for result in load_results(path)]
    first = args.results[0]
    page = args.out or (first if first.is_dir() else first.parent) / "report.html"
    if page.suffix.lower() in (".html", ".htm"):
        if page.exists() and not (args.overwrite or is_report_of(page, *results)):
            raise InputError(f"{page} shows something else: name another --out or use --overwrite")
        write_report(page, *results)
    else:
        names = file_names(*(type(result).__name__ for result in results))
        with output_folder(page, names, overwrite=args.overwrite) as stage:
            write_results(stage, *results)
        page /= "report.html"
    if not args.quiet:
        print(*results, f"The report is {page}", sep="\n\n")
