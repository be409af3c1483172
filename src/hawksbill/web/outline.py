"""An uploaded region, as lines for the map."""

from pathlib import Path

import numpy as np
import shapely

from hawksbill.formats.gis.shapes import read_shapes
from hawksbill.formats.gis.systems import converter
from hawksbill.regions.shapes import simple_parts

_DETAIL = 20_000  # steps across the whole region


def outline(path: Path) -> list[list[list[float]]]:
    """Each line is a list of [latitude, longitude]."""
    shapes = read_shapes(path)
    parts = simple_parts(shapes.geometries)
    if shapes.crs:
        parts = shapely.transform(parts, converter(shapes.crs, "EPSG:4326"), interleaved=False)
    west, south, east, north = shapely.total_bounds(parts)
    lines = np.concatenate([shapely.get_rings(parts), parts[shapely.get_dimensions(parts) == 1]])
    lines = shapely.simplify(lines, max(east - west, north - south) / _DETAIL)
    return [shapely.get_coordinates(line)[:, ::-1].round(6).tolist() for line in lines]
