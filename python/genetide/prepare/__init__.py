"""What the analyses need to know about a table first: depths, noise, and which genes to use."""

from genetide.depth import size_factors
from genetide.prepare.change import changing_genes
from genetide.prepare.dispersion import dispersions
from genetide.prepare.genes import match_genes, unusable_genes
from genetide.prepare.groups import replicate_groups
from genetide.prepare.overview import describe

__all__ = [
    "changing_genes",
    "describe",
    "dispersions",
    "match_genes",
    "replicate_groups",
    "size_factors",
    "unusable_genes",
]
