"""Exactly how much of each cell of a grid some polygons cover, and where in the cell."""

from typing import NamedTuple

import numpy as np

from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import METRES_PER_DEGREE

CELLS = 20
"""On each side of a window."""

_TRACE = 1e-11  # of a cell: less is rounding error


class Masses(NamedTuple):
    """A row for each window, and a column for each of its cells."""

    weight: Floats
    lat: Floats
    lon: Floats


def coverage(edges: Floats, window: Ints, boxes: Floats) -> Masses:
    """The area in m² and the centroid of what anticlockwise rings cover of each cell.

    `edges` holds x0, y0, x1 and y1 in cells from the south-west corner of each edge's window. By Green's
    theorem, a stretch of an edge adds to its own cell, and to every cell west of it in the same row.
    """
    x0, y0, x1, y1 = edges
    source, row, y0, x0, y1, x1 = _split(y0, x0, y1, x1)
    keep = (row >= 0) & (row < CELLS)
    line, y0, y1 = (window[source] * CELLS + row)[keep], (y0 - row)[keep], (y1 - row)[keep]
    source, column, u0, v0, u1, v1 = _split(x0[keep], y0, x1[keep], y1)
    u0, u1, rise = u0 - column, u1 - column, v1 - v0
    cell = line[source] * (CELLS + 2) + column + 1

    def total(values: Floats) -> Floats:
        sums = np.bincount(cell, values, len(boxes) * CELLS * (CELLS + 2)).astype(np.float64)
        return sums.reshape(-1, CELLS, CELLS + 2)

    def to_the_east(values: Floats) -> Floats:
        return total(values)[..., :1:-1].cumsum(axis=-1)[..., ::-1]

    full = to_the_east(rise)
    area = full + total(rise * (u0 + u1) / 2)[..., 1:-1]
    u = full / 2 + total(rise * (u0 * u0 + u0 * u1 + u1 * u1) / 6)[..., 1:-1]
    v = (
        to_the_east(rise * (v0 + v1) / 2)
        + total(rise * (u0 * (2 * v0 + v1) + u1 * (v0 + 2 * v1)) / 6)[..., 1:-1]
    )
    area[area < _TRACE] = 0
    masses = _placed(area.clip(max=1), u / (area + 1e-300), v / (area + 1e-300), boxes)
    west, south, east, north = boxes.T[..., None]
    cell_m2 = (east - west) * (north - south) * (METRES_PER_DEGREE / CELLS) ** 2
    return masses._replace(
        weight=masses.weight * cell_m2 * np.cos(np.radians(masses.lat).astype(np.float32)).clip(0)
    )


def binned(x: Floats, y: Floats, weight: Floats, window: Ints, boxes: Floats) -> Masses:
    """The total weight and the centroid of the points in each cell."""
    column, row = (axis.astype(np.int64).clip(0, CELLS - 1) for axis in (x, y))
    cell = (window * CELLS + row) * CELLS + column
    total, u, v = (
        np.bincount(cell, weight * factor, len(boxes) * CELLS**2).reshape(-1, CELLS, CELLS)
        for factor in (1, x - column, y - row)
    )
    return _placed(total.astype(np.float64), u / (total + 1e-300), v / (total + 1e-300), boxes)


def _placed(weight: Floats, u: Floats, v: Floats, boxes: Floats) -> Masses:
    west, south, east, north = boxes.T[..., None, None]
    steps = np.arange(CELLS)
    lon = west + (u.clip(0, 1) + steps) * ((east - west) / CELLS)
    lat = south + (v.clip(0, 1) + steps[:, None]) * ((north - south) / CELLS)
    return Masses(*(values.reshape(len(boxes), -1) for values in (weight, lat, lon)))


def _split(
    a0: Floats, b0: Floats, a1: Floats, b1: Floats
) -> tuple[Ints, Ints, Floats, Floats, Floats, Floats]:
    """Cut edges where `a` is a whole number from 0 to CELLS: each part's edge, its band, and its ends."""
    first, last = (
        np.floor(end).clip(-1, CELLS).astype(np.int64) for end in (np.minimum(a0, a1), np.maximum(a0, a1))
    )
    counts = last - first + 1
    source = np.repeat(np.arange(len(a0)), counts)
    band = np.arange(len(source)) + (first - counts.cumsum() + counts)[source]
    a0, b0, a1, b1 = a0[source], b0[source], a1[source], b1[source]
    low, high = np.where(band < 0, -np.inf, band), np.where(band == CELLS, np.inf, band + 1)
    start, end = a0.clip(low, high), a1.clip(low, high)
    slope = (b1 - b0) / np.where(a1 == a0, 1, a1 - a0)
    return source, band, start, b0 + (start - a0) * slope, end, b1 + (end - a1) * slope
