"""Distances on WGS 84 by way of straight lines through the Earth, which a k-d tree can search."""

import math

import numpy as np

from hawksbill.core.arrays import Floats
from hawksbill.core.sphere import MEAN_RADIUS_M

_EQUATOR_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 6.69437999014e-3


def cartesian(lat: Floats | float, lon: Floats | float) -> Floats:
    """Metres from the Earth's centre: x, y and z along the last axis."""
    phi, lam = np.radians(lat), np.radians(lon)
    sin_lat = np.sin(phi)
    normal_m = _EQUATOR_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * sin_lat**2)
    across_m, up_m = normal_m * np.cos(phi), normal_m * (1 - _ECCENTRICITY_SQUARED) * sin_lat
    return np.array([across_m * np.cos(lam), across_m * np.sin(lam), up_m]).T


def chord_m(length_m: float) -> float:
    """The straight line under this distance on the ground. It is right to 0.1 mm at 10 km, and 2 m at 500 km."""
    half_angle = length_m / (2 * MEAN_RADIUS_M)
    return 2 * MEAN_RADIUS_M * math.sin(half_angle) if half_angle < math.pi / 2 else math.inf


def ground_m(chords_m: Floats) -> Floats:
    return 2 * MEAN_RADIUS_M * np.arcsin(chords_m / (2 * MEAN_RADIUS_M))
