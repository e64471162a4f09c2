"""Which genes a network takes as regulators and as targets."""

from dataclasses import dataclass

import pandas as pd

from genetide.data import Expression
from genetide.errors import InputError, name_some
from genetide.prepare import changing_genes, match_genes, unusable_genes
from genetide.prepare.change import choose_changing
from genetide.prepare.genes import Genes, listed_genes

MOST_REGULATORS = 30_000
# Fewer changing genes than this are too few to tell a regulator from a hidden factor.
_LEAST_CHOSEN = 50


@dataclass(frozen=True)
class Choice:
    """The genes to use, in the order of the table, and what became of the others."""

    regulators: pd.Index
    targets: pd.Index
    set_aside: pd.Series
    not_found: dict[str, list[str]]
    note: str | None


def choose_genes(
    data: Expression, regulators: Genes | None, targets: Genes | None, top: int
) -> Choice:
    """Match the lists given. Without one of regulators, the changing genes serve."""
    set_aside = unusable_genes(data)
    usable = data.values.index.drop(set_aside.index) if len(set_aside) else data.values.index
    lists, not_found = {}, {}
    for what, names in (("regulators", regulators), ("targets", targets)):
        if names is None:
            continue
        found, not_found[what] = match_genes(data, listed_genes(names, data), what=what)
        lists[what] = found[found.isin(usable)]
        if lists[what].empty:
            raise InputError(
                f"all {what} ({name_some(found, 3)}) are zero, constant or missing in {data.source}"
            )

    note = None
    if regulators is None and len(usable) > top:
        lists["regulators"], note = _changing(data, usable, top)
        lists.setdefault("targets", lists["regulators"])
    chosen = Choice(
        lists.get("regulators", usable), lists.get("targets", usable), set_aside, not_found, note
    )
    if len(chosen.regulators.union(chosen.targets, sort=False)) < 2:
        raise InputError(f"{data.source}: a network needs at least two genes that vary")
    if len(chosen.regulators) > MOST_REGULATORS:
        raise InputError(
            f"{len(chosen.regulators):,} regulators are more than the limit of {MOST_REGULATORS:,}"
        )
    return chosen


def _changing(data: Expression, usable: pd.Index, top: int) -> tuple[pd.Index, str]:
    ranking = changing_genes(data)
    genes, note = choose_changing(ranking[ranking.index.isin(usable)], _LEAST_CHOSEN, top)
    return usable[usable.isin(genes)], f"No regulators were named. {note}"
