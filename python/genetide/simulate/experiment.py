"""What the simulators share: the design, the sequencing and the result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genetide.data import Expression
from genetide.errors import InputError, require_whole


@dataclass(frozen=True, eq=False)
class Simulation:
    """Simulated data with the answer that an analysis should find.

    Attributes:
        data: The table, as `read_expression` would return it.
        truth: For a network, one row an edge: `regulator`, `target` and `effect`. For clusters,
            one row a gene: its `cluster` and, where that can be worked out, the `oracle`'s, which
            is the best guess of someone who knows every true parameter.
        regulators: The genes that could have had targets. Empty for clusters.
    """

    data: Expression
    truth: pd.DataFrame
    regulators: tuple[str, ...] = ()


def require_counts(**options: int) -> None:
    for name, value in options.items():
        require_whole(name, value, 1, 10**9)


def sampling_times(times: int | Sequence[float]) -> np.ndarray:
    """The times themselves, from their number or from a list."""
    points = np.arange(times) if isinstance(times, int | np.integer) else np.asarray(times)
    if points.ndim != 1 or len(points) < 2 or not (np.diff(points) > 0).all():
        raise InputError(f"times must be a number above 1 or a rising list, not {times}")
    return points.astype(float)


def in_steps(times: np.ndarray) -> np.ndarray:
    """Times in units of the median gap, so that options mean the same in minutes and in days."""
    return (times - times[0]) / np.median(np.diff(times))


def gene_names(genes: int) -> pd.Index:
    """G1, G2 and so on."""
    return pd.Index([f"G{number}" for number in range(1, genes + 1)], name="gene")


def draw_moments(
    rng: np.random.Generator, genes: int, means: ArrayLike | None, dispersions: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean count and dispersion: the user's, or like those of expressed human genes."""
    moments = {
        "means": 20 + rng.lognormal(5.1, 1.5, genes) if means is None else means,
        "dispersions": rng.lognormal(-2.3, 0.8, genes) if dispersions is None else dispersions,
    }
    for name, given in moments.items():
        values = np.asarray(given, float)
        if values.shape not in ((), (genes,)) or not ((values > 0) & (values <= 1e9)).all():
            raise InputError(f"{name} must be one number or {genes:,}, above 0 and at most 1e9")
    mean, dispersion = (np.broadcast_to(np.asarray(v, float), genes) for v in moments.values())
    return mean, dispersion


def draw_counts(
    rng: np.random.Generator, levels: np.ndarray, means: np.ndarray, dispersions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Negative binomial counts for log fold changes (..., genes), and each library's size."""
    sizes = rng.lognormal(0, 0.25, (*levels.shape[:-1], 1))
    expected = sizes * means * np.exp(levels)
    return rng.poisson(rng.gamma(1 / dispersions, expected * dispersions)), sizes


def tabulate(
    values: np.ndarray, genes: pd.Index, times: np.ndarray, *, paired: bool, is_counts: bool
) -> Expression:
    """Lay out values (conditions, replicates, times, genes) as a table with its sample sheet."""
    condition, replicate, step = np.indices(values.shape[:3]).reshape(3, -1)
    names = [f"c{c + 1}_r{r + 1}_t{t}" for c, r, t in zip(condition, replicate, step, strict=True)]
    samples = pd.DataFrame(
        {"condition": [f"c{c + 1}" for c in condition], "time": times[step]},
        pd.Index(names, name="sample"),
    )
    if paired:
        samples["series"] = [name.rpartition("_")[0] for name in names]
    else:
        samples["replicate"] = [f"r{r + 1}" for r in replicate]
    table = pd.DataFrame(values.reshape(-1, len(genes)).T, genes, samples.index, dtype=float)
    return Expression(table, samples, pd.DataFrame(index=genes), is_counts, "the simulation")
