"""Profiles as the sampler takes them, and the way back to the user's units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from genetide.clustering.profiles import Profiles
from genetide.errors import InputError, name_some, require_between, require_choice
from genetide.runtime.algebra import product

PAPER_PRIOR = {
    "expected_clusters": 10.0,
    "concentration": 1.0,
    "mean_strength": 1.0,
    "variance_dof": 2.0,
    "variance_scale": 1.0,
}
CYCLE = 4
"""Sweeps between records. Missing values and what the clusters share are redrawn as often."""
# The kernels take fourth powers of values in single precision.
_LARGEST_RAW_VALUE = 1e7
_WILD = 25


@dataclass(frozen=True)
class Frame:
    """`values[order] = level + centre + scale * what the sampler sees`."""

    order: np.ndarray
    level: np.ndarray
    centre: np.ndarray
    scale: float
    basis: np.ndarray
    gaps: np.ndarray
    """Genes x points, in the sampler's order: the values that it draws."""

    def profiles(self, means: np.ndarray) -> np.ndarray:
        """Clusters x points, from the sampler's dimensions x clusters."""
        return self.centre + self.scale * product(means.T, self.basis)


def checked_prior(model: str, changes: Mapping[str, float] | None) -> dict[str, float]:
    require_choice("model", model, ("robust", "spherical"))
    prior = dict(PAPER_PRIOR)
    if model == "robust":
        del prior["mean_strength"]
    for name, value in (changes or {}).items():
        if name not in prior:
            raise InputError(f"the {model} prior has no {name!r}, only {name_some(prior)}")
        require_between(1e-6, 1e6, **{name: value})
        prior[name] = float(value)
    return prior


def pose(
    profiles: Profiles, *, model: str, shape: bool, prior: Mapping[str, float], seed: int
) -> tuple[dict[str, Any], Frame]:
    """Return the sampler's problem, a plain tree of arrays and numbers, and its frame."""
    robust = model == "robust"
    # Genes with the same gaps share a factorisation when they are adjacent.
    gaps = np.isnan(profiles.values)
    order = np.lexsort((*np.packbits(gaps, axis=1).T, gaps.sum(axis=1)))
    values, seen = profiles.values[order], ~gaps[order]
    level = values.mean(axis=1, where=seen) if shape else np.zeros(len(values))
    values = values - level[:, None]

    points = values.shape[1]
    used = seen.any(axis=0)
    centre, scale = np.zeros(points), 1.0
    if robust:
        centre[used] = np.nanmedian(values[:, used], axis=0)
        values = _tamed(values - centre)
        spread = np.abs(values).max(axis=0, where=seen, initial=0)
        if spread.any():
            scale = spread.max() * np.sqrt(np.mean((values[seen] / spread.max()) ** 2))
            # A point where all genes agree, such as the reference of log ratios, says nothing.
            used &= shape | (spread > 1e-9 * scale)
        values = values / scale
    elif np.abs(values[seen]).max() > _LARGEST_RAW_VALUE:
        raise InputError("the spherical model needs values on a log scale; these exceed 1e7")
    if shape and used.sum() < 2:
        raise InputError("a profile needs two or more times or conditions to have a shape")
    values[:, ~used] = np.where(seen, values, 0)[:, ~used]
    basis = np.eye(points)[used]
    if shape:
        basis = _contrasts(len(basis)) @ basis

    problem: dict[str, Any] = {
        "values": values.astype(np.float32).T,
        "basis": basis,
        "seed": seed,
        "prior": dict(prior),
        "moves": {"cycle": CYCLE},
    }
    if not robust:
        # Its label draws cost half as much, so fewer jumps keep the same balance.
        problem["moves"] |= {"splits": 3, "revisits": 6}
    else:
        problem["prior"] |= _learned_prior(product(np.nan_to_num(values), basis.T))
        problem["moves"]["hold_shared"] = 40
        if profiles.noise is not None:
            problem["noise"] = np.minimum(profiles.noise[order] / scale**2, 1e12).astype(np.float32)
    return problem, Frame(order, level, centre, float(scale), basis, np.isnan(values))


def _tamed(values: np.ndarray) -> np.ndarray:
    """Limit values so wild that they would set the scale of the whole table."""
    limit = _WILD * np.nanquantile(np.abs(values), 0.99, method="lower")
    return values.clip(-limit, limit) if limit > 0 else values


def _contrasts(points: int) -> np.ndarray:
    """Orthonormal rows that each sum to zero (Helmert's)."""
    steps = np.arange(1, points)
    rows = np.tri(points - 1, points) - np.diag(steps, 1)[:-1]
    return rows / np.sqrt(steps * (steps + 1))[:, None]


def _learned_prior(coordinates: np.ndarray) -> dict[str, Any]:
    """For values of variance 1. Each prior weighs as much as a few genes or clusters."""
    genes, dims = coordinates.shape
    # The guess at C lies half way between a sphere, which invents clusters in correlated noise, and
    # the covariance of the whole table, which hides real ones.
    total = (product(coordinates.T, coordinates) + np.eye(dims)) / genes
    variances, axes = np.linalg.eigh(total)
    # Few genes say little about a covariance, and a free C would bend to fit chance groups of them.
    power = 0.5 * min(1, genes / (3 * dims))
    firmness = max(0, 10 * dims - genes) / 2.5
    return {
        "robust": True,
        "floor": 1e-5,
        "within_guess": product(axes * variances**power, axes.T),
        "within_dof": dims + 2.0 + firmness,
        "strength_dof": 2.0 * dims + 2,
    }
