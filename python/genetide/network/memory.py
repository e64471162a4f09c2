"""The most memory that a network takes: counts of items times their bytes with all copies."""

from genetide.data import Expression
from genetide.network.findings import MOST_LISTED_PAIRS
from genetide.network.problem import choose_moves
from genetide.runtime.machine import PREPARING_BYTES, require_memory


def check_network_memory(
    data: Expression,
    *,
    regulators: int,
    targets: int,
    points: int,
    horseshoe: bool,
    chains: int,
    threads: int,
) -> None:
    samples, pairs = data.values.shape[1], regulators * targets
    if horseshoe:
        fitting = 20 * pairs + 200 * (pairs if pairs <= MOST_LISTED_PAIRS else 5 * targets)
        fitting += 40 * threads * regulators * samples
    else:
        fitting = (
            chains * (6000 * targets + 800 * regulators)  # the draws
            + 6000 * targets  # their effects
            + 200 * (pairs if pairs <= MOST_LISTED_PAIRS else min(pairs, 30 * targets))  # edges
            + 20 * threads * regulators * (points + 10 * chains)
        )
        moves_hubs, shortlist = choose_moves(targets, regulators)
        if moves_hubs:
            regressions = targets * (60 * (regulators + 64) + 50 * points)
            fitting += regressions * min(chains, threads) + 100 * chains * pairs
        if shortlist:
            fitting += pairs * min(chains, threads) + 700 * threads * regulators
    genes = max(regulators, targets)
    require_memory(
        max(PREPARING_BYTES * genes * samples, fitting + 60 * genes * points) + 32 * points**2,
        f"a network of {regulators:,} regulators and {targets:,} targets at {points:,} points",
        "use fewer regulators, targets or chains",
    )
