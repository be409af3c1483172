"""Visits merged into places, and finding what is near a point however much there is."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np

from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import MEAN_RADIUS_M
from hawksbill.tracks.detector import Rule

type Vector = tuple[float, float, float]


def in_space(lat: float, lon: float) -> Vector:
    """Metres from the Earth's centre, where the poles and the antimeridian need no care."""
    phi, lam = math.radians(lat), math.radians(lon)
    across = MEAN_RADIUS_M * math.cos(phi)
    return across * math.cos(lam), across * math.sin(lam), MEAN_RADIUS_M * math.sin(phi)


class Index[T]:
    """Each item is filed under every cube that it reaches, so a search looks in one cube."""

    def __init__(self, reach_m: float) -> None:
        self._reach_m, self._side_m = reach_m, 2 * reach_m
        self._cubes: dict[tuple[float, ...], list[tuple[Vector, T]]] = defaultdict(list)

    def add(self, lat: float, lon: float, item: T) -> None:
        point = in_space(lat, lon)
        firsts = [(axis - self._reach_m) // self._side_m for axis in point]
        for cube in product(*((first, first + 1) for first in firsts)):
            self._cubes[cube].append((point, item))

    def around(self, lat: float, lon: float) -> list[tuple[float, T]]:
        """The items within reach, each after its distance in metres."""
        x, y, z = point = in_space(lat, lon)
        side_m = self._side_m
        filed = self._cubes.get((x // side_m, y // side_m, z // side_m), ())
        return [(apart_m, item) for at, item in filed if (apart_m := math.dist(at, point)) <= self._reach_m]


class Visited:
    """Places, numbered from 0. A stay within twice the stay radius of a place's first stay is a visit to it."""

    def __init__(self, rule: Rule) -> None:
        self.reach_m = 2 * rule.radius_m
        self.visits: list[int] = []
        self.anchors: list[tuple[float, float]] = []
        self._index: Index[int] = Index(self.reach_m)

    def find(self, lat: float, lon: float) -> int | None:
        near = self._index.around(lat, lon)
        return min(near)[1] if near else None

    def find_or_add(self, lat: float, lon: float) -> int:
        if (place := self.find(lat, lon)) is None:
            place = len(self.anchors)
            self.anchors.append((lat, lon))
            self.visits.append(0)
            self._index.add(lat, lon, place)
        return place

    def visit_all(self, points: Floats, spans: Ints) -> Sequence[int]:
        """The place of each stay. The longest stays are placed first, so that a nest is not cut in two."""
        for lat, lon in points[np.argsort(spans[:, 0] - spans[:, 1], kind="stable")].tolist():
            self.find_or_add(lat, lon)
        places = [self.find_or_add(lat, lon) for lat, lon in points.tolist()]
        for place in places:
            self.visits[place] += 1
        return places
