"""The clusters that come and go, which the chains offer each other as proposals."""

from collections.abc import Sequence

import numpy as np

from genetide.runtime.algebra import product

_MOST = 1024
_WITNESSES = 16
# Two sightings are of one cluster if their sizes and means differ by less than this many times the
# variance that their counts of genes lead one to expect.
_LEEWAY = 5


def pool(earlier: np.ndarray, snapshots: Sequence[np.ndarray], precision: np.ndarray) -> np.ndarray:
    """Return the clusters that some snapshots lack, and a dwindling share of earlier ones.

    A cluster is a column: its mean, then its genes, variance and scale. `precision` is the inverse
    of the covariance within clusters, at any scale.
    """
    random = np.random.default_rng(0)
    root = np.linalg.cholesky(precision)
    root /= np.exp(np.log(np.diag(root)).mean())
    seen = random.permutation(np.hstack(snapshots), axis=1)[:, : 4 * _MOST]
    means, genes, scale = product(seen[:-3].T, root), seen[-3], seen[-1]
    lengths, log_genes = (means**2).sum(axis=1), np.log(genes)
    settled = np.ones(len(means), bool)
    for index in random.permutation(len(snapshots))[:_WITNESSES]:
        witness = snapshots[index]
        others, sizes = product(witness[:-3].T, root), witness[-3, :, None]
        distance = (others**2).sum(axis=1)[:, None] - 2 * product(others, means.T) + lengths
        doubt = _LEEWAY / genes + _LEEWAY / sizes
        reach = doubt * np.minimum(scale, witness[-1, :, None]) * len(root)
        alike = distance.astype(np.float32) < reach
        alike &= (log_genes - np.log(sizes)) ** 2 < np.minimum(4 * doubt, 1)
        settled &= alike.any(axis=0)
    kept = earlier[:, : earlier.shape[1] * 2 // 3]
    return random.permutation(np.hstack([kept, seen[:, ~settled]]), axis=1)[:, :_MOST]
