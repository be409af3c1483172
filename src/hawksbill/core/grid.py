"""Public grids of decimal degrees, and generalisation to them."""

import math
from dataclasses import dataclass

import numpy as np

from hawksbill.core import sphere
from hawksbill.core.arrays import Floats, LatLon, Mask
from hawksbill.errors import InputError

CATEGORIES = (1, 2, 3, 4)


def cell_indices(lat: Floats, lon: Floats, side_deg: float) -> LatLon:
    """Each point's row and column, as whole floats counted from (0, 0). NaN stays NaN.

    A cell holds its south and west edges. The north pole is in the last row, and 180 is -180.
    """
    rows = np.minimum(_index(lat, side_deg), math.ceil(90 / side_deg - 1e-9) - 1)
    return rows, _index(np.where(lon >= 180 - 1e-12, -180.0, lon), side_deg)


def cell_centres(lat: Floats, lon: Floats, side_deg: float) -> LatLon:
    rows, columns = cell_indices(lat, lon, side_deg)
    centre_lat, centre_lon = (((index + 0.5) * side_deg).round(10) for index in (rows, columns))
    return centre_lat.clip(-90, 90), centre_lon.clip(-180, 180)


def _index(degrees: Floats, side_deg: float) -> Floats:
    # The nudge puts 0.3 in the cell that starts at 0.3, although 0.3 / 0.1 is just under 3. It is the
    # same on every grid, so that cells nest.
    return np.floor((degrees + 1e-11) / side_deg)


@dataclass(frozen=True)
class Generalisation:
    """Publishing the centre of a public cell. It has no formal guarantee, so it is no `Guarantee`."""

    category: int

    def __post_init__(self) -> None:
        if isinstance(self.category, bool) or self.category not in CATEGORIES:
            raise InputError("The category must be 1, 2, 3 or 4, for cells of 1°, 0.1°, 0.01° or 0.001°.")

    @property
    def side_deg(self) -> float:
        return 1 / 10 ** (self.category - 1)

    @property
    def cell_side_m(self) -> float:
        """From south to north. From west to east it narrows towards the poles."""
        return self.side_deg * sphere.METRES_PER_DEGREE

    @property
    def uncertainty_m(self) -> int:
        """From the centre to the farthest corner of the largest cell."""
        return math.ceil(self.cell_side_m * sphere.MAX_STRETCH / math.sqrt(2))

    def holds(self, lat: Floats, lon: Floats) -> Mask:
        centre_lat, centre_lon = self(lat, lon)
        same: Mask = (centre_lat == lat) & (centre_lon == lon)
        return same

    def __call__(self, lat: Floats, lon: Floats) -> LatLon:
        return cell_centres(lat, lon, self.side_deg)
