"""The most memory that clustering takes: counts of items times their bytes with all copies."""

from genetide.data import Expression
from genetide.runtime.machine import PREPARING_BYTES, require_memory

_TYPICAL_CLUSTERS = 40


def check_cluster_memory(
    data: Expression, *, chains: int, draws: int, sweeps: int, threads: int
) -> None:
    genes, samples = data.values.shape
    points = len(data.samples.filter(["condition", "time"]).drop_duplicates())
    running = min(chains, threads)
    sampling = (
        genes * points * (30 + 16 * running)
        + points**2 * (40 + 40 * chains + 100 * running)
        + genes * (20 * chains + 16 * _TYPICAL_CLUSTERS)
        + min(draws, chains * sweeps // 6 or draws) * (3 * genes + 24 * _TYPICAL_CLUSTERS * points)
        + 30 * chains * sweeps
    )
    require_memory(
        max(PREPARING_BYTES * genes * samples, sampling + 24 * genes * samples),
        f"clustering {genes:,} genes at {points:,} points",
        "use fewer genes, points, chains or draws",
    )
