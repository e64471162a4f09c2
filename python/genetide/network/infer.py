"""`infer_network`: checks the options, prepares the data, and calls one of the two models."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

import pandas as pd

from genetide import __version__
from genetide._native import core
from genetide.data import Expression
from genetide.depth import Normalisation
from genetide.errors import InputError, name_some, require_between, require_choice, require_whole
from genetide.io import read_expression
from genetide.io.text import PathLike
from genetide.network.assembly import assemble
from genetide.network.choice import choose_genes
from genetide.network.design import read_design
from genetide.network.knowledge import find_knockouts, largest_doses, list_edges, read_inputs
from genetide.network.levels import measure_levels
from genetide.network.memory import check_network_memory
from genetide.network.modules import module_levels, module_names
from genetide.network.paper import fit_paper_model
from genetide.network.question import Question
from genetide.network.spike_slab import fit_spike_slab
from genetide.prepare import size_factors
from genetide.prepare.genes import Genes
from genetide.results.clusters import Clusters
from genetide.results.network import Network
from genetide.runtime.job import Checkpoint, Job, Progress, Seed

_log = logging.getLogger("genetide")
_LEAST_SWEEPS = 96
# From here on, the time goes on warm-up, which every chain repeats.
_MANY_PAIRS = 10**7


def infer_network(
    data: Any,
    *,
    regulators: Genes | None = None,
    targets: Genes | Clusters | None = None,
    prior: Literal["spike_slab", "horseshoe"] = "spike_slab",
    family: Literal["nb", "gaussian"] | None = None,
    inputs: str | Iterable[str] = (),
    edge_prior: PathLike | pd.DataFrame | None = None,
    knockouts: Mapping[str, str | Iterable[str]] | None = None,
    normalisation: Normalisation = "steady",
    top: int = 300,
    factors: int | None = None,
    chains: int | None = None,
    max_sweeps: int | None = None,
    rng: Seed = None,
    threads: int | None = None,
    progress: Progress | None = None,
    client: Any = None,
    checkpoint: Checkpoint = None,
) -> Network:
    """Infer which gene drives which, from a time course.

    Each target at one time is regressed on the regulators at the time before. By default an edge
    must beat the target's own past, a trend of its own, and hidden factors that move many genes.

    Args:
        data: An `Expression`, or anything that `read_expression` takes.
        regulators: Identifiers or symbols of the genes that may drive others, or a file of them.
            By default all genes, or the `top` that change most clearly if there are more.
        targets: Those that may be driven. By default all genes, or the same `top` genes if
            `regulators` is not given either. Or the `Clusters` of the same data: then each cluster
            of five or more genes is one target, named like `"cluster 3"`.
        prior: `"spike_slab"` gives each edge a probability. `"horseshoe"` is the model of Thorne
            (2018), for counts only. Its `probability` is the posterior mass on one side of zero,
            rescaled so that 0.95 is the paper's 95% interval: it ranks edges, but is no
            probability that an edge exists.
        family: `"nb"` for counts or `"gaussian"` for log values. By default, what the data is.
        inputs: Columns of the sample sheet that hold treatments, by name or as doses. A treatment
            acts from its sample to the next, and an empty cell means untreated.
        edge_prior: Edges expected from motifs or ChIP, as a table or file with `regulator`,
            `target` and optionally `weight`. How much they are worth is learned from the data.
        knockouts: For a condition, the gene or genes that it lacks.
        normalisation: Sequencing depth by the median of `"ratios"`, by that median among the
            `"steady"` half of the genes, or by `"totals"`.
        top: The most genes to use when no regulators are named.
        factors: The most hidden factors, up to 14. The data choose how many are used. By default
            8, rising to 14 from 200 to 350 targets.
        chains: Independent runs to compare. By default 4, or 2 above ten million pairs.
        max_sweeps: Give up on convergence here. The default falls with the size of the problem.
        rng: A seed or a NumPy generator. With none, the seed drawn is recorded in the result.
        threads: By default, all that this process may use. The result does not depend on it.
        progress: Called with the name of a stage, its steps done and its steps in all.
        client: A `dask.distributed.Client`, to work on its cluster. The result is the same.
        checkpoint: A folder to save the run in. The same call then goes on from there.

    Raises:
        InputError: If the data or an option cannot be used.
    """
    job = Job.start(
        rng=rng, threads=threads, progress=progress, client=client, checkpoint=checkpoint
    )
    _check_sampler_options(factors, chains, max_sweeps)
    require_choice("prior", prior, ("spike_slab", "horseshoe"))
    require_choice("family", family or "nb", ("nb", "gaussian"))
    require_choice("normalisation", normalisation, get_args(Normalisation))
    require_between(2, top=top)
    data = read_expression(data, counts=True if family == "nb" else None)
    family = family or ("nb" if data.is_counts else "gaussian")
    if not data.is_counts and (family == "nb" or prior == "horseshoe"):
        raise InputError(f"{data.source} holds log values, but the model asked for needs counts")
    inputs = [inputs] if isinstance(inputs, str) else list(inputs or ())
    clusters = None
    if isinstance(targets, Clusters):
        clusters, targets = targets, _clustered_genes(targets, data, edge_prior is not None)
    extras = inputs or knockouts or edge_prior is not None or clusters is not None
    if prior == "horseshoe" and (extras or family == "gaussian"):
        raise InputError(
            "the horseshoe takes no inputs, edge prior, knockouts, clusters or Gaussian family"
        )

    design = read_design(data)
    choice = choose_genes(data, regulators, targets, top)
    if choice.note:
        _log.info(choice.note)
    names = choice.targets if clusters is None else pd.Index(module_names(clusters))
    chains = chains or (2 if len(names) * len(choice.regulators) > _MANY_PAIRS else 4)
    check_network_memory(
        data,
        regulators=len(choice.regulators),
        targets=len(names),
        points=len(design.times),
        horseshoe=prior == "horseshoe",
        chains=chains,
        threads=job.threads,
    )
    absent = find_knockouts(data, knockouts or {}, design)
    genes = choice.regulators.union(choice.targets, sort=False)
    depths = size_factors(data.values.to_numpy(), method=normalisation) if data.is_counts else None
    logs_only = prior == "horseshoe" or clusters is not None
    levels = measure_levels(
        data, genes, design, depths, absent, as_counts=family == "nb", logs_only=logs_only
    )
    of_targets = levels.take(genes.get_indexer(choice.targets))
    question = Question(
        design=design,
        regulators=pd.DataFrame(levels.logs[: len(choice.regulators)], choice.regulators),
        targets=names,
        levels=module_levels(clusters, choice.targets, of_targets) if clusters else of_targets,
        inputs=read_inputs(data, inputs, design),
        listed=list_edges(data, edge_prior, choice),
    )

    settings: dict[str, Any] = {
        "prior": prior,
        "family": family,
        "normalisation": normalisation,
        "top": top,
        "counts": data.is_counts,
        "seed": job.seed,
        "version": __version__,
        "input_digest": data.digest(),
    }
    if prior == "horseshoe" and depths is not None:
        counts = data.values.loc[choice.targets].to_numpy()
        findings = fit_paper_model(question, counts, depths, job)
    else:
        if factors is None:
            factors = min(max(len(names) // 25, 8), core.network.MOST_FACTORS)
        findings = fit_spike_slab(
            question, job, factors=factors, chains=chains, max_sweeps=max_sweeps
        )
        settings |= {
            "inputs": inputs,
            "largest_doses": largest_doses(data, inputs),
            "edge_prior": edge_prior is not None,
            "knockouts": {
                gene: sorted(set(design.conditions[at].tolist())) for gene, at in absent.items()
            },
            "factors": factors,
            "chains": chains,
            "max_sweeps": max_sweeps,
        }
    return assemble(data, choice, question, findings, settings)


def _clustered_genes(clusters: Clusters, data: Expression, has_prior: bool) -> pd.Index:
    if has_prior:
        raise InputError("an edge prior names genes, so it cannot be used with clusters as targets")
    if len(missing := clusters.values.index.difference(data.values.index)):
        raise InputError(f"{data.source} lacks the clustered genes {name_some(missing)}")
    return clusters.values.index


def _check_sampler_options(factors: int | None, chains: int | None, max_sweeps: int | None) -> None:
    for name, value, least, most in [
        ("factors", factors, 0, core.network.MOST_FACTORS),
        ("chains", chains, 1, 1000),
        ("max_sweeps", max_sweeps, _LEAST_SWEEPS, 10**8),
    ]:
        if value is not None:
            require_whole(name, value, least, most)
