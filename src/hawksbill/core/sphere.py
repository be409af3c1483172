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

_SMALL = 0.005
"""Radians below which three terms of a series give tan and arctan to 2e-17."""

_STEPS = 1024  # the entries of each table, which negative steps index from its end
_INDEXED = np.roll(np.arange(-_STEPS // 2, _STEPS // 2), _STEPS // 2)
_HALF_TANGENTS = np.tan(_INDEXED * (math.pi / _STEPS))
_KNOTS = 256  # from a tangent of 0 to one of 1
_ARCTANGENTS = np.arctan(_INDEXED / _KNOTS)


def wrap(lon: Floats) -> Floats:
    """Longitudes brought into [-180, 180]."""
    wrapped: Floats = lon - 360 * np.rint(lon * (1 / 360))
    return wrapped


def distance_m(
    lat1: Floats, lon1: Floats, lat2: Floats, lon2: Floats, *, radius_m: float = MEAN_RADIUS_M
) -> Floats:
    phi1, phi2 = np.radians(lat1), np.radians(lat2)
    across = np.cos(phi1) * np.cos(phi2) * np.sin(np.radians(lon2 - lon1) / 2) ** 2
    haversine = np.sin((phi2 - phi1) / 2) ** 2 + across
    metres: Floats = 2 * radius_m * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
    return metres


def to_space(lat: Floats, lon: Floats, *, axis: int = -1) -> Floats:
    """Metres from the Earth's centre, with x, y and z on a new axis."""
    phi, lam = np.radians(lat), np.radians(lon)
    across = MEAN_RADIUS_M * np.cos(phi)
    return np.stack([across * np.cos(lam), across * np.sin(lam), MEAN_RADIUS_M * np.sin(phi)], axis=axis)


def length(vectors: Floats) -> Floats:
    metres: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return metres


def ground_axes(origin: Floats) -> Floats:
    """Two unit vectors along the ground at a point in space, as rows."""
    first = np.cross(origin, np.eye(3)[np.abs(origin).argmin()])
    axes = np.stack([first, np.cross(origin, first)])
    return axes / length(axes)[:, None]


def apart_m(guesses: Floats, true: Floats) -> Floats:
    """How far apart points in space are, once each guess is lifted to the surface."""
    return length(guesses * (MEAN_RADIUS_M / np.maximum(length(guesses), 1))[..., None] - true)


def travel(lat: Floats, lon: Floats, bearing_turns: Floats, length_m: Floats) -> LatLon:
    """Follow great circles. The bearing is a fraction of a full turn, clockwise from north."""
    sin_lat, cos_lat = _sin_cos(lat * (1 / 360))
    sin_arc, cos_arc = _sin_cos(length_m * (1 / (2 * math.pi * RADIUS_M)))
    east, north = _sin_cos(bearing_turns)
    east *= sin_arc
    north *= sin_arc
    # The end, as a unit vector in axes turned to the start's meridian.
    outward = cos_arc * cos_lat
    outward -= north * sin_lat
    up = cos_arc * sin_lat
    up += north * cos_lat
    up /= 1 + np.sqrt(outward * outward + east * east)
    new_lon = _arctan2(east, outward)
    new_lon *= 180 / math.pi
    new_lon += lon
    new_lat = _arctan(up)
    new_lat *= 360 / math.pi
    return new_lat, wrap(new_lon)


def _sin_cos(turns: Floats) -> tuple[Floats, Floats]:
    """Both from the tangent of half the angle: a table's entry plus a small rest. NumPy's are far slower."""
    rest = turns * _STEPS
    step = np.rint(rest)
    rest -= step
    rest *= math.pi / _STEPS
    tangent = _series(rest, 1 / 3, 2 / 15)
    if np.count_nonzero(step != 0):  # no move of a few kilometres needs the table
        entry = _entries(_HALF_TANGENTS, step)
        divisor = 1 - entry * tangent
        tangent += entry
        tangent /= divisor
    scale = 2 / (1 + tangent * tangent)
    tangent *= scale
    scale -= 1
    return tangent, scale


def _arctan(tangent: Floats) -> Floats:
    """In the same way, for tangents from -1 to 1."""
    knot = np.rint(tangent * _KNOTS)
    radians = _entries(_ARCTANGENTS, knot)
    knot *= 1 / _KNOTS
    rest = tangent - knot
    knot *= tangent
    knot += 1
    rest /= knot
    radians += _series(rest, -1 / 3, 1 / 5)
    return radians


def _entries(table: Floats, steps: Floats) -> Floats:
    index = steps.astype(np.int64)
    index &= _STEPS - 1
    return table.take(index)


def _arctan2(y: Floats, x: Floats) -> Floats:
    radians = _series(y / np.maximum(x, 1e-30), -1 / 3, 1 / 5)
    if np.count_nonzero(large := abs(y) >= _SMALL * x):
        return np.arctan2(y, x, out=np.asarray(radians), where=large)
    return radians


def _series(x: Floats, third: float, fifth: float) -> Floats:
    """x + third * x**3 + fifth * x**5"""
    square = x * x
    total = square * fifth
    total += third
    total *= square
    total *= x
    total += x
    return total
