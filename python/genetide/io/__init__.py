"""Files in and out."""

from genetide.io.edges import read_edge_table
from genetide.io.expression import read_expression
from genetide.io.lists import read_gene_list
from genetide.io.strict_json import write_summary
from genetide.io.write import write_table

__all__ = [
    "read_edge_table",
    "read_expression",
    "read_gene_list",
    "write_summary",
    "write_table",
]
