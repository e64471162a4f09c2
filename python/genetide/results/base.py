"""What every result can do. The libraries behind these methods load only when they are called."""

import os
from typing import Any, cast

import pandas as pd

from genetide.runtime.disk import output_folder


def annotated(table: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """Add the genes' annotations. One named like a column of the table gets the ending `_input`."""
    return table.join(genes.rename(columns={name: f"{name}_input" for name in table}))


def summary_of(result: Any, analysis: str, outcome: dict[str, Any]) -> dict[str, Any]:
    """The layout of `summary.json`, around the figures that are one analysis's own."""
    return {
        "analysis": analysis,
        "version": result.settings["version"],
        "seed": result.settings["seed"],
        "converged": result.converged,
        **outcome,
        "settings": result.settings,
        "diagnostics": result.diagnostics,
        "notes": list(result.notes),
        "advice": list(result.advice),
        "set_aside": result.set_aside.to_dict(),
    }


class Result:
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write everything, draws included, to one HDF5 file that `genetide.load` and R can open.

        A file already at `path` is replaced, but only once the new one is complete.
        """
        from genetide.storage import save

        save(self, path)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the pictures and tables as one HTML page that works offline."""
        from genetide.report import write_report

        write_report(path, cast(Any, self))

    def export(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        threshold: float | None = None,
        symbols: bool = False,
    ) -> None:
        """Write a file for another tool. `genetide.export` gives such results as objects.

        Args:
            path: Where to write it.
            format: For a network `"graphml"`, `"sif"`, `"pyscenic"`, `"decoupler"`, `"beeline"`,
                `"gmt"` or `"h5ad"`; for clusters `"gmt"`, `"cdt"` or `"h5ad"`. By default, the
                ending of `path`.
            threshold: The least probability of an edge or of a cluster's gene. By default,
                rankings and clusters are whole, and other networks have the called edges.
            symbols: Name genes by their symbols where they have one.
        """
        from genetide.export.files import export

        export(cast(Any, self), path, format, threshold, symbols)

    def write(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the folder that the command would: tables, summary, report and saved result."""
        from genetide.export.folder import file_names, write_results

        with output_folder(folder, file_names(type(self).__name__), overwrite=overwrite) as stage:
            write_results(stage, cast(Any, self))

    def _repr_html_(self) -> str:
        from genetide.report.headlines import notebook_html

        return notebook_html(cast(Any, self))
