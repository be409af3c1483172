"""Protecting bare coordinates."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee, Per
from hawksbill.core.mechanisms import mechanism_for
from hawksbill.errors import InputError
from hawksbill.store.keys import KeyLike, resolve_key


def perturb(
    lat: ArrayLike,
    lon: ArrayLike,
    *,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    per: Per = "place",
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
    new_lat, new_lon = mechanism_for(guarantee, resolve_key(key))(lats.ravel(), lons.ravel())
    if lats.ndim == 0:
        return float(new_lat[0]), float(new_lon[0])
    return new_lat.reshape(lats.shape), new_lon.reshape(lons.shape)


def _degrees(values: ArrayLike, name: str, limit: int) -> Floats:
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = values.astype(np.float64).filled(np.nan)
        degrees = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers, in decimal degrees.") from None
    if max(np.fmax.reduce(degrees, None, initial=0), -np.fmin.reduce(degrees, None, initial=0)) > limit:
        index = np.argmax(np.abs(degrees) > limit)
        hint = " Are latitude and longitude swapped?" if abs(degrees.flat[index]) <= 180 else ""
        raise InputError(f"{name} at index {index} is outside -{limit} to {limit}.{hint}")
    return degrees
