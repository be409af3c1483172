"""Distances and moves on the sphere. Angles are in degrees unless a name says otherwise."""

import math

import numpy as np

from hawksbill.core.arrays import Floats, LatLon

RADIUS_M = 6_335_439.0
"""The least radius of curvature of WGS 84. No distance on this sphere exceeds the true one, so a
guarantee that holds here holds on the ellipsoid."""

MAX_STRETCH = 1.0102
"""The most by which a true distance exceeds the one on that sphere."""

MEAN_RADIUS_M = 6_371_008.8
"""For reporting distances, which it gives to 0.6%."""

METRES_PER_DEGREE = RADIUS_M * math.pi / 180


def wrap(lon: Floats) -> Floats:
    """Longitudes brought into [-180, 180]."""
    return lon - 360 * np.rint(lon * (1 / 360))


def distance_m(lat1: Floats, lon1: Floats, lat2: Floats, lon2: Floats) -> Floats:
    phi1, phi2 = np.radians(lat1), np.radians(lat2)
    across = np.cos(phi1) * np.cos(phi2) * np.sin(np.radians(lon2 - lon1) / 2) ** 2
    haversine = np.sin((phi2 - phi1) / 2) ** 2 + across
    metres: Floats = 2 * MEAN_RADIUS_M * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
    return metres


def travel(lat: Floats, lon: Floats, bearing_turns: Floats, length_m: Floats) -> LatLon:
    """Follow great circles. The bearing is a fraction of a full turn, clockwise from north."""
    sin_lat, cos_lat = _sin_cos(lat * (math.pi / 360))
    sin_arc, cos_arc = _sin_cos(length_m * (0.5 / RADIUS_M))
    east, north = _sin_cos(bearing_turns * math.pi)
    east *= sin_arc
    north *= sin_arc
    outward = cos_arc * cos_lat - north * sin_lat
    up = cos_arc * sin_lat + north * cos_lat
    new_lat = np.arctan2(up, np.sqrt(outward * outward + east * east)) * (180 / math.pi)
    return new_lat, wrap(lon + np.arctan2(east, outward) * (180 / math.pi))


def _sin_cos(half_radians: Floats) -> tuple[Floats, Floats]:
    """Both from one tangent of the half angle, which halves the time."""
    tangent = np.tan(half_radians)
    scale = 2 / (1 + tangent * tangent)
    tangent *= scale
    scale -= 1
    return tangent, scale
