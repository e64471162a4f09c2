"""Small runs of each model, and a way to tell that two of them ended alike."""

from dataclasses import fields
from functools import cache, partial

import numpy as np
import pandas as pd

import genetide as gt


@cache
def profiles(rng=1):
    return gt.simulate_clusters(genes=150, clusters=4, missing=0.03, rng=rng).data


@cache
def courses(rng=1):
    return gt.simulate_network(genes=40, times=8, replicates=2, effect=0.6, rng=rng).data


ANALYSES = {
    "cluster": (partial(gt.cluster, sweeps=200), profiles),
    "network": (partial(gt.infer_network, max_sweeps=260, chains=2), courses),
    "horseshoe": (partial(gt.infer_network, prior="horseshoe"), courses),
}


def run(name, data=None, **options):
    analysis, example = ANALYSES[name]
    return analysis(example() if data is None else data, **{"rng": 7, "threads": 1} | options)


expected = cache(run)


def assert_same(result, other):
    """To the last bit, in every field."""
    for field in fields(result):
        one, two = getattr(result, field.name), getattr(other, field.name)
        if isinstance(one, pd.DataFrame | pd.Series | pd.Index):
            assert one.equals(two), field.name
        else:
            np.testing.assert_equal(one, two, field.name)
