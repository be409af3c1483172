"""Geometry that knows no antimeridian and no pole."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hawksbill.core import sphere
from hawksbill.core.arrays import Floats, Ints, LatLon

type Singles = NDArray[np.float32]


def to_plane(lat0: Floats, lon0: Floats, lat: Floats, lon: Floats) -> tuple[Singles, Singles]:
    """Metres east and north of (lat0, lon0), true in distance and bearing. It is precise for tiny offsets too."""
    up, across, from_pole = (
        np.radians(angle).astype(np.float32) for angle in (lat - lat0, lon - lon0, 90 - np.abs(lat))
    )
    cos_lat = np.sin(from_pole)
    bend = 2 * cos_lat * np.sin(across / 2) ** 2
    east, north = cos_lat * np.sin(across), np.sin(up) + np.sin(np.radians(lat0)).astype(np.float32) * bend
    sine = np.sqrt(east * east + north * north) + np.float32(1e-15)
    cosine = np.cos(up) - np.cos(np.radians(lat0)).astype(np.float32) * bend
    stretch = np.arctan2(sine, cosine) / sine * np.float32(sphere.RADIUS_M)
    return east * stretch, north * stretch


def from_plane(lat0: Floats, lon0: Floats, east: Floats, north: Floats) -> LatLon:
    return sphere.travel(lat0, lon0, np.arctan2(east, north) / (2 * np.pi), np.hypot(east, north))


def span_m(lat: Floats, lon: Floats) -> float:
    """No two points in the box round these are further apart. It is far too much across the antimeridian."""
    widest_lat = np.clip(0, lat.min(), lat.max())
    degrees = np.hypot(np.ptp(lat), np.ptp(lon) * np.cos(np.radians(widest_lat)))
    return float(degrees) * sphere.METRES_PER_DEGREE * sphere.MAX_STRETCH


def boxes_around(lat: Floats, lon: Floats, reach_m: float | Floats) -> Floats:
    """West, south, east and north, on the last axis, of a box that holds each circle. It may pass ±180°."""
    reach = np.minimum(reach_m / sphere.METRES_PER_DEGREE, 180) + np.zeros_like(lat)
    sine = np.sin(np.radians(reach)) / np.cos(np.radians(lat))
    half = np.where(np.abs(lat) + reach >= 90, 180, np.degrees(np.arcsin(sine.clip(0, 1))))
    return np.stack([lon - half, (lat - reach).clip(-90), lon + half, (lat + reach).clip(max=90)], axis=-1)


def distance_to_boxes_m(lat: Floats, lon: Floats, boxes: Floats) -> Floats:
    west, south, east, north = boxes.T
    gap = (np.abs(sphere.wrap(lon - (west + east) / 2)) - (east - west) / 2).clip(0)
    phi = np.radians(lat)
    foot = np.degrees(np.arctan2(np.sin(phi), np.cos(phi) * np.cos(np.radians(gap))))
    middle = (south + north) / 2
    foot = (middle + sphere.wrap(foot - middle)).clip(south, north)
    return sphere.distance_m(lat, np.zeros_like(gap), foot, gap)


def distinct(lat: Floats, lon: Floats) -> tuple[Ints, Ints]:
    """The first row at each point, and each row's index among those. Hashing is far quicker than a sort."""
    rows = np.arange(len(lat))
    points = pl.DataFrame({"lat": lat, "lon": lon, "row": rows})
    first = points.select(pl.col("row").first().over("lat", "lon")).to_series().to_numpy()
    is_first = first == rows
    return rows[is_first], is_first.cumsum()[first] - 1


def runs(labels: Ints) -> Iterator[tuple[int, Ints]]:
    """Each label, in rising order, with the indices that have it."""
    order = np.argsort(labels, kind="stable")
    values, starts = np.unique(labels[order], return_index=True)
    return zip(values.tolist(), np.split(order, starts[1:]), strict=False)


def blocks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))
