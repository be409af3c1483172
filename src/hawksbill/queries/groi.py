"""The steps of Luo and Long's GROI that read the true point. They void the guarantee: see docs/nearby.md."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

lazy from pyproj import Geod


class Point(NamedTuple):
    lat: float
    lon: float


@dataclass(frozen=True)
class NoGuarantee:
    """In place of a `Guarantee`, for a method that has none."""

    reason: str


GROI = NoGuarantee(
    "GROI pulls far reports onto a circle around the true point, so three of them give that point exactly."
)


def project(true: Point, noisy: Point, *, interest_m: float, r0_m: float) -> Point:
    """The retrieval area's centre: the noisy point, pulled into the region of interest, then r0 further out."""
    bearing, _, apart_m = _wgs84().inv(true.lon, true.lat, noisy.lon, noisy.lat)
    if apart_m <= interest_m and not r0_m:
        return noisy
    lon, lat, _ = _wgs84().fwd(true.lon, true.lat, bearing, min(apart_m, interest_m) + r0_m)
    return Point(lat, lon)


@cache
def _wgs84() -> Any:
    return Geod(ellps="WGS84")
