"""Releases under throw-away keys, and what each does to the attacker and to the conclusions."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hawksbill.core import sphere
from hawksbill.core.arrays import Floats
from hawksbill.core.grid import cell_centres
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import Mechanism, PerPlace, mechanism_for
from hawksbill.utility.attacker import Attacker
from hawksbill.utility.conclusions import Conclusion
from hawksbill.utility.plane import Cloud, chord_m, unit_vectors

CONFIDENCE = 0.95
_MEAN_TO_CENTRE = 0.3826  # from a point in a square, in sides
_SAMPLE = 1_000


class Outcome(NamedTuple):
    """One conclusion, in one release."""

    value: float
    change: float
    same_category: bool

    def holds(self, tolerance: float) -> bool:
        return self.same_category and self.change <= tolerance + 1e-12


@dataclass(frozen=True)
class Grid:
    """Generalisation that moves the points as far as the noise does, on average."""

    side_deg: float
    moved_m: float
    attacker_miss_m: float
    outcomes: Mapping[str, Outcome]


@dataclass(frozen=True)
class Trial:
    """Many releases at one radius."""

    guarantee: Guarantee
    moved_m: float
    attacker_miss_m: float
    insider_miss_m: float | None
    outcomes: Mapping[str, list[Outcome]] = field(repr=False)
    grid: Grid = field(repr=False)

    def share_holding(self, name: str, tolerance: float) -> float:
        return sum(outcome.holds(tolerance) for outcome in self.outcomes[name]) / len(self.outcomes[name])


class Simulation:
    def __init__(self, truth: Cloud, conclusions: Mapping[str, Conclusion], *, threads: int) -> None:
        self.truth, self.conclusions, self._threads = truth, conclusions, threads
        self.true_values = {name: conclusion.value(truth) for name, conclusion in conclusions.items()}
        self._sample = truth.shuffled[:_SAMPLE]

    def trial(self, guarantee: Guarantee, runs: int) -> Trial:
        attacker = Attacker(self.truth, guarantee.radius_m)

        def run() -> tuple[list[float], dict[str, Outcome]]:
            mechanism, published = self.release(guarantee)
            misses = [attacker.miss_m(published), self._insider_miss_m(mechanism)]
            return [published.moved_m.mean(), *misses], self._outcomes(published)

        distances, outcomes = zip(*self._repeat(run, runs), strict=True)
        moved_m = float(np.mean(distances, axis=0)[0])
        _, attacker_m, insider_m = np.median(distances, axis=0).tolist()
        by_name = {name: [each[name] for each in outcomes] for name in self.conclusions}
        insider_m = insider_m if guarantee.per == "place" else None
        return Trial(guarantee, moved_m, attacker_m, insider_m, by_name, self._grid(moved_m))

    def extend(self, trial: Trial, names: list[str], runs: int) -> None:
        """Give some conclusions more runs."""
        for more in self._repeat(lambda: self._outcomes(self.release(trial.guarantee)[1], names), runs):
            for name, outcome in more.items():
                trial.outcomes[name].append(outcome)

    def release(self, guarantee: Guarantee) -> tuple[Mechanism, Cloud]:
        mechanism = mechanism_for(guarantee, Key.generate())
        return mechanism, self.truth.moved_to(mechanism(self.truth.lat, self.truth.lon))

    def _repeat[T](self, run: Callable[[], T], runs: int) -> list[T]:
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(lambda _: run(), range(runs)))

    def _outcomes(self, published: Cloud, names: list[str] | None = None) -> dict[str, Outcome]:
        outcomes = {}
        for name in names or self.conclusions:
            conclusion, true = self.conclusions[name], self.true_values[name]
            value = conclusion.value(published)
            if value.shape != true.shape or not np.isfinite(value).all():  # a caller's function broke down
                outcomes[name] = Outcome(0.0, 1.0, same_category=False)
                continue
            same = conclusion.category(value) == conclusion.category(true)
            outcomes[name] = Outcome(float(value.mean()), conclusion.change(true, value), same)
        return outcomes

    def _insider_miss_m(self, mechanism: Mechanism) -> float:
        """With the key, an attacker takes the noise off and is left with the centre of the place."""
        if not isinstance(mechanism, PerPlace):
            return 0.0
        cells = mechanism.places.locate(self.truth.lat[self._sample], self.truth.lon[self._sample])
        return float(
            np.median(chord_m(unit_vectors(cells.lat, cells.lon), self.truth.vectors[:, self._sample]))
        )

    def _grid(self, moved_m: float) -> Grid:
        lat, lon = self.truth.lat[self._sample], self.truth.lon[self._sample]
        usual_deg = moved_m / _MEAN_TO_CENTRE / sphere.METRES_PER_DEGREE
        # Clustered points can lie anywhere in their cells, so the side is found by trying.
        sides: Floats = np.minimum(usual_deg * np.geomspace(0.6, 2.4, 71), 90)
        gaps = [
            abs(sphere.distance_m(lat, lon, *cell_centres(lat, lon, side)).mean() - moved_m) for side in sides
        ]
        side_deg = float(sides[np.argmin(gaps)])
        gridded = self.truth.moved_to(cell_centres(self.truth.lat, self.truth.lon, side_deg))
        moves = gridded.moved_m
        return Grid(side_deg, float(moves.mean()), float(np.median(moves)), self._outcomes(gridded))
