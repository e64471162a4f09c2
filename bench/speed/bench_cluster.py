"""Clusters of the size in Vogl et al. (2005), and of ten times as many genes."""

import pytest

import genetide as gt
from speed import jobs
from speed.cases import SEEDS, ClusterCase, judge
from speed.methods import BAYESM, CLUSTER_PEERS, ours

METHODS = [
    ours(jobs.DEFAULT, "cluster"),
    ours(jobs.SPHERICAL, "cluster", model="spherical"),
    *CLUSTER_PEERS,
]
PEER_SWEEPS = 500


@pytest.fixture(scope="module")
def cases(tmp_path_factory, pick):
    genes, clusters = pick((6000, 40), (200, 3))
    return [
        ClusterCase.write(
            tmp_path_factory.mktemp("clusters"),
            gt.simulate_clusters(genes=genes, clusters=clusters, rng=seed),
            clusters=clusters,
            most=2 * clusters,
            sweeps=PEER_SWEEPS,
        )
        for seed in SEEDS[: pick(2, 1)]
    ]


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def bench_to_the_end(meter, cases, method):
    answers = meter.worker(jobs.CLUSTER, method, [case.folder for case in cases])
    meter.record(**judge(cases, answers))


def bench_our_sweep(meter, cases, pick):
    """One chain on one thread, as bayesm runs. Starting and summarising are shared out."""
    sweeps = pick(20_000, 100)
    options = {"model": "spherical", "chains": 1, "threads": 1, "sweeps": sweeps}
    method = ours(jobs.SPHERICAL, "cluster", **options)
    answers = meter.worker(jobs.SWEEP, method, [cases[0].folder])
    meter.record(accuracy=cases[0].accuracy(answers[0]), sweeps=sweeps)


def bench_peer_sweep(meter, cases):
    answers = meter.worker(jobs.SWEEP, BAYESM, [cases[0].folder])
    meter.record(accuracy=cases[0].accuracy(answers[0]), sweeps=PEER_SWEEPS)


@pytest.mark.parametrize(
    ("name", "genes"),
    [(jobs.FEW_GENES, 6000), (jobs.MANY_GENES, 60_000), (jobs.MANY_GENES_COMMAND, 60_000)],
)
def bench_many_genes(meter, pick, tmp_path, name, genes):
    simulation = gt.simulate_clusters(genes=genes // pick(1, 50), times=24, rng=SEEDS[0])
    case, sweeps = ClusterCase.write(tmp_path / "case", simulation), pick(1000, 50)
    method = ours(name, "cluster", sweeps=sweeps)
    if name == jobs.MANY_GENES_COMMAND:
        method = ours(name, "command", arguments=["cluster", f"--sweeps={sweeps}"])
    answers = meter.worker(jobs.LARGE, method, [case.folder])
    meter.record(**judge([case], answers) | {"unconverged": 0})
