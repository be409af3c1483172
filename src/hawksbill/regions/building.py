"""A region from any mixture of shapes in degrees."""

from functools import reduce
from operator import add

import shapely

from hawksbill.core.sphere import wrap
from hawksbill.core.units import spoken
from hawksbill.errors import InputError
from hawksbill.regions import globe, shapes
from hawksbill.regions.area import Area
from hawksbill.regions.pieces import Pieces
from hawksbill.regions.sites import Sites


def region_of(given: shapes.Shapes, *, half_width_m: float, shore_m: float) -> Area | Sites:
    """Points alone are sites. With a width, lines are strips and points are discs."""
    parts = shapes.unwrapped(shapes.simple_parts(given))
    dimensions = shapely.get_dimensions(parts)
    thin, thin_m = parts[dimensions < 2], half_width_m + shore_m
    if not dimensions.any() and not thin_m:
        lon, lat = shapely.get_coordinates(parts).T
        return Sites(lat, wrap(lon))
    found = []
    if len(polygons := shapes.repaired(parts[dimensions == 2])):
        whole = Pieces.of(shapes.simple_parts(shapely.disjoint_subset_union_all(polygons)))
        found.append(whole.grown(shore_m) if shore_m else whole)
    if (dimensions == 1).any() and not thin_m:
        raise InputError("The region has lines. Say how wide they are, for example with --width 50m.")
    if half_width_m and not len(thin):
        raise InputError("--width is for lines and points. To widen polygons, give --shore.")
    if len(thin) and thin_m:
        found.append(Pieces.of(thin).grown(thin_m))
    if not found:
        raise InputError("The region is empty: its polygons enclose no area.")
    lon, lat = shapely.get_coordinates(parts).T
    name = "a public region" + (f" and {spoken(shore_m)} around it" if shore_m else "")
    return Area(reduce(add, found), name, span_m=globe.span_m(lat, lon) + 2 * thin_m)
