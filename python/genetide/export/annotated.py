"""Results in AnnData's slots."""

import json
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some, needing_extra
from genetide.io.strict_json import plain
from genetide.results.clusters import Clusters
from genetide.results.network import Network

if TYPE_CHECKING:
    from anndata import AnnData


def to_anndata(result: Network | Clusters) -> "AnnData":
    """Return the analysed values as points x genes, annotated as by `annotate_anndata`."""
    with needing_extra("anndata", "this export"):
        from anndata import AnnData

    values = result.levels if isinstance(result, Network) else result.values
    points, genes = _storable(result.points), _storable(result.genes.reindex(values.index))
    adata = AnnData(values.to_numpy().T.copy(), obs=points, var=genes)
    annotate_anndata(adata, result)
    return adata


def annotate_anndata(adata: "AnnData", result: Network | Clusters) -> None:
    """Add a result to an AnnData in place, matching its genes to `var_names`.

    Clusters add `genetide_cluster` and `genetide_probability` to `var`, and `genetide_membership`
    to `varm`. A network adds `genetide_probability` and `genetide_effect` to `varp`, with
    regulators as rows. The settings go to `uns` as JSON.
    """
    genes, own = adata.var_names, (result.levels if isinstance(result, Network) else result.values)
    if genes.has_duplicates:
        raise InputError(f"the AnnData repeats the genes {name_some(genes[genes.duplicated()])}")
    if not genes.isin(own.index).any():
        raise InputError(
            f"the AnnData's genes ({name_some(genes[:3])}) are not the result's "
            f"({name_some(own.index[:3])})"
        )
    if isinstance(result, Clusters):
        numbers = result.membership.columns.astype(str).to_numpy(object)
        names = pd.Index(numbers, dtype=object)
        codes = result.labels.reindex(genes).to_numpy(int, na_value=0) - 1
        adata.var["genetide_cluster"] = pd.Categorical.from_codes(codes, names)
        adata.var["genetide_probability"] = result.probability.reindex(genes).to_numpy()
        adata.varm["genetide_membership"] = result.membership.reindex(genes).set_axis(names, axis=1)
    else:
        from scipy.sparse import csr_matrix

        ends = np.stack([genes.get_indexer(result.edges[end]) for end in ("regulator", "target")])
        known = (ends >= 0).all(axis=0)
        for name in ("probability", "effect"):
            entries = result.edges[name].to_numpy()[known], tuple(ends[:, known])
            adata.varp[f"genetide_{name}"] = csr_matrix(entries, (len(genes), len(genes)))
    adata.uns[f"genetide_{type(result).__name__.lower()}"] = json.dumps(plain(result.settings))


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """AnnData writes text with gaps only as categories, and older releases only plain objects."""
    table = table.set_axis(table.index.astype(object))
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        codes, distinct = pd.factorize(column.astype(object).map(str, na_action="ignore"))
        table[name] = pd.Categorical.from_codes(codes, distinct.astype(object))
    return table
