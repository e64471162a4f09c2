"""The public `cluster` call."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from genetide import __version__
from genetide._native import core
from genetide.clustering.diagnostics import verdict
from genetide.clustering.memory import check_cluster_memory
from genetide.clustering.problem import CYCLE, checked_prior, pose
from genetide.clustering.profiles import profiles_of
from genetide.clustering.sampling import MOST_SWEEPS, plan_run, sample
from genetide.clustering.summary import summarise
from genetide.data import Expression
from genetide.errors import InputError, require_whole
from genetide.io import read_expression
from genetide.prepare.genes import Genes, listed_genes
from genetide.results.clusters import Clusters
from genetide.runtime.job import Checkpoint, Job, Progress, Seed

_log = logging.getLogger("genetide")


def cluster(
    data: Any,
    *,
    genes: Genes | None = None,
    model: Literal["robust", "spherical"] = "robust",
    shape: bool | None = None,
    chains: int = 4,
    sweeps: int | None = None,
    max_sweeps: int | None = None,
    draws: int = 500,
    start_clusters: Sequence[int] | None = None,
    prior: Mapping[str, float] | None = None,
    rng: Seed = None,
    threads: int | None = None,
    progress: Progress | None = None,
    client: Any = None,
    checkpoint: Checkpoint = None,
) -> Clusters:
    """Find the genes that move together, without being told the number of clusters.

    Missing values and replicates are part of the model, counts go in raw, and no gene filter is
    needed. The chains start far apart and run until they agree.

    Args:
        data: An `Expression`, or anything that `read_expression` takes.
        genes: Identifiers or symbols of the genes to cluster, or a file of them. The others are
            set aside, but still help to normalise counts. By default, all.
        model: `"robust"` learns the correlation between times, the weight of the tails and the
            scale of the data. `"spherical"` is the model of Vogl et al. (2005), with its priors.
        shape: Cluster by the shape of each profile, whatever its level. By default counts, other
            abundances such as TPM, and centred rows are; other values are taken as they stand.
        chains: Independent runs, which are compared to judge convergence.
        sweeps: Run each chain for this many sweeps, converged or not.
        max_sweeps: Otherwise, stop here if the chains still disagree. By default at 20,000, or
            from 4,000 on if the chains of a large table are nowhere near agreeing.
        draws: The label draws to keep, over all chains.
        start_clusters: How many clusters each chain starts from. By default from 1 to 100.
        prior: Changes to `expected_clusters` (10), `concentration` (1), `variance_dof` (2),
            `variance_scale` (1) and, in the spherical model, `mean_strength` (1).
        rng: A seed or NumPy generator. With none, the seed drawn is recorded in the result.
        threads: By default, all cores. The result does not depend on it.
        progress: Called with the name of a stage, its steps done and its steps in all.
        client: A `dask.distributed.Client`, to work on its cluster. The result is the same.
        checkpoint: A folder to save the run in. The same call then goes on from there.

    Returns:
        The clusters. Check `converged`.

    Raises:
        InputError: If the data or an option cannot be used.
    """
    job = Job.start(
        rng=rng, threads=threads, progress=progress, client=client, checkpoint=checkpoint
    )
    prior = checked_prior(model, prior)
    starts = _check_sampler_options(chains, sweeps, max_sweeps, draws, start_clusters)
    data = read_expression(data)
    shape = _levels_say_nothing(data) if shape is None else bool(shape)

    kept = max(8, -(-int(draws) // int(chains)))
    check_cluster_memory(
        data, chains=chains, draws=kept * chains, sweeps=sweeps or 0, threads=job.threads
    )
    profiles = profiles_of(data, None if genes is None else listed_genes(genes, data))
    problem, frame = pose(profiles, model=model, shape=shape, prior=prior, seed=job.seed)
    plan = plan_run(starts, sweeps, max_sweeps, kept, profiles.values.size)
    run = sample(job, problem, plan)
    fields = summarise(
        data, profiles, frame, run, shape=shape, draws_per_chain=kept, threads=job.threads
    )
    if model == "spherical":
        del fields["traces"]["tail_dof"], fields["traces"]["amplitude"]

    diagnostics = run["diagnostics"] | {
        "sweeps": run["cycles"] * CYCLE,
        "warmup_sweeps": run["warmup"] * CYCLE,
        "verdict": verdict(run["diagnostics"], run["cycles"] * CYCLE, run["cycles"] >= plan.most),
    }
    converged = diagnostics["converged"]
    _log.log(logging.INFO if converged else logging.WARNING, "%s", diagnostics["verdict"])
    settings = {
        "model": model,
        "shape": shape,
        "counts": bool(data.is_counts),
        "chains": int(chains),
        "sweeps": None if sweeps is None else int(sweeps),
        "max_sweeps": int(max_sweeps or MOST_SWEEPS),
        "draws": int(draws),
        "start_clusters": starts,
        "prior": prior,
        "seed": job.seed,
        "version": __version__,
        "input_digest": data.digest(),
    }
    return Clusters(
        **fields,
        points=profiles.points,
        genes=data.genes,
        set_aside=profiles.set_aside,
        settings=settings,
        diagnostics=diagnostics,
        converged=converged,
        notes=(*data.notes, diagnostics["verdict"]),
        time_unit=data.time_unit,
    )


def _levels_say_nothing(data: Expression) -> bool:
    """Whether a gene's level is its abundance, or has been taken out already."""
    if data.is_counts or data.transform:
        return True
    levels, spreads = data.values.mean(axis=1), data.values.std(axis=1)
    return bool(len(levels) > 2 and levels.abs().quantile(0.9) < 0.02 * spreads.median())


def _check_sampler_options(
    chains: int,
    sweeps: int | None,
    max_sweeps: int | None,
    draws: int,
    starts: Sequence[int] | None,
) -> list[int]:
    """Returns the number of clusters that each chain starts from."""
    require_whole("chains", chains, 1, 1000)
    require_whole("draws", draws, 1, 100_000)
    for name, limit in (("sweeps", sweeps), ("max_sweeps", max_sweeps)):
        if limit is not None:
            require_whole(name, limit, 50, 10**8)
    if starts is None:
        starts = np.linspace(100, 1, chains).round().astype(int).tolist()
    if len(starts) != chains:
        raise InputError(f"start_clusters has {len(starts)} numbers for {chains} chains")
    for start in starts:
        require_whole("start_clusters", start, 1, core.cluster.MOST_CLUSTERS)
    return [int(start) for start in starts]
