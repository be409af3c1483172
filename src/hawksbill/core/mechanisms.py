"""The ways to turn true points into published ones."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from hawksbill.core.arrays import Floats, LatLon, map_points
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.lattice import Lattice
from hawksbill.core.noise import displace
from hawksbill.core.places import Places
from hawksbill.errors import InputError


class Mechanism(ABC):
    """Called on flat arrays of valid degrees, in which NaN is a blank. It holds no state."""

    def __init__(self, guarantee: Guarantee) -> None:
        if guarantee.per == "dataset":
            raise InputError("One draw for a whole dataset is for `protect` alone.")
        self.guarantee = guarantee
        self.lattice = Lattice(guarantee.lattice_step_m)

    def __call__(self, lat: Floats, lon: Floats) -> LatLon:
        return map_points(lambda lat, lon: self.lattice.snap(*self._draw(lat, lon)), lat, lon)

    def point(self, lat: float, lon: float) -> tuple[float, float]:
        """The same for one point. The same code runs on NumPy's scalars, which are quicker than arrays."""
        if math.isnan(lat + lon):
            return math.nan, math.nan
        scalars: Any = np.float64(lat), np.float64(lon)
        new_lat, new_lon = self.lattice.snap(*self._draw(*scalars))
        return float(new_lat), float(new_lon)

    @abstractmethod
    def _draw(self, lat: Floats, lon: Floats) -> LatLon: ...


class PerPlace(Mechanism):
    """One keyed draw for each place, from its centre: repeats and re-runs give nothing to average."""

    def __init__(self, guarantee: Guarantee, key: Key) -> None:
        super().__init__(guarantee)
        key = key.derive(guarantee.setting)
        self.places = Places(guarantee.cell_side_m, key.derive("places"))
        self._draws = key.derive("draws")

    def _draw(self, lat: Floats, lon: Floats) -> LatLon:
        cells = self.places.locate(lat, lon)
        return displace(cells.lat, cells.lon, self._draws.scramble(cells.ids), self.guarantee.epsilon_per_m)


class PerRecord(Mechanism):
    """A fresh draw for each record, from AES in counter mode under a key that is then forgotten."""

    def _draw(self, lat: Floats, lon: Floats) -> LatLon:
        counter = np.arange(2 * lat.size, dtype=np.uint64).reshape(*lat.shape, 2)
        return displace(lat, lon, Key.generate().scramble(counter), self.guarantee.epsilon_per_m)


def mechanism_for(guarantee: Guarantee, key: Key) -> Mechanism:
    return PerPlace(guarantee, key) if guarantee.per == "place" else PerRecord(guarantee)
