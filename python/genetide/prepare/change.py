"""Which genes change over time: a moderated F test with a variance trend, after Smyth (2004)."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genetide.data import Expression
from genetide.depth import size_factors
from genetide.io import read_expression
from genetide.prepare.groups import gene_blocks, group_means, membership, replicate_groups
from genetide.runtime.algebra import product

UNCHANGING = "no clear change over time"
"""The reason for setting aside a gene that this test did not choose."""
# More prior degrees of freedom would let a gene with noisy replicates pass on the others' credit.
_MOST_PRIOR_FREEDOM = 50.0


class _Fit(NamedTuple):
    fitted: np.ndarray
    residuals: np.ndarray
    model_freedom: np.ndarray
    residual_freedom: np.ndarray


def changing_genes(data: Any) -> pd.DataFrame:
    """Rank the genes by the evidence that they change over time within conditions.

    With replicates, any difference between times counts. Without them, the test is for a smooth
    curve against the scatter around it. Without times, it is for differences between conditions.

    Args:
        data: An `Expression`, or anything that `read_expression` takes.

    Returns:
        One row for each gene, best first. `score` is the moderated F statistic, `q_value` its
        Benjamini-Hochberg false discovery rate, and `fold_change` the largest ratio of two fitted
        levels in one condition (log values are taken as base 2). Where the design leaves nothing
        to measure noise with, `score` is the variance and `q_value` is 1.
    """
    from scipy.special import fdtrc

    data = read_expression(data)
    values = data.values.to_numpy(dtype=float)
    depths = size_factors(values) if data.is_counts else None
    groups = replicate_groups(data)
    timed = "time" in data.samples and len(np.unique(groups)) > data.samples["condition"].nunique()
    courses = pd.factorize(data.samples["condition"])[0] if timed else np.zeros_like(groups)
    # A lone repeated sample is too little to measure noise with.
    repeats = len(groups) - len(np.unique(groups))
    smooth = timed and repeats < max(2, len(groups) / 8)
    series = None if smooth else _series_to_remove(data, courses, repeats)
    by_course = membership(courses)

    def measure(block: np.ndarray) -> tuple[np.ndarray, ...]:
        seen = ~np.isnan(block)
        varies = np.fmax.reduce(block, axis=1) > np.fmin.reduce(block, axis=1)
        logs = np.where(seen, block if depths is None else np.log2(block / depths + 1), 0)
        centred = (logs - group_means(logs, seen, by_course)[:, courses]) * seen
        fit = (_smooth_fit if smooth else _group_fit)(centred, seen, groups, courses)
        if series is not None:
            fit = _without_series(fit, seen, series, courses)
        spans = [np.ptp(fit.fitted[:, inside > 0], axis=1) for inside in by_course.T]
        return (
            varies & (fit.model_freedom > 0),
            np.einsum("ij,ij->i", fit.fitted, fit.fitted * seen),
            np.einsum("ij,ij->i", fit.residuals, fit.residuals),
            fit.model_freedom,
            np.maximum(fit.residual_freedom, 0),
            logs.sum(axis=1) / np.maximum(seen.sum(axis=1), 1),
            np.max(spans, axis=0),
        )

    parts = (measure(values[rows]) for rows in gene_blocks(*values.shape))
    varies, explained, unexplained, model_freedom, residual_freedom, level, span = map(
        np.concatenate, zip(*parts, strict=True)
    )
    score = varies * explained / np.maximum(model_freedom, 1)
    q_value = np.ones(len(values))
    if (residual_freedom[varies] > 0).any():
        noise, freedom = _moderated(unexplained[varies], residual_freedom[varies], level[varies])
        score[varies] /= noise
        q_value[varies] = _q_values(fdtrc(model_freedom[varies], freedom, score[varies]))
    columns = {"score": score, "q_value": q_value, "fold_change": 2 ** (span * varies).clip(0, 99)}
    best_first = np.lexsort((-score, q_value))
    return pd.DataFrame(columns, index=data.values.index).iloc[best_first]


def count_changing(ranking: pd.DataFrame) -> int:
    """Of the rows of `changing_genes`, at a false discovery rate of 5%."""
    return int((ranking["q_value"] < 0.05).sum())


def choose_changing(
    ranking: pd.DataFrame, least: int, most: int | None = None
) -> tuple[pd.Index, str]:
    """The genes that change, topped up or cut to these numbers, and a sentence that says so."""
    changing = count_changing(ranking)
    genes = ranking.index[: max(changing, least)][:most]
    return genes, (
        f"{changing:,} of {len(ranking):,} genes change over time (FDR 5%), "
        f"and the {len(genes):,} with the clearest change are used."
    )


def _series_to_remove(data: Expression, courses: np.ndarray, repeats: int) -> np.ndarray | None:
    """Each sample's series, unless a level for each would leave nothing to measure noise with."""
    if "series" not in data.samples:
        return None
    labels = pd.factorize(data.samples["series"])[0]
    distinct, series = np.unique(labels * len(courses) + courses, return_inverse=True)
    return series if repeats > len(distinct) - len(np.unique(courses)) else None


def _group_fit(
    centred: np.ndarray, seen: np.ndarray, groups: np.ndarray, courses: np.ndarray
) -> _Fit:
    member = membership(groups)
    fitted = group_means(centred, seen, member)[:, groups]
    filled = (seen @ member > 0).sum(axis=1)
    baselines = (seen @ membership(courses) > 0).sum(axis=1)
    return _Fit(fitted, (centred - fitted) * seen, filled - baselines, seen.sum(axis=1) - filled)


def _without_series(fit: _Fit, seen: np.ndarray, series: np.ndarray, courses: np.ndarray) -> _Fit:
    """A culture or animal that is high throughout is not noise in its change over time."""
    member = membership(series)
    offsets = (seen @ member > 0).sum(axis=1) - (seen @ membership(courses) > 0).sum(axis=1)
    residuals = fit.residuals - group_means(fit.residuals, seen, member)[:, series] * seen
    return fit._replace(residuals=residuals, residual_freedom=fit.residual_freedom - offsets)


def _smooth_fit(
    centred: np.ndarray, seen: np.ndarray, groups: np.ndarray, courses: np.ndarray
) -> _Fit:
    """Project on slow cosines of the rank in time, since labs sample densely where much happens."""
    fitted = np.zeros_like(centred)
    model_freedom, residual_freedom = np.zeros((2, len(centred)))
    for course in np.unique(courses):
        inside = courses == course
        rank = groups[inside] - groups[inside].min()
        times = rank.max() + 1
        waves = min(times // 2, max(3, times // 3))
        cosines = np.cos(np.outer((rank + 0.5) / times, np.pi * np.arange(waves + 1)))
        basis = np.linalg.qr(cosines)[0]
        fitted[:, inside] = product(product(centred[:, inside], basis), basis.T)
        # Gaps stand at the baseline, and take their share from both sums of squares.
        freedom = np.maximum(seen[:, inside].sum(axis=1) - 1, 0)
        share = waves / max(inside.sum() - 1, 1)
        model_freedom += freedom * share
        residual_freedom += freedom * (1 - share)
    return _Fit(fitted, centred - fitted, model_freedom, residual_freedom)


def _moderated(
    squares: np.ndarray, freedom: np.ndarray, level: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Variances shrunk toward their trend with the level, and their degrees of freedom."""
    from scipy.special import digamma, zeta

    known = freedom > 0
    half, variance = freedom[known] / 2, squares[known] / freedom[known]
    floor = max(1e-3 * np.median(variance), 1e-12)
    logs = np.log(np.maximum(variance, floor)) - digamma(half) + np.log(half)
    bins = np.array_split(np.argsort(level[known]), np.clip(known.sum() // 50, 1, 20))
    trend = np.interp(level, [level[known][b].mean() for b in bins], [logs[b].mean() for b in bins])
    excess = np.mean((logs - trend[known]) ** 2 - zeta(2, half))
    candidates = np.geomspace(_MOST_PRIOR_FREEDOM, 0.5, 60)
    prior = min(np.interp(excess, zeta(2, candidates / 2), candidates), freedom.sum())
    typical = np.exp(trend + digamma(prior / 2) - np.log(prior / 2))
    return (prior * typical + squares) / (prior + freedom), prior + freedom


def _q_values(p_values: np.ndarray) -> np.ndarray:
    worst_first = np.argsort(-p_values)
    scaled = p_values[worst_first] * len(p_values) / np.arange(len(p_values), 0, -1)
    q_values = np.empty_like(p_values)
    q_values[worst_first] = np.minimum.accumulate(scaled)
    return q_values
