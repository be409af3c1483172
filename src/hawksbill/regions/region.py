"""What every region can answer. Points are flat arrays of degrees, in which NaN is a blank."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType

from hawksbill.core.arrays import Floats, LatLon, Mask


class Region(ABC):
    """A public part of the Earth. Any number of threads may use it."""

    name: str
    """What a public statement calls it."""

    options: Mapping[str, str] = MappingProxyType({})
    """The options that open it again, if it needs no file."""

    span_m: float
    """No two of its points are further apart."""

    @abstractmethod
    def contains(self, lat: Floats, lon: Floats) -> Mask:
        """Whether each point is in the region or on its border."""

    @abstractmethod
    def nearest(self, lat: Floats, lon: Floats) -> LatLon:
        """The nearest point of the region to each."""

    @abstractmethod
    def touches(self, lat: Floats, lon: Floats, within_m: float | Floats) -> Mask:
        """Whether any of the region is this close to each point."""
