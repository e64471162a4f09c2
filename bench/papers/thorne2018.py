"""Repeat the experiments of Thorne, BMC Bioinformatics 19:127 (2018), and print the results.

GENETIDE_DATA names a folder with yeast_network/edges.tsv, human_moments/mean_dispersion.tsv and
fission/. Without it, the simulator's own wiring and moments stand in, and there is no real data.
"""

import argparse
import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import average_precision_score, matthews_corrcoef, roc_auc_score
from thorne2018_lasso import LASSOS

import genetide as gt

DATA = Path(os.environ["GENETIDE_DATA"]) if os.environ.get("GENETIDE_DATA") else None
CALLED = 0.95
TOP_GENES = 25


def subnetwork(yeast: nx.DiGraph, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """Grow a module from a random regulator, by the neighbour that adds most to its modularity.

    As in GeneNetWeaver, the choice is made at random among the best: here the best fifth.
    """
    links = yeast.to_undirected()
    whole = max(nx.connected_components(links), key=len)
    module = [str(rng.choice(sorted(gene for gene in whole if yeast.out_degree(gene))))]
    while len(module) < size:
        share = nx.volume(links, module) / (2 * links.number_of_edges())
        gains = {
            gene: len(set(module).intersection(links[gene])) - share * links.degree(gene)
            for gene in sorted(nx.node_boundary(links, module))
        }
        ranked = sorted(gains, key=gains.__getitem__, reverse=True)
        module.append(ranked[rng.integers(len(ranked) // 5 + 1)])
    return pd.DataFrame(sorted(yeast.subgraph(module).edges), columns=["regulator", "target"])


def simulations(size: int, networks: int, repeats: int) -> Iterator[gt.Simulation]:
    """Each network keeps its effects, and each repeat draws new means, dispersions and counts."""
    if DATA:
        yeast = nx.read_edgelist(DATA / "yeast_network/edges.tsv", create_using=nx.DiGraph)
        yeast.remove_edges_from(list(nx.selfloop_edges(yeast)))
        human = pd.read_csv(DATA / "human_moments/mean_dispersion.tsv", sep="\t")
        human = human[human["mean"] >= 20]
    for number in range(networks):
        rng = np.random.default_rng([2018, size, number])
        wiring = subnetwork(yeast, size, rng) if DATA else None
        first = gt.simulate_network(genes=size, wiring=wiring, rng=rng)
        for _ in range(repeats):
            moments = {}
            if DATA:
                drawn = human.sample(size, random_state=rng)
                moments = {"means": drawn["mean"], "dispersions": drawn["dispersion"].clip(0.02, 2)}
            genes = first.data.values.index
            yield gt.simulate_network(genes=genes, wiring=first.truth, **moments, rng=rng)


def ours(data: gt.Expression, prior: str) -> tuple[np.ndarray, np.ndarray]:
    """Scores and calls, as regulators x targets."""
    edges = gt.infer_network(data, prior=prior, rng=1, threads=1).edges
    genes = data.values.index
    at = genes.get_indexer(edges["regulator"]), genes.get_indexer(edges["target"])
    scores, calls = np.zeros((len(genes),) * 2), np.zeros((len(genes),) * 2, bool)
    scores[at], calls[at] = np.arange(len(edges), 0, -1), edges["probability"] >= CALLED
    return scores, calls


PRIORS = {
    "genetide, default": partial(ours, prior="spike_slab"),
    "genetide, horseshoe": partial(ours, prior="horseshoe"),
}


def score(simulation: gt.Simulation, method: Callable) -> dict[str, float]:
    logging.getLogger("genetide").setLevel(logging.ERROR)
    genes = simulation.data.values.index
    true = np.zeros((len(genes),) * 2, bool)
    true[tuple(genes.get_indexer(simulation.truth[end]) for end in ("regulator", "target"))] = True
    pairs = ~np.eye(len(genes), dtype=bool)
    true, scores, calls = (table[pairs] for table in (true, *method(simulation.data)))
    return {
        "partial ROC": roc_auc_score(true, scores, max_fpr=0.05),
        "PR area": average_precision_score(true, scores),
        "MCC": matthews_corrcoef(true, calls),
        "calls": calls.sum(),
        "false": (calls & ~true).sum(),
    }


def synthetic(size: int, count: int, methods: dict[str, Callable], workers: int) -> None:
    cases = list(simulations(size, networks=count, repeats=count))
    edges = np.mean([len(case.truth) for case in cases])
    wiring = "yeast" if DATA else "random"
    print(f"\n{size} genes, {wiring} wiring with {edges:.0f} edges: mean (sd) of {len(cases)} sets")
    for name, method in methods.items():
        table = pd.DataFrame(Parallel(workers)(delayed(score)(case, method) for case in cases))
        cells = [f"{k} {v.mean():.2f} ({v.std(ddof=0):.2f})" for k, v in table.items()]
        print(f"  {name:40}", "  ".join(cells), flush=True)


def real(folder: Path) -> None:
    """The paper's analysis of its 25 most changing genes, and what becomes of it under controls."""
    data = gt.read_expression(
        folder / "counts.tsv",
        folder / "samples.tsv",
        time="minute",
        condition="strain",
        annotations=folder / "genes.tsv",
    )
    change = gt.changing_genes(data).query("q_value < 0.05")
    genes = change["fold_change"].nlargest(TOP_GENES).index
    names = data.genes["symbol"].fillna(data.genes.index.to_series())
    print(f"\nFission yeast: {TOP_GENES} of {len(change):,} changing genes:", *names[genes])

    # The paper takes each replicate for a series of its own.
    paired = data.samples.assign(series=data.samples["replicate"])
    analyses = {
        "horseshoe, replicates as series": ("horseshoe", paired),
        "the same with time reversed": ("horseshoe", paired.assign(time=-paired["time"])),
        "horseshoe, replicates pooled": ("horseshoe", data.samples),
        "default prior": ("spike_slab", data.samples),
    }
    for number, (title, (prior, samples)) in enumerate(analyses.items()):
        table = replace(data, samples=samples)
        edges = gt.infer_network(table, regulators=genes, targets=genes, prior=prior, rng=1).edges
        edges = edges.assign(**{end: edges[end].map(names) for end in ("regulator", "target")})
        calls = edges[edges["probability"] >= CALLED]
        graph = nx.DiGraph(calls[["regulator", "target"]].to_numpy().tolist())
        graph.add_nodes_from(names[genes])
        print(f"\n{title}: {len(calls)} calls; best probability {edges['probability'].max():.2f}")
        if len(calls):
            print("  most targets:", leaders(dict(graph.out_degree)))
            print("  betweenness:", leaders(nx.betweenness_centrality(graph)))
        if number == 0:
            target = edges["target"].iloc[0]
            effects = edges[edges["target"] == target][["regulator", "effect", "lower", "upper"]]
            print(f"  coefficients for {target}, the target of the clearest edge:")
            print(effects.round(2).to_string(index=False))


def leaders(values: dict[str, float]) -> str:
    return ", ".join(f"{k} {v:.2g}" for k, v in pd.Series(values).nlargest(4).items() if v)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--quick", action="store_true", help="one simulated set of 10 genes")
    add("--only", choices=["priors", "lasso", "real"], help="one part (default: all)")
    add("--workers", type=int, default=-1, metavar="N", help="processes (default: all cores)")
    args = parser.parse_args()
    parts = {"priors": PRIORS, "lasso": LASSOS}
    methods = parts.get(args.only, {}) if args.only else PRIORS | LASSOS
    for size in ([10] if args.quick else [25, 50]) if methods else []:
        synthetic(size, 1 if args.quick else 5, methods, 1 if args.quick else args.workers)
    if args.only in (None, "real"):
        if DATA:
            real(DATA / "fission")
        else:
            print("\nNo real data: GENETIDE_DATA is not set.")


if __name__ == "__main__":
    main()
