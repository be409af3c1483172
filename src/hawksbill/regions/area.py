"""Regions that have an area: polygons, strips along lines, the land and the sea."""

import math
from collections.abc import Callable, Iterator
from threading import RLock

import numpy as np
import shapely

from hawksbill.core.arrays import Floats, Ints, LatLon, Mask
from hawksbill.core.sphere import distance_m
from hawksbill.errors import InputError
from hawksbill.regions import globe, raster
from hawksbill.regions.pieces import MARGIN_M, Piece, Pieces
from hawksbill.regions.region import Region

DECIMALS = 7  # a centimetre
ROUNDING_M = 0.008  # the most that writing a point to a centimetre moves it
_HALF_WAY_ROUND_M = 20_100_000.0
_PAIRS_AT_ONCE = 2000
_FIRST_REACH_M = 30_000.0
_SKETCHED = 0.5  # of a cell: a smaller piece is as good as its sketch


class Area(Region):
    def __init__(self, pieces: Pieces, name: str, *, span_m: float = math.inf) -> None:
        self.name, self.span_m, self._pieces = name, span_m, pieces
        self._lock = RLock()  # prepared shapes are not safe to share

    def contains(self, lat: Floats, lon: Floats) -> Mask:
        """Records repeat their places, so each is tested once."""
        rows, which = globe.distinct(lat, lon)
        return self._any(
            np.stack([lon[rows], lat[rows]] * 2, axis=1),
            lambda piece, boxes: shapely.intersects_xy(piece.polygons, boxes[:, :2]),
        )[which]

    def holds(self, lat: Floats, lon: Floats) -> Mask:
        """Whether each point is certainly inside by the margin."""
        return self._any(
            globe.boxes_around(lat, lon, MARGIN_M),
            lambda piece, boxes: shapely.contains_properly(piece.polygons, shapely.box(*boxes.T)),
        )

    def near_border(self, lat: Floats, lon: Floats, within_m: float) -> Mask:
        """False only where no border is this close. A wide box meets many pieces, so small ones go first."""
        near, reach_m = np.zeros(len(lat), np.bool_), 0.0
        while reach_m < within_m:
            reach_m = min(max(2 * reach_m, _FIRST_REACH_M), within_m)
            rows = np.flatnonzero(~near)
            near[rows] = self._any(
                globe.boxes_around(lat[rows], lon[rows], reach_m),
                lambda piece, boxes: shapely.intersects(piece.border, shapely.box(*boxes.T)),
            )
        return near

    def touches(self, lat: Floats, lon: Floats, within_m: float | Floats) -> Mask:
        touching, limit_m = self.contains(lat, lon), np.broadcast_to(within_m, lat.shape)
        rows = np.flatnonzero(~touching & ~np.isnan(lat + lon))
        touching[rows] = self._search(lat[rows], lon[rows], limit_m[rows], inner=False)[2] <= limit_m[rows]
        return touching

    def nearest(self, lat: Floats, lon: Floats) -> LatLon:
        """A point that is outside comes to just inside."""
        rows = np.flatnonzero(~self.contains(lat, lon) & ~np.isnan(lat + lon))
        lat, lon = lat.copy(), lon.copy()
        lat[rows], lon[rows] = self.settle(lat[rows], lon[rows])
        return lat, lon

    def settle(self, lat: Floats, lon: Floats) -> LatLon:
        """The nearest points that are inside by the margin, as short decimals. Each latitude's last is odd."""
        lat, lon, metres = self._search(lat, lon, np.full(len(lat), _HALF_WAY_ROUND_M), inner=True)
        if np.isinf(metres).any():
            raise InputError(f"The region is nowhere wider than {2 * MARGIN_M} m. Check its CRS, or --width.")
        return (2 * np.floor(lat * 10**DECIMALS / 2) + 1) / 10**DECIMALS, lon.round(DECIMALS) + 0.0

    def on_margin(self, lat: Floats, lon: Floats) -> Mask:
        """Whether each point is where `settle` brings one from outside, but for rounding."""
        around = globe.boxes_around(lat, lon, 2.5 * ROUNDING_M)
        meets = self._any(
            around, lambda piece, boxes: shapely.intersects(piece.inner.polygons, shapely.box(*boxes.T))
        )
        inside = self._any(
            around,
            lambda piece, boxes: shapely.contains_properly(piece.inner.polygons, shapely.box(*boxes.T)),
        )
        on: Mask = meets & ~inside & (lat.round(DECIMALS - 1) != lat)
        return on

    def masses(self, boxes: Floats) -> raster.Masses:
        """How much of each cell of each window it covers, in m²."""
        with self._lock:
            row, piece, turn = self._pieces.meeting(boxes)
            batch = np.bincount(row, minlength=len(boxes)).cumsum() // _PAIRS_AT_ONCE
            parts = []
            for number, windows in globe.runs(batch):
                pairs = batch[row] == number
                parts.append(self._masses(boxes[windows], row[pairs] - windows[0], piece[pairs], turn[pairs]))
        return raster.Masses(*map(np.concatenate, zip(*parts, strict=True)))

    def _masses(self, boxes: Floats, row: Ints, index: Ints, turn: Floats) -> raster.Masses:
        corner = boxes[row, :2] + turn[:, None] * [1, 0]
        edges, owners = [np.empty((4, 0))], [row[:0]]
        detailed = np.arange(len(row))
        if (sketches := self._pieces.sketches) is not None:
            small = _sides(self._pieces.boxes[index]) < _SKETCHED / raster.CELLS * _sides(boxes[row])
            detailed, sketched = np.flatnonzero(~small), np.flatnonzero(small)
            edges.append(_upright_edges(sketches[index[sketched]]))
            owners.append(np.tile(sketched, 2))
        for piece, among in self._each(index[detailed]):
            pairs = detailed[among]
            x0, y0, x1, y1 = piece.edges
            (west, south), north = corner[pairs].T[..., None], boxes[row[pairs], 3:]
            pair, edge = np.nonzero(
                (np.maximum(y0, y1) > south) & (np.minimum(y0, y1) < north) & (np.maximum(x0, x1) > west)
            )
            edges.append(piece.edges[:, edge])
            owners.append(pairs[pair])
        pair = np.concatenate(owners)
        per_degree = (raster.CELLS / (boxes[:, 2:] - boxes[:, :2])).T[:, row[pair]]
        in_cells = (np.hstack(edges).reshape(2, 2, -1) - corner.T[:, pair]) * per_degree
        return raster.coverage(in_cells.reshape(4, -1), row[pair], boxes)

    def _each(self, index: Ints) -> Iterator[tuple[Piece, Ints]]:
        for number, pairs in globe.runs(index):
            if not (piece := self._pieces[number]).is_empty:
                yield piece, pairs

    def _any(self, boxes: Floats, test: Callable[[Piece, Floats], Mask]) -> Mask:
        passed = np.zeros(len(boxes), np.bool_)
        known = np.flatnonzero(~np.isnan(boxes).any(axis=1))
        with self._lock:
            for block in globe.blocks(len(known), 100_000):
                row, index, turn = self._pieces.meeting(boxes[known[block]])
                row = known[block][row]
                turned = boxes[row] + turn[:, None] * [1, 0, 1, 0]
                for number, pairs in globe.runs(index):
                    pairs = pairs[~passed[row[pairs]]]  # a piece that no row needs is never made
                    if len(pairs) and not (piece := self._pieces[number]).is_empty:
                        passed[row[pairs][test(piece, turned[pairs])]] = True
        return passed

    def _search(self, lat: Floats, lon: Floats, limit_m: Floats, *, inner: bool) -> Floats:
        """Rows of the closest points' latitude, longitude and distance, which is right up to the limit."""
        best = np.stack([lat, lon, np.full(len(lat), np.inf)])
        order = np.lexsort((lon, np.floor(lat)))  # neighbours share pieces
        with self._lock:
            for block in globe.blocks(len(lat), 5000):
                rows, searched_m, reach_m = order[block], -1.0, 1000.0
                while len(rows):
                    self._search_ring(lat, lon, rows, best, (searched_m, np.minimum(reach_m, limit_m)), inner)
                    rows = rows[np.minimum(best[2, rows], limit_m[rows]) > reach_m]
                    searched_m, reach_m = reach_m, reach_m * 3
        return best

    def _search_ring(
        self, lat: Floats, lon: Floats, rows: Ints, best: Floats, ring_m: tuple[float, Floats], inner: bool
    ) -> None:
        """Try the pieces whose boxes are in a ring round each point, closest first, while any can be better."""
        row, index, turn = self._pieces.meeting(globe.boxes_around(lat[rows], lon[rows], ring_m[1][rows]))
        row = rows[row]
        least_m = globe.distance_to_boxes_m(lat[row], lon[row], self._pieces.boxes[index])
        waiting = np.flatnonzero((least_m > ring_m[0]) & (least_m <= ring_m[1][row]))
        waiting = waiting[np.lexsort((index[waiting], least_m[waiting], row[waiting]))]
        while len(waiting := waiting[least_m[waiting] < best[2, row[waiting]]]):
            first = np.diff(row[waiting], prepend=-1) != 0
            now, waiting = waiting[first], waiting[~first]
            for whole, pairs in self._each(index[now]):
                if (piece := whole.inner if inner else whole).is_empty:
                    continue
                for block in globe.blocks(len(pairs), 100):
                    at = row[now[pairs[block]]]
                    inside = shapely.intersects_xy(piece.polygons, lon[at] + turn[now[pairs[block]]], lat[at])
                    found = np.where(inside, (lat[at], lon[at]), piece.outline.closest(lat[at], lon[at]))
                    found = np.vstack([found, distance_m(lat[at], lon[at], *found)])
                    best[:, at] = np.where(found[2] < best[2, at], found, best[:, at])


def _sides(boxes: Floats) -> Floats:
    """The longer side of each."""
    degrees: Floats = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    return degrees


def _upright_edges(boxes: Floats) -> Floats:
    """Every east side, then every west side, anticlockwise. Level edges add nothing to an area."""
    west, south, east, north = boxes.T
    return np.hstack([[east, south, east, north], [west, north, west, south]])
