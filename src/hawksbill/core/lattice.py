"""The public lattice that published points lie on, so that low floating-point bits say nothing."""

import math

import numpy as np

from hawksbill.core.arrays import Floats, LatLon, Mask
from hawksbill.core.sphere import METRES_PER_DEGREE


class Lattice:
    """Points at most `step_m` apart on the ground, each a short decimal.

    Every coordinate ends in an odd digit. So none is zero or -0.0, and no round number that someone
    typed can be taken for a published point.
    """

    def __init__(self, step_m: float) -> None:
        step_degrees = step_m / METRES_PER_DEGREE
        self.decimals = 1 - math.floor(math.log10(step_degrees))
        self._per_degree = 10.0**self.decimals
        self._step = step_degrees * self._per_degree  # 10 to 100 units of the last digit

    def snap(self, lat: Floats, lon: Floats) -> LatLon:
        lat = self._snap(lat, np.float64(self._step), 90)
        narrowing = 1 - lat * lat * (1 / 8100)  # close to cos(lat), never below it, and exact on any machine
        return lat, self._snap(lon, self._step / narrowing, 180)

    def holds(self, lat: Floats, lon: Floats) -> Mask:
        snapped_lat, snapped_lon = self.snap(lat, lon)
        same: Mask = (snapped_lat == lat) & (snapped_lon == lon)
        return same

    def _snap(self, degrees: Floats, step: Floats | np.float64, limit: int) -> Floats:
        half = 2 * np.floor(step * 0.25 - 0.5) + 1  # the largest odd number within half a step
        units = (2 * np.floor(degrees * (self._per_degree / 2) / half) + 1) * half
        edge = limit * self._per_degree - 1
        snapped: Floats = units.clip(-edge, edge) / self._per_degree
        return snapped
