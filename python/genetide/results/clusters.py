"""What `cluster` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genetide._native import core
from genetide.errors import InputError, name_some, require_between
from genetide.prepare.genes import gene_rows
from genetide.results.base import Result, annotated, summary_of

# Up to this many pairs the percentile of similarity is exact; above it, that many are sampled.
_PAIRS = 200_000
_MOST_CELLS = 20_000**2


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Result):
    """Clusters of genes, and how sure they are.

    A *point* is a condition and time: one set of replicates. Profiles are in the units of the
    input, or for counts in log2 of normalised counts. If `settings["shape"]` is true, each gene's
    own level is taken out.

    Attributes:
        labels: Each input gene's cluster, numbered from 1 by size; missing if it was set aside.
        probability: The probability that each input gene belongs to that cluster.
        membership: Clustered genes x clusters: the probability of each.
        profiles: One row for each cluster and point: `cluster`, `point`, `condition`, `time` if
            known, the `mean` with its 95% credible band `lower` to `upper`, and `spread`, the
            standard deviation of the cluster's genes.
        values: Clustered genes x points: what was clustered, NaN where missing.
        points: One row for each column of `values`: `condition`, `time` if known, `replicates`.
        number_of_clusters: The posterior probability of each number of occupied clusters. It
            counts small and passing ones that `labels` leaves out.
        draws: Draws x clustered genes, in the order of `values`, chain after chain. Genes with the
            same number in a row were together in that draw; numbers mean nothing across rows.
        traces: One row for each recorded sweep: `chain`, `sweep`, `warmup`, `log_likelihood`,
            `clusters` (occupied), `components` (empty ones too), and in the robust model
            `tail_dof` and `amplitude`.
        imputed: The input table with its gaps filled, in its own units, or None if it had none.
            A gene without any value stays empty.
        imputed_intervals: One row for each filled gap: `gene`, `sample`, `value`, and the 95%
            interval `lower` to `upper`.
        genes: The annotations of every input gene.
        set_aside: The reason for each gene that was not clustered.
        settings: The options, `seed`, `version` and `input_digest`.
        diagnostics: The figures that `converged` rests on.
        converged: Whether the chains agree and ran long enough.
        notes: How the input was understood and how the run ended, one sentence each.
        time_unit: The unit of `time`, or "".
    """

    labels: pd.Series
    probability: pd.Series
    membership: pd.DataFrame
    profiles: pd.DataFrame
    values: pd.DataFrame
    points: pd.DataFrame
    number_of_clusters: pd.Series
    draws: np.ndarray
    traces: pd.DataFrame
    imputed: pd.DataFrame | None
    imputed_intervals: pd.DataFrame
    genes: pd.DataFrame
    set_aside: pd.Series
    settings: dict[str, Any]
    diagnostics: dict[str, Any]
    converged: bool
    notes: tuple[str, ...]
    time_unit: str = ""

    @property
    def sizes(self) -> pd.Series:
        """The number of genes in each cluster."""
        return self.labels.value_counts().sort_index().rename("genes").astype(int)

    @property
    def advice(self) -> tuple[str, ...]:
        """Where the chains have not converged, what can still be read from them."""
        if self.converged:
            return ()
        return (
            "The results pool the chains, so a high similarity or probability is one that they "
            "share; do not trust the number of clusters.",
            "A longer run may converge, but a whole genome seldom does: its weakly varying genes "
            "can be divided in many ways.",
        )

    def table(self) -> pd.DataFrame:
        """Return `cluster`, `probability` and the annotations of every input gene."""
        own = pd.DataFrame({"cluster": self.labels, "probability": self.probability})
        return annotated(own, self.genes).rename_axis("gene")

    def summary(self) -> dict[str, Any]:
        """Return what `summary.json` holds: the outcome, settings and diagnostics."""
        outcome = {
            "genes": len(self.labels),
            "clusters": len(self.sizes),
            "sizes": dict(enumerate(self.sizes.tolist(), 1)),
            "number_of_clusters": self.number_of_clusters.to_dict(),
        }
        return summary_of(self, "cluster", outcome)

    def similarity(
        self, genes: str | Iterable[str] | None = None, others: str | Iterable[str] | None = None
    ) -> pd.DataFrame:
        """Return the share of draws in which each pair of genes is in one cluster.

        Args:
            genes: Identifiers or symbols for the rows. By default, all clustered genes.
            others: Those for the columns. By default, all clustered genes.

        Raises:
            InputError: If a gene is unknown or was set aside, or the table would have more than
                20,000 x 20,000 cells.
        """
        rows, columns = self._positions(genes), self._positions(others)
        if len(rows) * len(columns) > _MOST_CELLS:
            raise InputError(
                f"a similarity table of {len(rows):,} x {len(columns):,} genes is too large; "
                "name the genes that you need"
            )
        shares = core.cluster.similarity(self.draws[:, rows], self.draws[:, columns])
        return pd.DataFrame(shares, self.values.index[rows], self.values.index[columns], copy=False)

    def similarity_percentile(self, percentile: float = 95) -> float:
        """Return a percentile of the similarity over all pairs of genes, or 200,000 random ones."""
        require_between(0, 100, percentile=percentile)
        count = len(self.values)
        if count < 2:
            return 0.0
        if count * (count - 1) // 2 <= _PAIRS:
            first, second = np.triu_indices(count, 1)
        else:
            rng = np.random.default_rng(0)
            first = rng.integers(count, size=_PAIRS)
            second = (first + rng.integers(1, count, size=_PAIRS)) % count
        by_gene = np.ascontiguousarray(self.draws.T)
        parts = np.array_split(np.arange(len(first)), len(first) // 2000 + 1)
        together = [(by_gene[first[p]] == by_gene[second[p]]).sum(1, dtype=np.int32) for p in parts]
        return float(np.percentile(np.concatenate(together), percentile) / len(self.draws))

    def neighbours(
        self, gene: str, *, percentile: float = 95, threshold: float | None = None
    ) -> pd.DataFrame:
        """Return the genes that cluster with a seed gene, as in Vogl et al. (2005).

        Args:
            gene: An identifier or symbol.
            percentile: Keep the genes whose similarity to it is above this percentile of all
                pairs. Where one large cluster lifts that above one half, one half is used.
            threshold: Keep those above this similarity instead.

        Returns:
            The other genes, most similar first: `similarity`, `cluster` and annotations.
        """
        row = self.similarity(gene)
        if len(row) > 1:
            raise InputError(f"{gene!r} names several genes; pick from {name_some(row.index)}")
        if threshold is None:
            threshold = min(self.similarity_percentile(percentile), 0.5)
        shares = row.iloc[0].drop(row.index[0]).astype(float).round(6)
        shares = shares[shares > round(threshold, 6)].sort_values(ascending=False, kind="stable")
        near = pd.DataFrame({"similarity": shares, "cluster": self.labels[shares.index]})
        return annotated(near, self.genes).rename_axis("gene")

    def _positions(self, names: str | Iterable[str] | None) -> np.ndarray:
        """Rows of `values`, in the order of `names`."""
        if names is None:
            return np.arange(len(self.values))
        identifiers = self.genes.index[gene_rows(self.genes, names, what="gene")]
        positions = self.values.index.get_indexer(identifiers)
        if (positions < 0).any():
            gene = identifiers[positions < 0][0]
            raise InputError(f"{gene!r} was set aside: {self.set_aside[gene]}")
        return positions

    def __repr__(self) -> str:
        sizes = ", ".join(f"{size:,}" for size in self.sizes.iloc[:8])
        return "\n".join(
            [
                f"{len(self.values):,} genes in {len(self.sizes)} clusters "
                f"({self.settings['model']} model), {len(self.set_aside):,} set aside",
                f"Sizes: {sizes}{', ...' if len(self.sizes) > 8 else ''}",
                f"{(self.probability > 0.9).sum():,} genes have a probability above 0.9",
                self.diagnostics["verdict"],
                *self.advice,
            ]
        )
