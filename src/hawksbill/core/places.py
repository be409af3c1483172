"""Places: cells that cover the Earth, in latitude bands, at a secret offset."""

import math
from typing import NamedTuple

import numpy as np

from hawksbill.core.arrays import Floats, Words
from hawksbill.core.key import Key
from hawksbill.core.sphere import METRES_PER_DEGREE

REACH = 0.75
"""No point on Earth is further than this many sides from the centre of its cell."""

_SLIVER = 0.4  # a band at a pole that is lower than this many sides joins the next


class Cells(NamedTuple):
    ids: Words  # (band, position in the band) of each point
    lat: Floats  # the centre of each point's cell
    lon: Floats


class Places:
    """Only exactly rounded arithmetic decides a point's cell, so every machine agrees on it."""

    def __init__(self, side_m: float, key: Key) -> None:
        self._height = side_m / METRES_PER_DEGREE
        self._band_shift, self._cell_shift, *_ = key.fractions()
        self._equator = 90 / self._height + self._band_shift  # counted in bands, as are the poles
        south, north = self._band_shift, 180 / self._height + self._band_shift
        self._first, self._last = math.ceil(south + _SLIVER) - 1, math.floor(north - _SLIVER)
        self._caps = [(self._first, -1, self._first + 1 - south), (self._last, 1, north - self._last)]

    def locate(self, lat: Floats, lon: Floats) -> Cells:
        band = np.floor(lat / self._height + self._equator)
        centre_lat = band + (0.5 - self._equator)
        centre_lat *= self._height
        count = self._count(centre_lat)
        if band.min() <= self._first or band.max() >= self._last:
            band = band.clip(self._first, self._last)
            lon = np.where(np.abs(lat) == 90, 0.0, lon)
            for cap, sign, sides in self._caps:
                from_pole, sectors = _cut_cap(sides)
                count = np.where(band == cap, sectors, count)
                centre_lat = np.where(band == cap, sign * (90 - from_pole * self._height), centre_lat)
        cell = lon + 180
        cell /= 360
        cell *= count
        cell += self._cell_shift
        cell = np.floor(cell)
        cell *= cell < count  # the last cell continues the first across the antimeridian
        ids = np.empty((*lat.shape, 2), np.int64)
        ids[..., 0], ids[..., 1] = band, cell
        cell += 0.5 - self._cell_shift
        cell *= 360 / count
        cell -= 180
        return Cells(ids.view(np.uint64), centre_lat, cell)

    def _count(self, centre_lat: Floats) -> Floats:
        """Cells in each band: its length in sides, and one or two more to keep short bands within REACH."""
        square = centre_lat * centre_lat
        count = 8100 - square
        square += 32400
        count /= square  # a quarter of Bhaskara's cosine, which is within -0.2% and +1.9%
        count *= 1440 / self._height
        count += 2
        return np.floor(count)


def _cut_cap(radius: float) -> tuple[float, int]:
    """How far from the pole the centres of a cap's cells lie, and how many there are. Lengths are in sides.

    A small cap is one cell. A larger one is cut into the fewest sectors that stay within REACH.
    """
    reach = REACH - 0.001  # leaves room for the curvature of the largest cells
    if radius <= reach:
        return 0.0, 1
    return radius / 2, math.ceil(math.pi * radius / math.sqrt(2 * reach * reach - radius * radius / 2))
