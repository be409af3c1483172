"""Places: cells that cover the Earth, in latitude bands, at a secret offset."""

import math
from typing import NamedTuple

import numpy as np

from hawksbill.core.arrays import Floats, Words
from hawksbill.core.key import Key
from hawksbill.core.sphere import METRES_PER_DEGREE


class Cells(NamedTuple):
    ids: Words  # (band, position in the band) of each point
    lat: Floats  # the centre of each point's cell
    lon: Floats


class Places:
    def __init__(self, side_m: float, key: Key) -> None:
        self._height = side_m / METRES_PER_DEGREE
        self._band_shift, self._cell_shift, *_ = key.fractions()
        # A sliver at a pole joins the next band, so that no band is under half a side high.
        self._first = math.floor(self._band_shift + 0.5)
        self._last = math.floor(180 / self._height + self._band_shift - 0.5)

    def locate(self, lat: Floats, lon: Floats) -> Cells:
        band = np.floor((lat + 90) / self._height + self._band_shift)
        centre_lat = (band + (0.5 - self._band_shift)) * self._height - 90
        if band.min() <= self._first or band.max() >= self._last:
            band = band.clip(self._first, self._last)
            centre_lat = self._polar_centres(band)
            lon = np.where(np.abs(lat) == 90, 0.0, lon)
        count = np.rint(np.cos(centre_lat * (math.pi / 180)) * (360 / self._height))
        cell = np.floor((lon + 180) / 360 * count + self._cell_shift)
        cell[cell >= count] = 0
        ids = np.empty((len(lat), 2), np.int64)
        ids[:, 0], ids[:, 1] = band, cell
        return Cells(ids.view(np.uint64), centre_lat, (cell + (0.5 - self._cell_shift)) * 360 / count - 180)

    def _polar_centres(self, band: Floats) -> Floats:
        """Centre latitudes where the first or last band occurs: those two end at a pole."""
        centre = (band + (0.5 - self._band_shift)) * self._height - 90
        centre[band == self._first] = (self._first + 1 - self._band_shift) * self._height / 2 - 90
        centre[band == self._last] = (self._last - self._band_shift) * self._height / 2
        return centre
