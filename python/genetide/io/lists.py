"""Lists of genes, such as regulators."""

from genetide.errors import InputError
from genetide.io import names
from genetide.io.names import first_named
from genetide.io.notes import Notes
from genetide.io.text import (
    REMARKS,
    PathLike,
    TextTable,
    filled,
    find_header,
    lacks_row_heading,
)

# Not TF, which is the symbol of transferrin.
_LIST_HEADINGS = (
    names.GENE_ID | names.SYMBOL | {"regulator", "regulators", "target", "targets", "name"}
)


def read_gene_list(path: PathLike) -> list[str]:
    """Read gene identifiers or symbols: one a line, all on one line, or a column of a table.

    Returns:
        The names, once each and in order, without a heading, blank lines or `#` comments.
    """
    notes = Notes()
    table = TextTable(path, notes)
    rows = [row for row in table.all_rows("genes") if not row[0].startswith(REMARKS)]
    header = find_header(rows, _LIST_HEADINGS) if rows else 0
    if rows and rows[0] in (["x"], ["", "x"]):  # a vector from R, with or without row names
        genes = [row[-1] for row in rows[1:]]
    elif rows and (heading := first_named(rows[header], _LIST_HEADINGS)):
        body = rows[header + 1 :]
        at = rows[header].index(heading) + lacks_row_heading(rows[header], body)
        genes = [row[at] for row in body if at < len(row)]
    elif len(rows) == 1:
        genes = rows[0]
    else:
        genes = [next(filter(None, row)) for row in rows]
        if any(filled(row) > 1 for row in rows):
            notes.warn(f"{table.source} has several columns; the genes are from the first.")
    notes.publish()
    if not any(genes):
        raise InputError(f"{table.source} lists no genes")
    return list(dict.fromkeys(filter(None, genes)))
