"""Two threads against one, and each instruction set that is built and that this machine runs."""

import pytest

import genetide as gt
from genetide._native import AVAILABLE
from speed import jobs
from speed.cases import SEEDS, write_inputs
from speed.meter import CORES, REPEATS
from speed.methods import ours


@pytest.fixture(scope="module")
def folders(tmp_path_factory, pick):
    simulations = {
        "small": gt.simulate_network(genes=pick(50, 10), rng=SEEDS[0]),
        "network": gt.simulate_network(genes=pick(1000, 20), regulators=pick(100, 5), rng=SEEDS[0]),
        "cluster": gt.simulate_clusters(genes=pick(6000, 200), rng=SEEDS[0]),
    }
    folders = {name: tmp_path_factory.mktemp(name) for name in simulations}
    for name, simulation in simulations.items():
        write_inputs(folders[name], simulation)
    return folders


@pytest.mark.parametrize("threads", [count for count in jobs.THREADS if count <= CORES])
@pytest.mark.parametrize("call", ["network", "cluster"])
def bench_threads(meter, folders, pick, call, threads):
    job, options = {
        "network": (jobs.NETWORK_THREADS, {"max_sweeps": pick(192, 96)}),
        "cluster": (jobs.CLUSTER_THREADS, {"sweeps": pick(1000, 50)}),
    }[call]
    method = ours(jobs.THREADS[threads], call, threads=threads, **options)
    meter.worker(job, method, [folders[call]])


@pytest.mark.parametrize("instruction_set", AVAILABLE)
@pytest.mark.parametrize(
    ("job", "case", "call", "options"),
    [
        ("network, 50 genes, 192 sweeps", "small", "network", {"max_sweeps": 192}),
        ("horseshoe, 50 genes", "small", "network", {"prior": "horseshoe"}),
        ("cluster, 6,000 x 10, 300 sweeps", "cluster", "cluster", {"sweeps": 300}),
    ],
)
def bench_instruction_sets(meter, folders, job, case, call, options, instruction_set):
    meter.worker(
        f"Instructions: {job}",
        ours(f"genetide, {instruction_set}", call, **options),
        [folders[case]] * REPEATS,
        GENETIDE_INSTRUCTION_SET=instruction_set,
    )
