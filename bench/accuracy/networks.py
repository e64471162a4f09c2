"""Measure the default network model, and print the tables of docs/network-accuracy.md.

GENETIDE_DATA names a folder with dream4/ and bsubtilis/. Without it, only the simulated
parts run.
"""

import argparse
import logging
import os
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import genetide as gt

DATA = Path(os.environ["GENETIDE_DATA"]) if os.environ.get("GENETIDE_DATA") else None
ENDS = ["regulator", "target"]
SEEDS = range(8101, 8106)
Row = dict[str, Any]

CASES: dict[str, dict[str, Any]] = {
    "Paired series": {},
    "The same at 7 times": {"times": 7},
    "About 7 reads a gene": {"means": 7},
    "Genes keep half of a change": {"persistence": 0.5},
    "No hubs": {"hubs": False},
    "Twice the effects": {"effect": 0.6},
    "4 conditions, unpaired": {
        "conditions": 4,
        "paired": False,
        "persistence": 0.5,
        "dispersions": 0.03,
    },
    "Edges and hidden factors": {"confounding": "factors"},
}
NULLS = {"noise": None, "drift": "drift", "smooth trends": "smooth", "hidden factors": "factors"}


def is_among(edges: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(edges[ENDS]).isin(pd.MultiIndex.from_frame(others[ENDS]))


def precision(edges: pd.DataFrame, truth: pd.DataFrame) -> float:
    hits = is_among(edges, truth)
    return (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / len(truth)


def mean_of(rows: list[Row]) -> Row:
    return pd.DataFrame(rows).mean().to_dict()


def cases() -> Iterator[Row]:
    """Accuracy and false calls, then the calibration over all those runs."""
    kinds = CASES | {
        f"No edges: {name}, {times} times": {"parents": 0, "confounding": kind, "times": times}
        for (name, kind), times in product(NULLS.items(), (20, 7))
    }
    everything = []
    for name, options in kinds.items():
        rows = []
        for seed in SEEDS:
            simulation = gt.simulate_network(rng=seed, **options)
            network, truth = gt.infer_network(simulation.data, rng=1), simulation.truth
            edges = network.edges.assign(true=is_among(network.edges, truth))
            everything.append(edges[edges["probability"] > 0.1])
            row = {"Average precision": precision(edges, truth) if len(truth) else np.nan}
            for cut in (0.5, 0.95):
                calls = edges["true"][edges["probability"] >= cut]
                row |= {f"Calls at {cut}": len(calls), f"False at {cut}": (~calls).sum()}
            chosen = is_among(network.select(fdr=0.1), truth)
            rows.append(row | {"Selected": len(chosen), "False selected": (~chosen).sum()})
        yield {"Case": name} | mean_of(rows)
    edges = pd.concat(everything)
    for tenth, inside in edges.groupby((edges["probability"] * 10).astype(int).clip(upper=9)):
        yield {
            "Probability": f"{tenth / 10} to {(tenth + 1) / 10}",
            "Edges": len(inside),
            "Mean probability": inside["probability"].mean(),
            "True": inside["true"].mean(),
        }


def designs() -> Iterator[Row]:
    """The share of the true edges that `select(fdr=0.1)` finds."""
    layouts = [
        (False, 1, 2),
        (False, 1, 6),
        (False, 4, 2),
        (False, 4, 6),
        (True, 1, 3),
        (True, 1, 6),
    ]
    for paired, conditions, replicates in layouts:
        row: Row = {"Replicates": f"{replicates} {'paired' if paired else 'unpaired'}"}
        row["Conditions"] = conditions
        for times in (6, 12, 24):
            found = []
            for seed in SEEDS:
                simulation = gt.simulate_network(
                    times=times,
                    replicates=replicates,
                    conditions=conditions,
                    paired=paired,
                    persistence=0.3,
                    dispersions=0.05,
                    rng=seed,
                )
                network = gt.infer_network(simulation.data, max_sweeps=256, rng=1)
                found.append(is_among(simulation.truth, network.select(fdr=0.1)).mean())
            row[f"{times} times"] = f"{np.mean(found):.0%}"
        yield row


def priors() -> Iterator[Row]:
    """A prior of half the true edges and as many false ones, and the same prior shuffled."""
    for name in ("Paired series", "The same at 7 times", "No hubs"):
        rows = []
        for seed in SEEDS:
            simulation, rng = gt.simulate_network(rng=seed, **CASES[name]), np.random.default_rng(0)
            truth, genes = simulation.truth, simulation.data.values.index
            plain = gt.infer_network(simulation.data, rng=1).edges
            known = truth.sample(frac=0.5, random_state=rng)
            false = plain[~is_among(plain, truth)].sample(len(known), random_state=rng)
            prior = pd.concat([known[ENDS], false[ENDS]])
            shuffled = prior.replace(dict(zip(genes, rng.permutation(genes), strict=True)))
            helped, misled = (
                gt.infer_network(simulation.data, edge_prior=table, rng=1).edges
                for table in (prior, shuffled)
            )
            others = truth[~is_among(truth, known)]
            rows.append(
                {
                    "No prior": precision(plain, truth),
                    "Prior": precision(helped, truth),
                    "Shuffled prior": precision(misled, truth),
                    "Unlisted edges, no prior": precision(plain[~is_among(plain, prior)], others),
                    "Unlisted edges, prior": precision(helped[~is_among(helped, prior)], others),
                }
            )
        yield {"Case": name} | mean_of(rows)


def dream4(folder: Path) -> Iterator[Row]:
    for size in (10, 100):
        rows = []
        for number in (1, 2, 3):
            case = folder / f"dream4/size{size}_{number}"
            data = gt.read_expression(case / "expression.tsv", case / "samples.tsv")
            truth = pd.read_csv(case / "truth.tsv", sep="\t")
            rows.append(
                {
                    name: precision(gt.infer_network(data, inputs=inputs, rng=1).edges, truth)
                    for name, inputs in (("With inputs", ["treatment"]), ("Without", []))
                }
            )
        yield {"Size": size} | mean_of(rows)


def bsubtilis(folder: Path) -> Iterator[Row]:
    """The gold standard's regulators and 400 of its targets; half of its edges as a prior."""
    folder = folder / "bsubtilis"
    data = gt.read_expression(folder / "counts.tsv", folder / "samples.tsv", condition="strain")
    gold = pd.read_csv(folder / "gold.tsv", sep="\t")[ENDS].drop_duplicates()
    gold = gold[gold.isin(set(data.values.index)).all(axis=1)].query("regulator != target")
    ranking = gt.changing_genes(data).index
    targets = ranking[ranking.isin(gold["target"])][:400]
    gold = gold[gold["target"].isin(targets)]
    known = gold.sample(frac=0.5, random_state=0)
    for name, prior in (("None", None), ("Half of the gold standard", known)):
        edges = gt.infer_network(
            data, regulators=gold["regulator"].unique(), targets=targets, edge_prior=prior, rng=1
        ).edges
        for scope, some in (("All", edges), ("Not in that half", edges[~is_among(edges, known)])):
            row: Row = {"Prior": name, "Edges": scope}
            row["Best 100"] = is_among(some[:100], gold).sum()
            for cut in (0, 0.001, 0.01, 0.1, 0.5):
                hits = is_among(some[some["probability"] >= cut], gold)
                row[f"From {cut}"] = f"{hits.sum():,} of {len(hits):,}"
            yield row


def main() -> None:
    simulated = {"cases": cases, "designs": designs, "priors": priors}
    real = {part.__name__: partial(part, DATA) for part in (dream4, bsubtilis)} if DATA else {}
    parts = simulated | real
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default: {' '.join(parts)}")
    logging.getLogger("genetide").setLevel(logging.ERROR)
    for part in parser.parse_args().parts or parts:
        header: list[str] = []
        for row in parts[part]():
            if list(row) != header:
                header = list(row)
                print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
            print(f"| {' | '.join(map(_cell, row.values()))} |", flush=True)


def _cell(value: Any) -> str:
    return f"{value:.3g}".replace("nan", "") if isinstance(value, float) else str(value)


if __name__ == "__main__":
    main()
