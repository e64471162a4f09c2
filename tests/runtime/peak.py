"""Prints the estimate and the peak memory of one call: `peak.py ANALYSIS SIMULATION OPTIONS`."""

import json
import re
import sys
from pathlib import Path

import genetide as gt
from genetide.clustering import memory as cluster_memory
from genetide.network import memory as network_memory


def status(name):
    return 1024 * int(re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


analysis, simulation, options = getattr(gt, sys.argv[1]), *map(json.loads, sys.argv[2:])
estimates = []
for module in (cluster_memory, network_memory):
    module.require_memory = lambda needed, *_: estimates.append(needed)
for size in ({"genes": 20, "clusters": 2}, {}):  # the small call loads the libraries
    data = gt.simulate_clusters(**simulation | size, rng=1).data
    lists = (
        {"regulators": data.values.index[: options["regulators"]]}
        if "regulators" in options
        else {}
    )
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status("VmRSS")
    analysis(data, **options | lists, rng=1, threads=1)
print(estimates[-1], status("VmHWM") - before)
