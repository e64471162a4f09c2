"""Whether the chains agree and have run long enough."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from genetide.clustering.partition import overlaps

LEAST_AGREEMENT = 0.9
# Each watched trace in words, with its largest R-hat and smallest effective sample size. The number
# of clusters moves in whole steps, which makes its R-hat the noisier.
_WATCHED = {
    "log_likelihood": ("the log-likelihood", 1.05, 100),
    "clusters": ("the number of clusters", 1.1, 40),
}


def diagnose(traces: Mapping[str, np.ndarray], labels: np.ndarray) -> dict[str, Any]:
    """Judge traces (chains x records) and label draws (chains x draws x genes) after warm-up."""
    figures: dict[str, Any] = {}
    failures = []
    for name, (words, largest_rhat, smallest_ess) in _WATCHED.items():
        rhat, ess = _rhat_and_ess(traces[name])
        figures |= {f"rhat_{name}": rhat, f"ess_{name}": ess}
        if rhat >= largest_rhat:
            failures.append(f"R-hat of {words} is {rhat:.2f}")
        elif ess < smallest_ess:
            failures.append(f"{words} has {ess:.0f} effective draws")
    figures |= _agreement(labels)
    if figures["agreement"] < LEAST_AGREEMENT:
        failures.append(f"the agreement between the chains is {figures['agreement']:.2f}")
    return figures | {"converged": not failures, "failures": failures}


def verdict(diagnostics: Mapping[str, Any], sweeps: int, at_limit: bool) -> str:
    if diagnostics["converged"]:
        return f"The chains converged in {sweeps:,} sweeps."
    when = f"at the limit of {sweeps:,} sweeps" if at_limit else f"after {sweeps:,} sweeps"
    hope = "" if at_limit else ", and were too far apart to go on"
    return f"The chains had not converged {when}{hope}: {'; '.join(diagnostics['failures'])}."


def adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """Hubert and Arabie's (1985) agreement of two partitions: 1 if equal, near 0 by chance."""
    table = overlaps(first, second).astype(float)
    both, left, right, pairs = (
        (n * (n - 1)).sum() for n in (table, table.sum(1), table.sum(0), table.sum())
    )
    chance = left * right / max(pairs, 1)
    room = (left + right) / 2 - chance
    return float((both - chance) / room) if room > 0 else 1.0


def _rhat_and_ess(trace: np.ndarray) -> tuple[float, float]:
    from arviz_stats.base import array_stats

    if np.ptp(trace) == 0:
        return 1.0, float(trace.size)
    trace = trace.astype(float)
    if len(trace) == 1:
        trace = trace[0, trace.size % 2 :].reshape(2, -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        rhat, ess = float(array_stats.rhat(trace)), float(array_stats.ess(trace))
        if np.isnan(rhat):  # two values, equally far from their median
            rhat = float(array_stats.rhat(trace, method="z_scale"))
    # Chains stuck at different values have an infinite R-hat, which JSON cannot hold.
    return min(rhat, 100.0), ess


def _agreement(labels: np.ndarray) -> dict[str, float]:
    """Compare draws of different chains, and draws of one chain that lie far apart.

    Draws differ even in a perfect sampler wherever genes are uncertain, so `agreement` is one less
    what the first kind of pair loses against the second.
    """
    chains, draws, _ = labels.shape
    half = draws // 2
    pairs = [(chain, draw) for chain in range(chains) for draw in range(half)]
    within = np.mean([adjusted_rand(labels[c, d], labels[c, d + half]) for c, d in pairs])
    partner = [(c + 1 + d % max(chains - 1, 1)) % chains for c, d in pairs]
    between = np.mean(
        [
            adjusted_rand(labels[c, d], labels[other, d + half])
            for (c, d), other in zip(pairs, partner, strict=True)
        ]
    )
    return {
        "rand_within_chains": float(within),
        "rand_between_chains": float(between),
        "agreement": float(min(1.0, 1 - within + between)),
    }
