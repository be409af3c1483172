"""Zones: where the gate gives no exact fix. The argument is in docs/gate.md.

A zone is the keyed cell that holds a known place, with a margin all round. Its outline and its noisy
point depend on the cell alone, so neither says where in the cell the place is.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from hawksbill.core import sphere
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import PerPlace
from hawksbill.tracks.places import Index

_SQUARE_FROM = 100  # cells from a pole: nearer ones taper, so their zone is a disc
_WIDEST = 1.02  # a cell's width in sides, beyond that


@dataclass(eq=False, repr=False)
class Zone:
    lat: float  # the cell's centre
    lon: float
    noisy: tuple[float, float]
    places: set[int] = field(default_factory=set)
    """Every known place that an exact fix in this zone could give away."""


class Zones:
    def __init__(self, guarantee: Guarantee, key: Key, *, scatter_m: float) -> None:
        """No stay, within its `scatter_m`, is nearer than half the radius to a point outside the zones."""
        self._mechanism = PerPlace(guarantee, key)
        self._half_side_m, self._corner_m = guarantee.cell_side_m / 2, guarantee.cell_diagonal_m / 2
        self._polar_lat = 90 - _SQUARE_FROM * guarantee.cell_side_m / sphere.METRES_PER_DEGREE
        self._scatter_m = scatter_m
        self.margin_m = max(guarantee.radius_m / 2, 2 * scatter_m) + scatter_m
        self._index: Index[Zone] = Index(sphere.MAX_STRETCH * (self._corner_m + self.margin_m))

    def at(self, lat: float, lon: float) -> list[Zone]:
        """The zones that hold a point, the oldest first."""
        return self._within(lat, lon, self.margin_m)

    def cover(self, lat: float, lon: float, place: int) -> None:
        """Hide a stay. One at the very edge of a hidden cell adds none: two would point at their border."""
        if not self._within(lat, lon, self._scatter_m):
            cell = self._mechanism.places.locate(np.array([lat]), np.array([lon]))
            zone = Zone(float(cell.lat[0]), float(cell.lon[0]), self._mechanism.point(lat, lon))
            self._index.add(zone.lat, zone.lon, zone)
        for zone in self._within(lat, lon, self._scatter_m):
            zone.places.add(place)

    def _within(self, lat: float, lon: float, margin_m: float) -> list[Zone]:
        near = self._index.around(lat, lon)
        return [zone for apart_m, zone in near if self._outside_m(zone, lat, lon, apart_m) <= margin_m]

    def _outside_m(self, zone: Zone, lat: float, lon: float, apart_m: float) -> float:
        """At most the distance from a point to the zone's cell."""
        if abs(zone.lat) > self._polar_lat:
            return apart_m / sphere.MAX_STRETCH - self._corner_m
        east_deg = abs((lon - zone.lon + 180) % 360 - 180) * math.cos(math.radians(lat))
        north_m = abs(lat - zone.lat) * sphere.METRES_PER_DEGREE - self._half_side_m
        east_m = east_deg * sphere.METRES_PER_DEGREE - _WIDEST * self._half_side_m
        return math.hypot(north_m if north_m > 0 else 0, east_m if east_m > 0 else 0)
