"""What `infer_network` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genetide.errors import InputError, require_between
from genetide.prepare.genes import gene_rows
from genetide.results.base import Result, summary_of
from genetide.runtime.job import Seed


@dataclass(frozen=True, eq=False, repr=False)
class Network(Result):
    """Which gene drives which, and how sure that is.

    An effect is the change in a target's log level, over the design's median step, for each unit
    of the regulator's. Levels are natural logs of normalised counts, or log values as they came. A
    *point* is one time of one paired series, or the unpaired replicates of a condition at one time.

    Attributes:
        edges: Best first: `regulator`, `target`, `probability`, the `effect` if the edge is there
            with its 95% interval `lower` to `upper`, the `mc_error` of the probability, and the
            symbols if known. Every pair up to 250,000 pairs. Beyond that, each target's best and
            those above 0.01 (with the horseshoe, those above 0.5).
        input_effects: The same for treatments, with `input` in place of `regulator`.
        alternatives: Look-alike regulators that share an edge: `target`, `regulators` (a tuple)
            and the `probability` that at least one of them drives it.
        targets: By target: the expected number of `parents`, the probabilities of a `trend` of its
            own and of a `hidden_factor`, and its `half_life` in `time_unit`. With the horseshoe,
            the `parents` called at 0.95 and the `dispersion`.
        regulators: The genes that were candidates.
        draws: Networks drawn from the posterior: `draw`, `regulator`, `target`, `effect`. The
            horseshoe has one, of its calls at 0.95.
        input_draws: The same for treatments.
        persistence: Draws x targets: the share of a deviation that is left after the median step.
        traces: By `chain` and `sweep` after warm-up: the numbers of `edges` and of
            `factor_loadings`, the `typical_effect` and the `smoothing`. Empty with the horseshoe.
        levels: Regulators and targets x points.
        inputs: Treatments x points.
        points: The `condition`, `series` ("" if unpaired) and `time` of each point.
        genes: The annotations of every input gene.
        set_aside: The reason for each gene that could not be used.
        settings: The options, `seed`, `version` and `input_digest`.
        diagnostics: The figures that `converged` rests on, and what the model learned.
        converged: Whether the run reached its precision.
        notes: How the input was understood and how the run ended, one sentence each.
        advice: Where few edges are probable, what explained the genes and what data would help.
        time_unit: The unit of `time`, or "".
    """

    edges: pd.DataFrame
    input_effects: pd.DataFrame
    alternatives: pd.DataFrame
    targets: pd.DataFrame
    regulators: pd.Index
    draws: pd.DataFrame
    input_draws: pd.DataFrame
    persistence: np.ndarray
    traces: pd.DataFrame
    levels: pd.DataFrame
    inputs: pd.DataFrame
    points: pd.DataFrame
    genes: pd.DataFrame
    set_aside: pd.Series
    settings: dict[str, Any]
    diagnostics: dict[str, Any]
    converged: bool
    notes: tuple[str, ...]
    advice: tuple[str, ...]
    time_unit: str = ""

    @property
    def call_threshold(self) -> float:
        """The probability from which plots, exports and scores count an edge as called."""
        return 0.95 if self.settings["prior"] == "horseshoe" else 0.5

    def select(self, *, fdr: float = 0.1) -> pd.DataFrame:
        """Return the most edges whose expected share of false ones is at most `fdr`.

        Edges below a probability of 0.5 are never selected, however good the others are.

        Raises:
            InputError: With the horseshoe prior, whose `probability` implies no such rate.
        """
        require_between(0, 1, fdr=fdr)
        if self.settings["prior"] == "horseshoe":
            raise InputError(
                "the horseshoe's probabilities give no false discovery rate; "
                "the paper's calls are edges.query('probability >= 0.95')"
            )
        probability = self.edges["probability"].to_numpy()
        rate = np.cumsum(1 - probability) / np.arange(1, len(probability) + 1)
        return self.edges[(rate <= fdr) & (probability >= 0.5)]

    def hubs(self) -> pd.DataFrame:
        """Return the regulators, those with the most targets first.

        `targets` is the posterior mean of their number, with its 95% interval `lower` to `upper`
        (NaN with the horseshoe). `called` counts the edges at or above `call_threshold`.
        """
        from genetide.analysis.centrality import hubs

        return hubs(self)

    def betweenness(self, *, draws: int = 100) -> pd.DataFrame:
        """Return the regulators, those that lie on the most shortest paths first.

        `betweenness` is the mean over at most `draws` networks from the posterior, with its 95%
        interval `lower` to `upper` (NaN with the horseshoe). Each ordered pair of other genes adds
        the share of its shortest directed paths that pass through the regulator.
        """
        from genetide.analysis.centrality import betweenness

        return betweenness(self, draws)

    def fitted(self) -> pd.DataFrame:
        """Return targets x points, each predicted from the point before; NaN at a first point.

        Trends and hidden factors are left out, so this shows what the edges explain.
        """
        from genetide.network.forecast import fitted

        return fitted(self)

    def predict(
        self,
        data: Any = None,
        *,
        knockouts: str | Iterable[str] = (),
        band: float = 0.9,
        rng: Seed = 0,
    ) -> pd.DataFrame:
        """Simulate each time course forward from its first point, over the posterior's networks.

        Regulators that are not targets follow their observed course. Trends and hidden factors
        count as noise.

        Args:
            data: New series of the same genes. By default, those that the network was fitted to.
            knockouts: Genes to hold at a tenth of their mean level.
            band: The share of the simulations that the band holds.
            rng: A seed or a NumPy generator.

        Returns:
            One row for each target and point: `gene`, `point`, `condition`, `series`, `time`, the
            `mean` level with its band `lower` to `upper`, and the `observed` level.
        """
        from genetide.network.forecast import predict

        return predict(self, data, knockouts, band, rng)

    def locate(self, names: str | Iterable[str]) -> pd.Index:
        """Return the identifiers of regulators or targets, given their identifiers or symbols."""
        genes = self.genes.reindex(self.levels.index)
        return genes.index[gene_rows(genes, names, what="regulator or target")]

    def summary(self) -> dict[str, Any]:
        """Return what `summary.json` holds: the outcome, settings and diagnostics."""
        probability = self.edges["probability"]
        outcome = {
            "regulators": len(self.regulators),
            "targets": len(self.targets),
            "edges_above": {str(cut): int((probability >= cut).sum()) for cut in (0.5, 0.95)},
        }
        return summary_of(self, "network", outcome)

    def __repr__(self) -> str:
        above = self.summary()["edges_above"]
        best = self.edges.head(5).drop(columns="mc_error").dropna(axis=1, how="all")
        return "\n".join(
            [
                f"{len(self.regulators):,} regulators x {len(self.targets):,} targets "
                f"({self.settings['prior']} prior), {len(self.set_aside):,} genes set aside",
                f"{above['0.5']:,} edges have a probability above 0.5, "
                f"and {above['0.95']:,} above 0.95",
                best.to_string(index=False, float_format="{:.2f}".format, na_rep=""),
                self.diagnostics["verdict"],
                *self.advice,
            ]
        )
