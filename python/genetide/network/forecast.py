"""Runs a fitted network forward in time."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some
from genetide.io import read_expression
from genetide.network.design import read_design
from genetide.network.knowledge import read_inputs
from genetide.network.levels import knockout_level, measure_levels
from genetide.prepare import size_factors
from genetide.results.network import Network
from genetide.runtime.job import Seed

_LEAST_PATHS = 200


class _Dynamics:
    """The draws of a network as one step of a simulation, on arrays of draws x genes."""

    def __init__(self, network: Network) -> None:
        from scipy.sparse import csr_array

        genes = network.levels.index
        self.targets = genes.get_indexer(network.targets.index)
        draws, count = network.persistence.shape
        self.persistence = network.persistence.astype(float)
        self.typical_step = float(np.median([step for *_, step in _steps(network.points)]))

        def effects(table: pd.DataFrame, source: str, names: pd.Index, stride: int) -> Any:
            draw = table["draw"].to_numpy(np.int64)
            columns = names.get_indexer(pd.Index(table[source]))
            places = (draw * count + table["target"].cat.codes.to_numpy(), draw * stride + columns)
            shape = (draws * count, draws * stride or len(names))
            return csr_array((table["effect"].to_numpy(float), places), shape)

        self._of_genes = effects(network.draws, "regulator", genes, len(genes))
        self._of_inputs = effects(network.input_draws, "input", network.inputs.index, 0)
        self._network = network
        self._weights: tuple[float, Any] = (np.nan, None)
        self.baseline, self.evidence = self._learn_baseline()

    def drive(self, levels: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """`levels` are those of one point, or repeats x draws x genes."""
        paths = np.broadcast_to(
            levels, (*levels.shape[:-2], len(self.persistence), levels.shape[-1])
        )
        by_repeat = self._of_genes @ paths.reshape(-1, self._of_genes.shape[1]).T
        return (by_repeat.T + self._of_inputs @ inputs).reshape(*paths.shape[:-1], -1)

    def weights(self, step: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What multiplies the level, the drive and the noise over a step of this length."""
        if step != self._weights[0]:
            keep = self.persistence ** (step / self.typical_step)
            spread = np.sqrt((1 - keep**2) / (1 - self.persistence**2))
            self._weights = step, (keep, (1 - keep) / (1 - self.persistence), spread)
        return self._weights[1]

    def expect(self, levels: np.ndarray, inputs: np.ndarray, step: float) -> np.ndarray:
        keep, gain, _ = self.weights(step)
        return keep * levels[..., self.targets] + gain * (
            self.baseline + self.drive(levels, inputs)
        )

    def _residuals(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, bool]]:
        """What the edges leave of each observed step, in units of a typical step's noise.

        With it come what multiplies the baseline, which targets count, and whether the step
        follows the one before.
        """
        levels, inputs = self._network.levels.to_numpy(), self._network.inputs.to_numpy()
        present, reached = ~_knocked_out(self._network)[self.targets], -1
        for earlier, later, step in _steps(self._network.points):
            keep, gain, spread = self.weights(step)
            rest = levels[self.targets, later] - keep * levels[self.targets, earlier]
            rest -= gain * self.drive(levels[:, earlier], inputs[:, earlier])
            used = present[:, later]
            yield used * rest / spread, used * gain / spread, used, earlier == reached
            reached = later

    def _learn_baseline(self) -> tuple[np.ndarray, np.ndarray]:
        """By least squares; and the weight of the evidence."""
        pull, weight = np.zeros((2, *self.persistence.shape))
        for rest, gain, *_ in self._residuals():
            pull += gain * rest
            weight += gain**2
        weight = np.maximum(weight, 1e-12)
        return pull / weight, weight

    def learn_noise(self) -> tuple[np.ndarray, np.ndarray]:
        """Its size, and its correlation between steps, which is what trends and factors leave."""
        squares, products, previous, count = np.zeros((4, *self.persistence.shape))
        for rest, gain, used, follows in self._residuals():
            error = rest - gain * self.baseline
            squares += error**2
            products += follows * error * previous
            count += used
            previous = error
        memory = (products / np.maximum(squares, 1e-300)).clip(0, 0.95)
        return np.sqrt(squares / np.maximum(count - 1, 1)), memory


def fitted(network: Network) -> pd.DataFrame:
    """Targets x points: the mean prediction from the point before."""
    dynamics = _Dynamics(network)
    levels, inputs = network.levels.to_numpy(), network.inputs.to_numpy()
    expected = np.full((len(network.targets), len(network.points)), np.nan)
    for earlier, later, step in _steps(network.points):
        expected[:, later] = dynamics.expect(levels[:, earlier], inputs[:, earlier], step).mean(0)
    expected[_knocked_out(network)[dynamics.targets]] = np.nan
    return pd.DataFrame(expected, network.targets.index, network.points.index)


def predict(
    network: Network, data: Any, knockouts: Iterable[str], band: float, rng: Seed
) -> pd.DataFrame:
    """Simulate each course from its first point; see `Network.predict`."""
    if not 0 < band < 1:
        raise InputError(f"band must be between 0 and 1, not {band}")
    points, observed, inputs = _scene(network, data)
    given = observed.copy()
    held = _knocked_out(network, points)
    held[~network.levels.index.isin(network.targets.index)] = True
    for gene in network.levels.index.get_indexer(network.locate(knockouts)):
        held[gene], given[gene] = True, knockout_level(network.levels.to_numpy()[gene].mean())

    dynamics = _Dynamics(network)
    random, targets = np.random.default_rng(rng), dynamics.targets
    size, memory = dynamics.learn_noise()
    doubt = size * np.sqrt((1 + memory) / (1 - memory) / dynamics.evidence)
    shape = (2 * -(-_LEAST_PATHS // (2 * len(size))), *size.shape)  # repeats x draws x targets
    dynamics.baseline = dynamics.baseline + doubt * _opposite_pairs(random, shape)
    # A draw may be unstable, and no gene goes far beyond all that it was ever seen to do.
    seen = np.hstack([network.levels.to_numpy(), given])[targets]
    lowest, highest = seen.min(axis=1) - 5, seen.max(axis=1) + 5
    summary = np.tile(given[targets], (3, 1, 1))
    paths, reached = given[:, 0], -1
    for earlier, later, step in _steps(points):
        if earlier != reached:
            paths, shock = given[:, earlier], _opposite_pairs(random, shape)
        else:
            shock = memory * shock + np.sqrt(1 - memory**2) * _opposite_pairs(random, shape)
        moved = dynamics.expect(paths, inputs[:, earlier], step)
        moved = (moved + dynamics.weights(step)[2] * size * shock).clip(lowest, highest)
        np.copyto(moved, given[targets, later], where=held[targets, later])
        paths, reached = np.tile(given[:, later], (*shape[:2], 1)), later
        paths[..., targets] = moved
        summary[:, :, later] = _mean_and_band(moved.reshape(-1, len(targets)), band)

    table = points.iloc[np.tile(np.arange(len(points)), len(targets))].reset_index()
    table.insert(0, "gene", network.targets.index.repeat(len(points)))
    mean, lower, upper = summary.reshape(3, -1)
    return table.assign(mean=mean, lower=lower, upper=upper, observed=observed[targets].ravel())


def _opposite_pairs(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Standard normal noise that cancels over the repeats, so that their mean is smooth."""
    half = random.standard_normal((shape[0] // 2, *shape[1:]), np.float32)
    return np.concatenate([half, -half])


def _mean_and_band(paths: np.ndarray, band: float) -> np.ndarray:
    """Sorting each gene's paths is several times quicker than `np.quantile`."""
    ordered = np.sort(np.ascontiguousarray(paths.T))
    outside = max(round((len(paths) + 1) * (1 - band) / 2), 1)
    return np.stack([paths.mean(axis=0), ordered[:, outside - 1], ordered[:, -outside]])


def _steps(points: pd.DataFrame) -> list[tuple[int, int, float]]:
    """Earlier point, later point and the time between them, course after course."""
    places = enumerate(zip(points["condition"], points["series"], points["time"], strict=True))
    return [
        (earlier, later, end[2] - start[2])
        for (earlier, start), (later, end) in pairwise(places)
        if start[:2] == end[:2]
    ]


def _knocked_out(network: Network, points: pd.DataFrame | None = None) -> np.ndarray:
    """Genes x points."""
    points = network.points if points is None else points
    absent = np.zeros((len(network.levels), len(points)), bool)
    for gene, conditions in network.settings.get("knockouts", {}).items():
        absent[network.levels.index == gene] = points["condition"].isin(conditions)
    return absent


def _scene(network: Network, data: Any) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The points, levels and treatments to start from: the network's own, or those of new data."""
    if data is None:
        return network.points, network.levels.to_numpy(), network.inputs.to_numpy()
    data, genes = read_expression(data), network.levels.index
    if not network.targets.index.isin(network.genes.index).all():
        raise InputError("a network of clusters predicts only the series that it was fitted to")
    if len(missing := genes.difference(data.values.index)):
        raise InputError(f"{data.source} lacks the genes {name_some(missing)}")
    if (empty := data.values.loc[genes].isna().all(axis=1)).any():
        raise InputError(f"{data.source} has no value for {name_some(genes[empty])}")
    if data.is_counts != network.settings["counts"]:
        raise InputError(f"{data.source} and the network's data are not both counts or both logs")
    design = read_design(data)
    points = design.table()
    absent, was_absent = _knocked_out(network, points), _knocked_out(network)
    method = network.settings["normalisation"]
    depths = size_factors(data.values.to_numpy(), method=method) if data.is_counts else None
    levels = measure_levels(data, genes, design, depths, {}, as_counts=False).logs
    if data.is_counts:  # depths are relative within each table
        levels -= np.median(levels.mean(axis=1) - network.levels.mean(axis=1).to_numpy())
    for gene in np.flatnonzero(absent.any(axis=1)):  # whatever reads its remains still attract
        levels[gene, absent[gene]] = network.levels.to_numpy()[gene, was_absent[gene]].mean()
    columns, doses = network.settings.get("inputs", []), network.settings.get("largest_doses", {})
    inputs = read_inputs(data, columns, design, doses)
    if len(unknown := inputs.index.difference(network.inputs.index)):
        raise InputError(f"the network was fitted without the treatment {name_some(unknown)}")
    return points, levels, inputs.reindex(network.inputs.index, fill_value=0).to_numpy()
