"""The regression that the core samples, in its layout and its units."""

from dataclasses import dataclass

import numpy as np

from genetide.network.design import Design
from genetide.network.leaders import find_leaders
from genetide.network.question import Question
from genetide.network.tracks import Tracks
from genetide.runtime.algebra import product

# The least noise that a target is expected to have, as a share of its variance. It keeps the
# regression within what single precision resolves.
_LEAST_NOISE = 1e-3
# The largest share of a leader's variance that may be error of measurement.
_MOST_ERROR = 0.3
# No level of a regulator lies further from its median than this many times the second furthest.
_LONE_EXTREME = 1.5
# Hub moves weigh and sum every pair at every sweep. Up to so many they reach a precision sooner
# than shortlists do, within some 500 MB. Each target counts for 64 pairs more than it has.
_MOST_HUB_PAIRS = 750_000
# Without hub moves, a visit weighs about so many of the regulators. With the factors and parents
# they fit one of the core's blocks of 64 columns. Up to two blocks cost no more than such a list.
_SHORTLIST, _FEWEST_TO_SHORTLIST = 40, 112


@dataclass(frozen=True)
class Problem:
    """The fields of the core's `Problem`, and `unit`, by which the levels were divided."""

    rows: np.ndarray
    steps: np.ndarray
    duration: float
    factors: int
    inputs: int
    drives: np.ndarray
    smoothing: np.ndarray
    responses: np.ndarray
    counting: np.ndarray
    expected_noise: np.ndarray
    own: np.ndarray
    listed: np.ndarray
    leaders: np.ndarray
    leader_spreads: np.ndarray
    moves_hubs: bool
    shortlist: int
    unit: float

    @property
    def first_gene(self) -> int:
        """Among the candidates, which are factors, then inputs, then regulators."""
        return self.factors + self.inputs


def pose_problem(question: Question, tracks: Tracks, factors: int) -> Problem:
    """Centre and scale the levels, and mix them into rows."""
    design, targets, own = question.design, question.levels, question.own
    regulators, inputs = question.regulators.to_numpy(), question.inputs.to_numpy(float)
    sites = targets.sites - targets.sites.mean(axis=1, keepdims=True)
    unit = float(np.sqrt(np.square(sites).mean())) or 1.0
    regulators = _without_lone_extremes(regulators)
    regulators = (regulators - regulators.mean(axis=1, keepdims=True)) / unit
    responses = product(sites, tracks.mixing) / unit

    gaps = np.isinf(targets.counting)
    counting = product(np.where(gaps, 0, targets.counting), np.square(tracks.mixing)) / unit**2
    in_gap = product(gaps, np.abs(tracks.mixing)) > 0
    left = _left_by_own_past(responses, ~in_gap, tracks)
    # Counting noise is relative to the biological noise of one sample, whose scale is learned.
    per_sample = (left - counting[:, tracks.is_step].mean(axis=1)) / _mean_share(tracks)
    biological = np.maximum(np.maximum(per_sample, 0.1 * left), targets.dispersion / unit**2)
    counting = np.where(in_gap, np.inf, counting / biological[:, None])

    first_gene = factors + len(inputs)
    listed = question.listed.copy()
    listed["candidate"] += first_gene
    smoothing = np.vstack([np.zeros_like(inputs), product(regulators, _smoothing_change(design))])
    mixed = product(regulators, tracks.mixing)
    leaders = find_leaders(responses, mixed, tracks)
    moves_hubs, shortlist = choose_moves(len(responses), len(smoothing))
    return Problem(
        rows=tracks.rows,
        steps=tracks.steps,
        duration=tracks.duration,
        factors=factors,
        inputs=len(inputs),
        drives=_floats(tracks.before(np.vstack([inputs, regulators])).T),
        smoothing=_floats(tracks.before(smoothing).T),
        responses=_floats(responses),
        counting=_floats(counting),
        expected_noise=_floats(left),
        own=np.where(own < 0, -1, own + first_gene).astype(np.int32),
        listed=listed,
        leaders=(first_gene + leaders).astype(np.int32),
        leader_spreads=_floats(
            np.sqrt(_MOST_ERROR * (mixed[leaders] ** 2 / tracks.rows["sampling"]).mean(axis=1))
        ),
        moves_hubs=moves_hubs,
        shortlist=shortlist,
        unit=unit,
    )


def choose_moves(targets: int, drives: int) -> tuple[bool, int]:
    """Whether the chains move hubs, and the length of their shortlists, if any."""
    if targets * (drives + 64) < _MOST_HUB_PAIRS:
        return True, 0
    return False, _SHORTLIST if drives >= _FEWEST_TO_SHORTLIST else 0


def _without_lone_extremes(levels: np.ndarray) -> np.ndarray:
    """Or one bad library, and the bad one after it, would pass for a hub and its targets."""
    centre = np.median(levels, axis=1, keepdims=True)
    reach = _LONE_EXTREME * np.sort(np.abs(levels - centre), axis=1)[:, -2, None]
    return levels.clip(centre - reach, centre + reach)


def _floats(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)


def _mean_share(tracks: Tracks) -> float:
    """The geometric mean of the rows' variances, where that of a series is 1."""
    return float(np.exp(np.log(tracks.rows["process"][tracks.is_step]).mean()))


def _left_by_own_past(responses: np.ndarray, seen: np.ndarray, tracks: Tracks) -> np.ndarray:
    """By target, the variance of a typical row after regression on the row before it."""
    weight = (seen / tracks.rows["process"])[:, tracks.is_step]
    now, past = responses[:, tracks.is_step], np.roll(responses, 1, axis=1)[:, tracks.is_step]
    common = tracks.rows["common"][tracks.is_step]

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (weight * a * b).sum(axis=1, keepdims=True)

    now, past = (x - common * dot(x, common) / (dot(common, common) + 1e-12) for x in (now, past))
    slope = (dot(now, past) / (dot(past, past) + 1e-12)).clip(0, 1)
    errors = now - slope * past
    left = dot(errors, errors)[:, 0] / np.maximum((weight > 0).sum(axis=1) - 2, 1)
    # With hardly any steps the regression fits exactly, and says nothing of the noise.
    variance = np.square(responses).mean(axis=1)
    left = np.where((weight > 0).sum(axis=1) > 3, left * _mean_share(tracks), variance)
    return np.maximum(left, _LEAST_NOISE * np.maximum(variance, 1e-3))


def _smoothing_change(design: Design) -> np.ndarray:
    """Points x points: what moving each value halfway to its neighbours' line would add to it."""
    change = np.zeros((len(design.times),) * 2)
    for course in design.courses:
        points = np.array(course)
        if len(points) < 3:
            continue
        earlier, middle, later = points[:-2], points[1:-1], points[2:]
        share = (design.times[middle] - design.times[earlier]) / (
            design.times[later] - design.times[earlier]
        )
        change[earlier, middle], change[later, middle] = 1 - share, share
        change[middle, middle] = -1
    return change / 2
