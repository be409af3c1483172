"""How a row can be published, before any key or data is involved."""

import math
from enum import StrEnum

from hawksbill.core.arrays import Floats, Mask
from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.lattice import Lattice


class Publish(StrEnum):
    EXACT = "exact"
    WITHHOLD = "withhold"


type Protection = Guarantee | Generalisation
type Setting = Protection | Publish


def radius_m(setting: Setting) -> float:
    """The distance that a setting hides within. For a grid it is half a cell, as it is for places."""
    if isinstance(setting, Publish):
        return 0.0 if setting == Publish.EXACT else math.inf
    return setting.radius_m if isinstance(setting, Guarantee) else setting.cell_side_m / 2


def strictness(setting: Setting) -> tuple[float, float]:
    """Larger cells are stricter, and then more noise."""
    return radius_m(setting), 1 / setting.epsilon_per_m if isinstance(setting, Guarantee) else 0.0


def could_be_published(setting: Protection, lat: Floats, lon: Floats) -> Mask:
    """Whether each point is one that this setting can give."""
    points = Lattice(setting.lattice_step_m) if isinstance(setting, Guarantee) else setting
    return points.holds(lat, lon)
