"""Repairing, cutting, growing and shrinking Shapely shapes whose coordinates are longitude and latitude."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from hawksbill.core.arrays import Floats

type Shape = Any
type Shapes = NDArray[np.object_]
type Box = tuple[float, float, float, float]  # west, south, east, north

PIECE_VERTICES = 400
_OFF_CENTRE = 0.4987654321  # so that no cut runs along an edge or through a vertex
_STRIP_DEG = 0.5
_JUMP_DEG = 270  # a longer edge goes the short way, across the antimeridian


def simple_parts(shapes: Shapes | Shape) -> Shapes:
    """The points, lines and polygons in any nest of collections."""
    parts: Shapes = shapely.get_parts(shapes)
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts = shapely.get_parts(parts)
    return parts[~shapely.is_empty(parts)]


def repaired(polygons: Shapes | Shape) -> Shapes:
    """Valid polygons that cover the same ground."""
    parts = simple_parts(polygons)
    broken = ~shapely.is_valid(parts)
    parts[broken] = shapely.make_valid(parts[broken], method="structure", keep_collapsed=False)
    parts = simple_parts(parts)
    return parts[shapely.get_dimensions(parts) == 2]


def joined(polygons: Shapes) -> Shape:
    return shapely.multipolygons(polygons) if len(polygons) else shapely.MultiPolygon()


def unwrapped(parts: Shapes) -> Shapes:
    """Lines and polygons that jump from 179° to -179° run on to 181° instead."""
    parts = parts.copy()
    west, _, east, _ = shapely.bounds(parts).T
    for index in np.flatnonzero(east - west > _JUMP_DEG):
        part = parts[index]
        if part.geom_type != "Polygon":
            parts[index] = shapely.linestrings(_run_on(shapely.get_coordinates(part)))
            continue
        shell, *holes = (_enclosed(shapely.get_coordinates(ring)) for ring in shapely.get_rings(part))
        turned = [
            shapely.transform(holes, lambda xy, turn=turn: xy + np.array([turn, 0]))
            for turn in (-360, 0, 360)
        ]
        parts[index] = shell.difference(shapely.union_all(turned)) if holes else shell
    return simple_parts(parts)


def _run_on(xy: Floats) -> Floats:
    step = np.diff(xy[:, 0])
    whole_turn = np.abs(step) == 360  # as in a box round the world
    xy[1:, 0] -= 360 * np.cumsum(np.sign(step) * ((np.abs(step) > _JUMP_DEG) & ~whole_turn))
    return xy


def _enclosed(ring: Floats) -> Shape:
    """A ring that goes round the Earth holds the nearer pole."""
    ring = _run_on(ring)
    if abs(ring[-1, 0] - ring[0, 0]) > 180:
        pole = math.copysign(90, ring[:, 1].mean())
        ring = np.vstack([ring, [ring[-1, 0], pole], [ring[0, 0], pole]])
    return joined(repaired(shapely.polygons(ring)))


def cut(parts: Shapes, box: Box) -> Iterator[tuple[Box, Shapes]]:
    """Halve the box until each holds few vertices. Yields every final box, with the shapes clipped to it."""
    waiting = [(box, parts, shapely.bounds(parts), shapely.get_num_coordinates(parts))]
    while waiting:
        box, parts, bounds, sizes = waiting.pop()
        axis = int(box[3] - box[1] > box[2] - box[0])
        if sizes.sum() <= PIECE_VERTICES or box[axis + 2] - box[axis] < 1e-4:
            yield box, parts
            continue
        middle = box[axis] + (box[axis + 2] - box[axis]) * _OFF_CENTRE
        low, high = bounds[:, axis + 2] <= middle, bounds[:, axis] >= middle
        crossing = parts[~low & ~high]
        for whole, side in ((low, axis + 2), (high & ~low, axis)):
            half, knife = list(box), [-1e3, -1e3, 1e3, 1e3]
            half[side] = knife[side] = middle
            new = shapely.get_parts(shapely.clip_by_rect(crossing, *knife))
            waiting.append(
                (
                    (half[0], half[1], half[2], half[3]),
                    np.concatenate([parts[whole], new]),
                    np.concatenate([bounds[whole], shapely.bounds(new)]),
                    np.concatenate([sizes[whole], shapely.get_num_coordinates(new)]),
                )
            )


def grown(shape: Shape, metres: float) -> Shape:
    """Everything within this distance of a shape. It errs on the small side."""
    if shape.is_empty:
        return shapely.MultiPolygon()
    _, south, _, north = shape.bounds
    count = math.ceil((north - south + 2e-6) / _STRIP_DEG)
    edges = np.linspace(south - 1e-6, north + 1.23e-6, count + 1)
    strips = []
    for low, high in zip(edges[:-1], edges[1:], strict=True):  # noqa: RUF007
        strip = shapely.clip_by_rect(shape, -1e3, low, 1e3, high) if count > 1 else shape
        widest = max(0.0, low - metres / 110e3, -high - metres / 110e3)
        size = np.array([_degree_m(widest)[0], _degree_m(max(-low, high))[1]])
        strips.append(_buffered(strip, metres * 0.999, size))
    return shapely.union_all(strips) if count > 1 else strips[0]


def shrunk(polygons: Shape, metres: float) -> Shape:
    """What is at least this far inside."""
    if polygons.is_empty:
        return polygons
    _, south, _, north = polygons.bounds
    return _buffered(polygons, -metres, _degree_m(min(max(-south, north), 89.9)), join_style="mitre")


def _buffered(shape: Shape, metres: float, degree_m: Floats, **style: Any) -> Shape:
    flat = shapely.buffer(shapely.transform(shape, lambda xy: xy * degree_m), metres, **style)
    return shapely.transform(flat, lambda xy: xy / degree_m)


def _degree_m(lat: float) -> Floats:
    """The lengths of a degree of longitude and of latitude, on WGS 84."""
    flattening = 1 - 0.00669438 * math.sin(math.radians(lat)) ** 2
    return np.array(
        [111_319.49 * math.cos(math.radians(lat)) / flattening**0.5, 110_574.28 / flattening**1.5]
    )
