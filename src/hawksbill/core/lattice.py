"""The public lattice that published points lie on, so that low floating-point bits say nothing."""

import math

import numpy as np

from hawksbill.core.arrays import Floats, LatLon, Mask
from hawksbill.core.sphere import METRES_PER_DEGREE


class Lattice:
    """Points at most `step_m` apart on the ground, each a short decimal.

    Every coordinate ends in an odd digit. So none is zero or -0.0, and no number with fewer decimals
    can be taken for a published point.
    """

    def __init__(self, step_m: float) -> None:
        step_degrees = step_m / METRES_PER_DEGREE
        self.decimals = 1 - math.floor(math.log10(step_degrees))
        self._per_degree = 10.0**self.decimals
        self._step = step_degrees * self._per_degree  # 10 to 100 units of the last digit

    def snap(self, lat: Floats, lon: Floats) -> LatLon:
        """The lattice point for each point, at most one step away."""
        lat = self._snap(lat, np.float64(self._step), 90)
        # 1 - (lat / 90)² is close to cos(lat), never below it, and the same on any machine.
        return lat, self._snap(lon, (8100 * self._step) / (8100 - lat * lat), 180)

    def holds(self, lat: Floats, lon: Floats) -> Mask:
        """Whether each point is on the lattice, but for the rounding of a projection."""
        snapped_lat, snapped_lon = self.snap(lat, lon)
        return np.maximum(np.abs(snapped_lat - lat), np.abs(snapped_lon - lon)) < 0.03 / self._per_degree

    def _snap(self, degrees: Floats, step: Floats | np.float64, limit: int) -> Floats:
        spacing = 4 * np.floor(step * 0.25 - 0.5) + 2  # twice an odd number, and at most a step
        edge = limit * self._per_degree - 1
        units: Floats = (degrees * self._per_degree).clip(-edge, edge)
        units /= spacing
        units = np.floor(units)
        units += 0.5
        units *= spacing
        units = units.clip(-edge, edge)
        units /= self._per_degree
        return units
