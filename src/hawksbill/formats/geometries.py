"""Which geometries count as points, in a map file and in a GeoDataFrame alike."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from hawksbill.errors import require

shapely = require("shapely", extra="gis")

_NONE, _POINT, _MULTIPOINT, _COLLECTION = -1, 0, 4, 7  # Shapely's ids for the types
_ESRI_BLANK = -1e38  # ArcGIS saves an empty point as the lowest of all numbers
_OTHERS = {
    1: "line",
    2: "line",
    3: "polygon",
    _MULTIPOINT: "set of several points",
    5: "line",
    6: "polygon",
    _COLLECTION: "collection of shapes",
}


class Geometries:
    """A Shapely array, sorted into points, blanks and other shapes. A collection of one is its part."""

    def __init__(self, shapes: Any) -> None:
        shapes = _unwrapped(shapes)
        kinds = shapely.get_type_id(shapes)
        kinds[np.isin(kinds, (_POINT, _MULTIPOINT, _COLLECTION)) & shapely.is_empty(shapes)] = _NONE
        kinds[(kinds == _POINT) & (shapely.bounds(shapes)[:, :2] < _ESRI_BLANK).all(axis=1)] = _NONE
        points = np.where(kinds == _POINT, shapes, np.array(None))
        self.y = pl.Series(shapely.get_y(points), nan_to_null=True)
        self.x = pl.Series(shapely.get_x(points), nan_to_null=True)
        self.is_other = kinds > _POINT
        self.others = Counter(_OTHERS[kind] for kind in kinds[self.is_other])
        self.has_points = bool((kinds == _POINT).any())
        self.has_heights = bool(shapely.has_z(points).any() or shapely.has_m(points).any())


def _unwrapped(shapes: Any) -> Any:
    shapes = shapes.copy()
    while True:
        is_collection = np.isin(shapely.get_type_id(shapes), (_MULTIPOINT, _COLLECTION))
        single = is_collection & (shapely.get_num_geometries(shapes) == 1)
        if not single.any():
            return shapes
        shapes[single] = shapely.get_geometry(shapes[single], 0)
