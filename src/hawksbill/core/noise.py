"""Planar Laplace noise from random bits."""

import math

import numpy as np

from hawksbill.core.arrays import Floats, LatLon, Words
from hawksbill.core.sphere import travel

_21, _LOW_21 = np.uint64(21), np.uint64(2**21 - 1)


def displace(lat: Floats, lon: Floats, bits: Words, epsilon_per_m: float) -> LatLon:
    """Move each point by one draw."""
    return travel(lat, lon, *draw(bits, epsilon_per_m))


def draw(bits: Words, epsilon_per_m: float) -> tuple[Floats, Floats]:
    """A bearing in turns and a distance in metres from each row of 128 bits.

    The bearing is uniform (42 bits). The distance is Gamma(2, 1/ε), as the sum of two exponentials
    (43 bits each): Lambert's W, the usual route, is inaccurate for short distances.
    """
    first, second = bits.T
    length_m = _uniform(first >> _21, 43)
    length_m *= _uniform(second >> _21, 43)
    length_m = np.log(length_m)
    length_m *= -1 / epsilon_per_m
    bearing = _uniform((first & _LOW_21) << _21 | second & _LOW_21, 42)
    bearing -= 0.5
    return bearing, length_m


def distance_quantile(probability: float) -> float:
    """The distance, in units of 1/ε, that a draw stays within with this probability."""
    low, high = 0.0, 64.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if 1 - (1 + middle) * math.exp(-middle) < probability else (low, middle)
    return high


def _uniform(whole: Words, bits: int) -> Floats:
    """The midpoints of 2**bits equal steps, so never 0 or 1."""
    fraction = whole.view(np.int64).astype(np.float64)
    fraction += 0.5
    fraction *= 2.0**-bits
    return fraction
