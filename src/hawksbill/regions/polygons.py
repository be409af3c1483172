"""Which of many shapes hold which points."""

import numpy as np
import shapely

from hawksbill.core.arrays import Floats, Ints
from hawksbill.regions.shapes import Shapes, repaired, simple_parts, unwrapped


class Polygons:
    def __init__(self, shapes: Shapes, *, in_degrees: bool = True) -> None:
        each = [repaired(unwrapped(simple_parts(shape)) if in_degrees else shape) for shape in shapes]
        self._parts, self._shape_of = np.concatenate(each), np.arange(len(each)).repeat(list(map(len, each)))
        self._turns = (-360, 0, 360) if in_degrees else (0,)
        shapely.prepare(self._parts)

    def hits(self, x: Floats, y: Floats) -> Ints:
        """Two rows: the index of a point, and that of a shape which holds it."""
        order, pairs = np.argsort(x), [np.empty((2, 0), np.int64)]
        x, y = x[order], y[order]
        west, south, east, north = shapely.bounds(self._parts).T
        for turn in self._turns:
            starts, stops = np.searchsorted(x, west - turn), np.searchsorted(x, east - turn, "right")
            for part in np.flatnonzero(stops > starts):
                strip = y[starts[part] : stops[part]]
                boxed = starts[part] + np.flatnonzero((strip >= south[part]) & (strip <= north[part]))
                inside = boxed[shapely.intersects_xy(self._parts[part], x[boxed] + turn, y[boxed])]
                pairs.append(np.stack([order[inside], np.full(len(inside), self._shape_of[part])]))
        return np.hstack(pairs)
