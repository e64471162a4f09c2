"""Networks of the size in Thorne (2018), and the horseshoe with many regulators."""

import pytest

import genetide as gt
from speed import jobs
from speed.cases import SEEDS, NetworkCase, judge
from speed.meter import CORES, REPEATS
from speed.methods import NETWORK_PEERS, NUTS, ours

METHODS = [
    ours(jobs.DEFAULT, "network"),
    ours(jobs.BRIEF, "network", max_sweeps=96),
    ours(jobs.HORSESHOE, "network", prior="horseshoe"),
    *NETWORK_PEERS,
]


@pytest.fixture(scope="module")
def cases(tmp_path_factory, pick):
    return [
        NetworkCase.write(
            tmp_path_factory.mktemp("network"), gt.simulate_network(genes=pick(50, 6), rng=seed)
        )
        for seed in pick(SEEDS, SEEDS[:1])
    ]


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def bench_small_network(meter, cases, method):
    repeats = 1 if method.is_peer else REPEATS
    answers = meter.worker(jobs.NETWORK, method, [case.folder for case in cases] * repeats)
    meter.record(**judge(cases, answers[: len(cases)]))


def bench_nuts(meter, cases, pick, tmp_path):
    whole, sample = cases[0], pick(min(4 * CORES, 50), 2)
    case = NetworkCase.write(tmp_path / "case", whole.simulation, sample)
    meter.worker(jobs.NETWORK, NUTS, [case.folder])
    meter.record(timed=sample, of=len(whole.targets))


@pytest.mark.parametrize(
    ("name", "regulators"), [(jobs.FEW_REGULATORS, 300), (jobs.MANY_REGULATORS, 3000)]
)
def bench_wide_horseshoe(meter, pick, tmp_path, name, regulators):
    simulation = gt.simulate_network(genes=regulators, rng=SEEDS[0])
    case = NetworkCase.write(tmp_path / "case", simulation, pick(40, 4))
    meter.worker(jobs.WIDE, ours(name, "network", prior="horseshoe"), [case.folder] * REPEATS)
