"""A region drawn on the map. Unlike a public one, it was made with the true points in view, so it can leak."""

import json
import math
from typing import Any

import numpy as np

from hawksbill.auditing.result import NEAR
from hawksbill.core import sphere
from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.units import spoken
from hawksbill.errors import InputError, require

type Corners = tuple[tuple[float, float], ...]
"""Latitudes and longitudes."""

FILE_NAME = "drawn-region.geojson"
_MOST_CORNERS = 500
_MOST_CIRCLES = 300


def parse_corners(given: Any) -> Corners:
    corners = np.array(given, np.float64).reshape(-1, 2)
    if not 3 <= len(corners) <= _MOST_CORNERS or not (np.abs(corners) <= [90, 720]).all():
        raise InputError(f"Draw the region with 3 to {_MOST_CORNERS} corners, or choose Anywhere.")
    corners[:, 1] = sphere.wrap(corners[:, 1])
    return tuple((lat, lon) for lat, lon in corners.round(6).tolist())


def geojson(corners: Corners) -> bytes:
    ring = [[lon, lat] for lat, lon in (*corners, corners[0])]
    feature = {"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
    return json.dumps({"type": "FeatureCollection", "features": [feature]}).encode()


def check(corners: Corners, lat: Floats, lon: Floats, guarantee: Guarantee) -> None:
    """The published points trace the region's outline, so refuse one whose outline points to the true ones."""
    ring = _on_plane(np.array(corners), corners)
    if reason := _giveaway(ring, _on_plane(np.c_[lat, lon], corners), guarantee):
        raise InputError(f"This region would give the true locations away. {reason}")


def _giveaway(ring: Floats, xy: Floats, guarantee: Guarantee) -> str | None:
    shapely = require("shapely", extra="gis")
    region = shapely.make_valid(shapely.polygons(ring))
    radius_m, near_m = guarantee.radius_m, NEAR * guarantee.radius_m
    close = xy[shapely.intersects_xy(region.buffer(radius_m), xy)]
    # One for each patch of ground, so that a lone record counts as much as a colony.
    apart = close[np.unique(np.floor(close / radius_m), axis=0, return_index=True)[1]]
    circles = shapely.buffer(
        shapely.points(apart[:: 1 + len(apart) // _MOST_CIRCLES]), guarantee.uncertainty_m
    )
    if shapely.area([region, *shapely.intersection(circles, region)]).min() < math.pi * radius_m**2:
        return (
            f"It leaves less ground to search than a circle of radius {spoken(radius_m)}. Draw it much wider."
        )
    widen = "Draw it wider, along features that anyone can see on a map."
    if any((np.hypot(*(xy - corner).T) <= near_m).any() for corner in ring):
        return f"One of its corners is within {spoken(near_m)} of a record. {widen}"
    sides = zip(ring, np.roll(ring, 1, axis=0), strict=True)
    if sum(_gap_m(xy, *side) <= near_m for side in sides) > len(ring) / 2:
        return f"Most of its sides pass within {spoken(near_m)} of a record. {widen}"
    if (np.hypot(*(xy - shapely.get_coordinates(region.centroid)).T) <= near_m).mean() > 0.5:
        return f"Its middle is within {spoken(near_m)} of most records. Draw it off centre."
    return None


def _gap_m(xy: Floats, start: Floats, end: Floats) -> float:
    """From a side to the nearest of the points."""
    side, offsets = end - start, xy - start
    along = (offsets @ side / (side @ side + 1e-9)).clip(0, 1)
    return float(np.hypot(*(offsets - along[:, None] * side).T).min())


def _on_plane(points: Floats, corners: Corners) -> Floats:
    """Metres east and north, true to scale at the region's own latitude. Its sides stay straight."""
    (lat, lon), middle = points.T, sum(corner[0] for corner in corners) / len(corners)
    east = sphere.wrap(lon - corners[0][1]) * math.cos(math.radians(middle))
    return np.radians(np.c_[east, lat - middle]) * sphere.RADIUS_M
