"""One keyed displacement for a whole dataset, which keeps its shape. The argument is in docs/promise.md."""

import math

import numpy as np

from hawksbill.core.arrays import Floats, LatLon
from hawksbill.core.guarantee import Guarantee, rounded_up
from hawksbill.core.key import Key
from hawksbill.core.lattice import Lattice
from hawksbill.core.noise import draw
from hawksbill.core.sphere import METRES_PER_DEGREE, wrap
from hawksbill.errors import InputError

MAX_LATITUDE = 85
_ZONE_RATIO = 2**0.25  # by which a degree of longitude shortens from one zone to the next
_DECIMALS = 7


class Shift:
    """Adds the same degrees to every point, and a whole number of lattice steps.

    The same metres would be degrees that vary with latitude, which the last digits would give away.
    """

    def __init__(
        self, guarantee: Guarantee, key: Key, *, dataset: str, nearest: float, farthest: float
    ) -> None:
        """`nearest` and `farthest` are the dataset's latitudes, in degrees from the equator."""
        if farthest > MAX_LATITUDE:
            raise InputError(f"--per dataset cannot keep shapes beyond {MAX_LATITUDE}° of latitude.")
        zone = _zone(farthest)
        self.setting = f"{guarantee.setting} zone={zone} dataset={dataset}"
        bits = key.derive(self.setting).derive("draws").scramble(np.zeros((1, 2), np.uint64))
        bearing, length_m = (float(part[0]) for part in draw(bits, guarantee.epsilon_per_m))
        degrees, angle = length_m / METRES_PER_DEGREE, 2 * math.pi * bearing
        decimals = Lattice(guarantee.lattice_step_m).decimals
        self._north = round(degrees * math.cos(angle), decimals)
        self._east = round(degrees * math.sin(angle) * _ZONE_RATIO**zone, decimals)
        self._decimals = max(decimals, _DECIMALS)
        stretch = _ZONE_RATIO ** (zone - _zone(nearest) + 1)
        self.uncertainty_m = rounded_up(guarantee.uncertainty_m * stretch)

    def __call__(self, lat: Floats, lon: Floats) -> LatLon:
        moved = (lat + self._north).clip(-90, 90), wrap(lon + self._east)
        return moved[0].round(self._decimals), moved[1].round(self._decimals)


def _zone(latitude: float) -> int:
    """The least whole n for which a degree of longitude there is at least ratio**-n of one at the equator."""
    return 1 + math.floor(-math.log(math.cos(math.radians(latitude)), _ZONE_RATIO))
