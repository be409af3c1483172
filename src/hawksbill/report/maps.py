"""What map.js draws: a light sample of the points, and the coast around them."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from hawksbill.core import sphere
from hawksbill.core.arrays import Floats, sample
from hawksbill.errors import HawksbillError
lazy from hawksbill.regions import coast

MOST_POINTS = 20_000
_MARGIN_DEG = 0.0002
_MOST_VERTICES = 40_000
_DETAILS = (3_000, 1_200, 500)  # steps across a patch of coast: the finest that is light enough is used
_CLOSE_UPS, _CLOSE_UP_DEG = 8, 0.25


class Layer(NamedTuple):
    """Published points match the true ones by index, so that lines can join them."""

    kind: Literal["true", "published", "guess"]
    label: str
    lat: Floats
    lon: Floats


class Box(NamedTuple):
    """`east` passes 180 where the box crosses the antimeridian."""

    south: float
    west: float
    north: float
    east: float

    @property
    def span_deg(self) -> float:
        return max(self.north - self.south, self.east - self.west)

    def grown(self, by_deg: float) -> Box:
        across = min(
            1.5 * by_deg / math.cos(math.radians(self.south + self.north) / 2),
            180 - (self.east - self.west) / 2,
        )
        return Box(
            max(self.south - by_deg, -85),
            self.west - across,
            min(self.north + by_deg, 85),
            self.east + across,
        )

    def corners(self) -> list[list[float]]:
        return [[self.south, self.west], [self.north, self.east]]


def map_view(layers: Sequence[Layer]) -> dict[str, Any]:
    """The argument of `PointMap.show`. The first layer has at least one point, and none has NaN."""
    shown = [_sampled(layer) for layer in layers]
    box = bounds(*np.hstack([(layer.lat, layer.lon) for layer in shown]))
    coast, note = coast_view(box, shown[0].lat, shown[0].lon)
    lists = [each._asdict() | {"lat": each.lat.tolist(), "lon": each.lon.tolist()} for each in shown]
    return {"layers": lists, "bounds": box.corners(), "coast": coast, "note": note}


def _sampled(layer: Layer) -> Layer:
    rows = sample(len(layer.lat), MOST_POINTS)
    return layer._replace(lat=layer.lat[rows].round(6), lon=layer.lon[rows].round(6))


def bounds(lat: Floats, lon: Floats) -> Box:
    """The narrowest box around the points, within the latitudes that the map can show."""
    ring, lat = np.sort(lon), lat.clip(-85, 85)
    after_gap = int(np.argmax(np.diff(ring, prepend=ring[-1] - 360)))
    west, east = ring[after_gap], ring[after_gap - 1] + 360 * (after_gap > 0)
    return Box(*map(float, (lat.min(), west, lat.max(), east))).grown(_MARGIN_DEG)


def coast_view(box: Box, lat: Floats, lon: Floats) -> tuple[list[dict[str, Any]], str]:
    """The arguments of `PointMap.setCoast`: the wider area, then close-ups where most points are."""
    try:
        boxes = [
            box.grown(2 * box.span_deg + 4 * _CLOSE_UP_DEG),
            box.grown(box.span_deg / 4 + _CLOSE_UP_DEG / 4),
        ]
        patches = [_patch(each, _MOST_VERTICES) for each in boxes]
        patches += [_patch(each, _MOST_VERTICES // _CLOSE_UPS) for each in _close_ups(box, lat, lon)]
    except ImportError, HawksbillError:
        return (
            [],
            'No coastline is shown. To add it, run in the Hawksbill folder: python -m pip install ".[coast]"',
        )
    return patches, f"Land is cream and sea is blue. Coastline {coast.CREDIT}."


def _close_ups(box: Box, lat: Floats, lon: Floats) -> list[Box]:
    if box.span_deg < 2 * _CLOSE_UP_DEG:
        return []
    middle = (box.west + box.east) / 2
    corners = (
        np.floor(np.c_[lat.clip(-84, 84), middle + sphere.wrap(lon - middle)] / _CLOSE_UP_DEG) * _CLOSE_UP_DEG
    )
    corners, counts = np.unique(corners, axis=0, return_counts=True)
    busiest = corners[np.argsort(counts)[-_CLOSE_UPS:]].tolist()
    return [Box(s, w, s + _CLOSE_UP_DEG, w + _CLOSE_UP_DEG).grown(_CLOSE_UP_DEG / 5) for s, w in busiest]


def _patch(box: Box, most_vertices: int) -> dict[str, Any]:
    for steps in _DETAILS:
        tolerance_deg = box.span_deg / steps
        rings = coast.outline(*box, tolerance_deg=tolerance_deg)
        if sum(map(len, rings)) <= most_vertices:
            break
    decimals = 1 - math.floor(math.log10(tolerance_deg))
    return {"bounds": box.corners(), "rings": [ring[:, ::-1].round(decimals).tolist() for ring in rings]}
