"""Protecting bare coordinates."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee, Per
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import Mechanism, PerPlace, PerRecord
from hawksbill.errors import InputError
from hawksbill.regions import Move
from hawksbill.store.keys import KeyLike, resolve_key
lazy from hawksbill.release.within import Within

_per_place = lru_cache(maxsize=16)(PerPlace)  # for callers who loop over single points


def perturb(
    lat: ArrayLike,
    lon: ArrayLike,
    *,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    per: Per = "place",
    within: Any = None,
    width: str | None = None,
    shore: str | None = None,
    prior: Any = None,
    move: Move = "best",
    key: KeyLike = None,
) -> tuple[Any, Any]:
    """The published latitude and longitude of each WGS 84 point.

    Two numbers give two floats, and anything else two arrays of the same shape. NaN stays NaN.
    The options are those of `protect`, and give the same points.
    """
    guarantee = Guarantee.parse(radius=radius, level=level, epsilon=epsilon, per=per)
    lats, lons = _degrees(lat, "lat", 90), _degrees(lon, "lon", 180)
    if lats.shape != lons.shape:
        raise InputError(f"lat has the shape {lats.shape}, but lon has {lons.shape}.")
    if move != "best" or any(option is not None for option in (within, width, shore, prior)):
        options = Within(within, width, shore, prior, move)
        confined = options.confine(guarantee, Key.generate() if per == "record" else resolve_key(key))
        confined.check(lats.ravel(), lons.ravel())
        moved = [axis.reshape(lats.shape) for axis in confined(lats.ravel(), lons.ravel())]
        return (moved[0], moved[1]) if lats.ndim else (float(moved[0]), float(moved[1]))
    mechanism = plain_mechanism(guarantee, key)
    if lats.ndim == 0:
        return mechanism.point(float(lats), float(lons))
    new_lat, new_lon = mechanism(lats.ravel(), lons.ravel())
    return new_lat.reshape(lats.shape), new_lon.reshape(lons.shape)


def plain_mechanism(guarantee: Guarantee, key: KeyLike) -> Mechanism:
    """With no region. The user's key is opened only if the draws need it."""
    return PerRecord(guarantee) if guarantee.per == "record" else _per_place(guarantee, resolve_key(key))


def _degrees(values: ArrayLike, name: str, limit: int) -> Floats:
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        degrees = np.asarray(values, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"{name} must hold numbers, in decimal degrees.") from None
    if max(np.fmax.reduce(degrees, None, initial=0), -np.fmin.reduce(degrees, None, initial=0)) > limit:
        index = np.argmax(np.abs(degrees) > limit)
        hint = " Are latitude and longitude swapped?" if abs(degrees.flat[index]) <= 180 else ""
        raise InputError(f"{name} at index {index} is outside -{limit} to {limit}.{hint}")
    return degrees
