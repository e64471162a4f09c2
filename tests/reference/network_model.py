"""The default network model written out with dense matrices, and its prior. No filter, no core."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.linalg import expm

from genetide._native import core
from genetide.network.problem import Problem

STARTS, RESUMES = core.network.STARTS, core.network.RESUMES
SHIFTS, LEVELS = (0, 3, 5, 8), (8, 4, 8, 8)
NOISE_BELIEF, INTERCEPT_VARIANCE, SLOTS = 6, 4, 8
STEPS, DURATION = (0.5, 1.0, 2.0), 9.0
# A mean course that a series leaves halfway, and one contrast.
ROWS = np.array(
    [(step, 1, 0.5, 0.5) for step in (STARTS, 1, 0, 1, 2)]
    + [(step, 1, 1.0, 1.0) for step in (RESUMES, 1, 1, 0, 2)]
    + [(step, 0, 2.0, 2.0) for step in (STARTS, 1, 0, 1, 2)],
    core.network.ROW,
)


def small_problem(rng, *, targets, regulators, factors, inputs):
    """Uneven steps, a gap, counting noise, look-alike regulators and listed edges."""
    columns = inputs + regulators
    drives = rng.normal(size=(len(ROWS), columns))
    drives[:, -1] = 0.9 * drives[:, -2] + 0.4 * drives[:, -1]
    smoothing = 0.7 * rng.normal(size=drives.shape) * (np.arange(columns) >= inputs)
    counting = rng.uniform(0, 0.6, (targets, len(ROWS)))
    counting[0, 3] = np.inf
    first_gene, is_step = factors + inputs, (ROWS["step"] >= 0)[:, None]
    last = first_gene + regulators - 1
    listed = [(target, last - target % 2, 1 + target % 2) for target in range(targets)]
    return Problem(
        rows=ROWS,
        steps=np.float32(STEPS),
        duration=DURATION,
        factors=factors,
        inputs=inputs,
        drives=np.float32(drives * is_step),
        smoothing=np.float32(smoothing * is_step),
        responses=np.float32(rng.normal(0, 0.5, (targets, len(ROWS)))),
        counting=np.float32(counting),
        expected_noise=np.full(targets, 0.4, np.float32),
        own=np.int32([first_gene] + [-1] * (targets - 1)),
        listed=np.array(listed, core.network.LISTED_EDGE),
        leaders=np.int32([last, last - 2]),
        leader_spreads=np.float32([1.5, 2.5]),
        moves_hubs=True,
        shortlist=0,
        unit=1.0,
    )


def grid_point(levels):
    return sum(int(level) << shift for level, shift in zip(levels, SHIFTS, strict=True))


@cache
def _linear_maps(point):
    """What drives and first rows add to the responses, and the covariance of the process."""
    persistence, carried, size, scale = (core.network.grid_values(point, axis) for axis in range(4))
    smooth = point >> SHIFTS[3] >= 4
    pull = np.array([[0, 1], [-1, -1.2]]) if smooth else -np.eye(2)
    count = len(ROWS)
    of_drives, of_starts, of_process = np.zeros((3, count, count))
    clock = np.cumsum([STEPS[step] if step >= 0 else 0 for step in ROWS["step"]])
    for i, row in enumerate(ROWS):
        if row["step"] < 0:
            of_starts[i, i] = 1
            continue
        keep = persistence ** STEPS[row["step"]]
        for matrix in (of_drives, of_starts, of_process):
            matrix[i] = keep * matrix[i - 1]
        of_drives[i, i] = (1 - keep) / (1 - persistence)
        of_process[i, i] = np.sqrt(carried * row["process"] * (1 - keep**2) / (1 - persistence**2))
    lags, lag_of = np.unique(np.abs(np.subtract.outer(clock, clock)), return_inverse=True)
    of_trend = expm(pull * (lags / DURATION / scale)[:, None, None])[lag_of, 0, 0]
    of_trend *= size * np.outer(ROWS["common"], ROWS["common"])
    process = of_process @ of_process.T + of_drives @ of_trend @ of_drives.T
    return of_drives, of_starts, process, 1 - carried


def regression(problem, target, point, factors, smoothing):
    """The rows that are modelled, their offset, their columns and their covariance.

    Columns are the intercept and then the candidates. The covariance has determinant 1.
    """
    of_drives, of_starts, process, dropped = _linear_maps(point)
    counting = problem.counting[target].astype(float)
    seen = (ROWS["step"] >= 0) & np.isfinite(counting)
    of_direct = np.eye(len(ROWS)) - of_starts
    sampling = dropped * ROWS["sampling"] + np.where(np.isfinite(counting), counting, 0)
    covariance = (process + (of_direct * sampling) @ of_direct.T)[np.ix_(seen, seen)]
    covariance /= np.exp(np.linalg.slogdet(covariance)[1] / seen.sum())
    drives = problem.drives + smoothing * problem.smoothing
    factors, errors = np.split(factors, [problem.factors])
    errors = errors * np.outer(problem.leader_spreads, np.sqrt(ROWS["sampling"]))
    drives[:, problem.leaders - problem.factors] += errors.T
    columns = [of_drives @ ROWS["common"][:, None], of_direct @ factors.T, of_drives @ drives]
    offset = of_starts @ problem.responses[target]
    return seen, offset[seen], np.hstack(columns)[seen], covariance


def slab_of(problem):
    """By candidate. Inputs have slab 1, genes slab 2, and factors their own from 3 on."""
    genes = problem.drives.shape[1] - problem.inputs
    return np.r_[3 + np.arange(problem.factors), [1] * problem.inputs, [2] * genes].astype(int)


def edge_odds(problem, state, target):
    odds = np.exp(state["log_odds"][0, 0].astype(float))
    for edge in problem.listed[problem.listed["target"] == target]:
        odds[edge["candidate"]] *= state["hyper"]["boost"][0, edge["weight_class"]]
    if problem.own[target] >= 0:
        odds[problem.own[target]] = 0
    return odds


def draw_prior(problem, template, rng):
    """A state like `template`, for a problem whose candidates all fit in the slots."""
    state = {name: values.copy() for name, values in template.items()}
    hyper = state["hyper"][0]
    usual = np.where(np.arange(len(hyper["slab_mean"])) == 2, 0.3, 0.5)
    hyper["slab_mean"] = rng.lognormal(np.log(usual), 0.4)
    hyper["slab_variance"] = 0.5 * usual**2 / rng.gamma(2, size=len(usual))
    genes = problem.drives.shape[1] - problem.inputs
    hyper["mean_odds"] = [*rng.exponential(1 / 4, 2), np.inf]
    while hyper["mean_odds"][2] > 3 / genes:
        hyper["mean_odds"][2] = rng.gamma(0.5, 2 / genes)
    hyper["evenness"] = rng.lognormal(np.log(0.5), 1, 3)
    hyper["boost"] = [1, *np.maximum(rng.gamma(0.3, 1 / 0.003, len(hyper["boost"]) - 1), 1e-20)]
    hyper["noise_share"] = np.exp(rng.uniform(np.log(0.5), np.log(1.2)))
    hyper["list_power"] = rng.exponential(0.3)
    hyper["smoothing"] = rng.uniform()
    shares = np.maximum(rng.gamma(np.where(np.arange(32) == 16, 3.5, 0.5)), 1e-30)
    hyper["log_shares"] = np.log(shares)
    shares = [row[:n] / row[:n].sum() for row, n in zip(shares.reshape(4, 8), LEVELS, strict=True)]

    kinds = np.repeat([0, 1, 2], [problem.factors, problem.inputs, genes])
    evenness, mean = hyper["evenness"][kinds], hyper["mean_odds"][kinds]
    appeal = (1 + np.bincount(problem.listed["candidate"])[-genes:]) ** hyper["list_power"]
    mean[-genes:] *= appeal / appeal.mean()
    state["log_odds"][0] = np.log(np.maximum(rng.gamma(evenness, mean / evenness), 1e-300))
    for i, values in enumerate(state["factors"][0]):
        errors = rng.normal(0, 2 ** -(rng.integers(16) / 2), len(ROWS))
        values[:] = _draw_factor(rng) if i < problem.factors else errors
    for target, own in enumerate(state["targets"][0]):
        odds = edge_odds(problem, state, target)
        parents = np.flatnonzero(rng.random(len(odds)) < odds / (1 + odds))
        own["slots"] = rng.permutation(np.r_[parents, [-1] * (SLOTS - len(parents))])
        own["represses"] = ((own["slots"] >= 0) * rng.integers(2, size=SLOTS)) @ 2 ** np.arange(8)
        own["dynamics"] = grid_point(share.cumsum().searchsorted(rng.random()) for share in shares)
        expected = hyper["noise_share"] * problem.expected_noise[target]
        own["noise"] = NOISE_BELIEF * expected / rng.chisquare(NOISE_BELIEF)
    return state


def _draw_factor(rng):
    memory = (1e-4, 0.03, 0.08, 0.2, 0.4, 1, 3, 20)[rng.integers(8)]
    values = rng.normal(size=len(ROWS)) * np.where(ROWS["common"], 1, (1, 0.1)[rng.integers(2)])
    for i, step in enumerate(ROWS["step"]):
        if step >= 0:
            fade = np.exp(-STEPS[step] / DURATION / memory)
            values[i] = fade * values[i - 1] + np.sqrt(1 - fade**2) * values[i]
    return values


def _given_state(problem, state, target):
    """The modelled rows, with their mean and covariance when the effects are integrated out."""
    own, hyper = state["targets"][0, target], state["hyper"][0]
    seen, offset, columns, covariance = regression(
        problem, target, int(own["dynamics"]), state["factors"][0], hyper["smoothing"]
    )
    slots = np.flatnonzero(own["slots"] >= 0)
    slabs = slab_of(problem)[own["slots"][slots]]
    means = np.r_[0, hyper["slab_mean"][slabs] * (1 - 2 * (own["represses"] >> slots & 1))]
    variances = np.r_[INTERCEPT_VARIANCE, hyper["slab_variance"][slabs]]
    used = columns[:, np.r_[0, 1 + own["slots"][slots]]]
    return seen, offset + used @ means, own["noise"] * covariance + (used * variances) @ used.T


def draw_responses(problem, state, rng):
    responses = problem.responses.copy()
    for target, row in enumerate(responses):
        seen, mean, covariance = _given_state(problem, state, target)
        row[seen] = mean + np.linalg.cholesky(covariance) @ rng.normal(size=len(mean))
    return replace(problem, responses=responses)


def misfit(problem, state):
    """The squared standardised residuals, and the log determinant of their covariance."""
    total = np.zeros(2)
    for target, row in enumerate(problem.responses):
        seen, mean, covariance = _given_state(problem, state, target)
        errors = row[seen] - mean
        total += errors @ np.linalg.solve(covariance, errors), np.linalg.slogdet(covariance)[1]
    return total
