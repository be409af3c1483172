"""A large area as many small pieces, each made when it is first needed."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import shapely

from hawksbill.core.arrays import Floats, Ints, LatLon
from hawksbill.core.sphere import to_space, wrap
from hawksbill.regions import globe, shapes
from hawksbill.regions.shapes import Shape

MARGIN_M = 0.25
"""How far inside an area its published points are, so that no rounding or projection takes them out."""

_LONGEST_EDGE_DEG = 0.25  # an edge is straight in degrees, and at this length nearly so in space


class Outline:
    """The edges of some polygons, for finding the closest point on them."""

    def __init__(self, polygons: Shape) -> None:
        self._edges = _edges(shapely.segmentize(polygons, _LONGEST_EDGE_DEG))
        lon0, lat0, lon1, lat1 = self._edges
        self._start = to_space(lat0, lon0, axis=0)[:, None]
        self._along = to_space(lat1, lon1, axis=0)[:, None] - self._start
        self._square = (self._along**2).sum(axis=0) + 1e-12

    def closest(self, lat: Floats, lon: Floats) -> LatLon:
        offset = to_space(lat, lon, axis=0)[:, :, None] - self._start
        share = ((offset * self._along).sum(axis=0) / self._square).clip(0, 1)
        offset -= share * self._along
        edge = (offset * offset).sum(axis=0).argmin(axis=1)
        share = share[np.arange(len(lat)), edge]
        lon0, lat0, lon1, lat1 = self._edges[:, edge]
        return lat0 + share * (lat1 - lat0), wrap(lon0 + share * (lon1 - lon0))


class Piece:
    def __init__(self, polygons: Shape, box: Floats) -> None:
        self.polygons, self._box = polygons, box
        self.is_empty: bool = polygons.is_empty
        shapely.prepare(polygons)

    @cached_property
    def edges(self) -> Floats:
        return _edges(shapely.orient_polygons(self.polygons))

    @cached_property
    def border(self) -> Shape:
        """Its outline, less the cuts along its box."""
        lines = shapely.clip_by_rect(self.polygons.boundary, *self._box)
        shapely.prepare(lines)
        return lines

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.polygons)

    @cached_property
    def inner(self) -> Piece:
        return Piece(shapes.shrunk(self.polygons, MARGIN_M), self._box)


class Pieces:
    """Polygons in boxes, which may overlap and may pass ±180°. It is for one thread at a time.

    `sketches` are rectangles of about the pieces' areas, which stand for them when seen from far off.
    """

    def __init__(self, boxes: Floats, make: Callable[[int], Shape], sketches: Floats | None = None) -> None:
        self.boxes, self.make, self.sketches = boxes, make, sketches
        self._made: dict[int, Piece] = {}

    def __getitem__(self, index: int) -> Piece:
        if index not in self._made:
            self._made[index] = Piece(self.make(index), self.boxes[index])
        return self._made[index]

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(_diagonals(self.boxes))

    def meeting(self, boxes: Floats) -> tuple[Ints, Ints, Floats]:
        """Every pair of one of these boxes and a piece's box that meet, and the longitude that the first gains."""
        west, east = self.boxes[:, 0].min(), self.boxes[:, 2].max()
        pairs = []
        for turn in (0.0, -360.0, 360.0):
            rows = np.flatnonzero((boxes[:, 2] + turn >= west) & (boxes[:, 0] + turn <= east))
            row, piece = self._tree.query(_diagonals(boxes[rows] + [turn, 0, turn, 0]))
            pairs.append((rows[row], piece, np.full(len(row), turn)))
        row, piece, turns = map(np.concatenate, zip(*pairs, strict=True))
        return row, piece, turns

    def grown(self, metres: float) -> Pieces:
        """Everything within this distance. These pieces may be lines or points."""
        boxes = _widened(self.boxes, metres + 1)

        def make(index: int) -> Shape:
            shape = shapes.grown(self.make(index), metres)
            reaches_a_pole = np.abs(boxes[index, 1::2]).max() == 90
            return shape.intersection(shapely.box(*boxes[index])) if reaches_a_pole else shape

        return Pieces(boxes, make, None if self.sketches is None else _widened(self.sketches, metres))

    @classmethod
    def of(cls, parts: shapes.Shapes) -> Pieces:
        """From valid polygons that do not overlap, or from lines and points that are then grown."""
        west, south, east, north = shapely.total_bounds(parts)
        found = [
            each
            for each in shapes.cut(parts, (west - 0.01, south - 0.011, east + 0.012, north + 0.013))
            if len(each[1])
        ]
        polygonal = shapely.get_dimensions(parts[0]) == 2

        def make(index: int) -> Shape:
            held = found[index][1]
            return shapes.joined(shapes.repaired(held)) if polygonal else shapely.geometrycollections(held)

        return cls(np.array([box for box, _ in found]), make)

    def __add__(self, other: Pieces) -> Pieces:
        count = len(self.boxes)
        return Pieces(
            np.vstack([self.boxes, other.boxes]),
            lambda index: self.make(index) if index < count else other.make(index - count),
        )


def _widened(boxes: Floats, metres: float) -> Floats:
    west, south, east, north = boxes.T
    poleward = np.maximum(-south, north).clip(max=90)
    across, up = globe.boxes_around(poleward, np.zeros_like(west), metres)[:, 2], metres / 110e3
    return np.stack([west - across, (south - up).clip(-90), east + across, (north + up).clip(max=90)], axis=1)


def _diagonals(boxes: Floats) -> shapes.Shapes:
    """A tree looks at bounds alone, and lines are quicker to make than boxes."""
    return shapely.linestrings(boxes.reshape(-1, 2, 2))


def _edges(polygons: Shape) -> Floats:
    """Four rows: the longitude and latitude of each edge's start, and of its end."""
    xy, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(polygons)), return_index=True)
    return np.ascontiguousarray(np.hstack([xy[:-1], xy[1:]])[ring[:-1] == ring[1:]].T)
