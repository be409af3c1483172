"""The user's own list of places that matter. One that was passed over would go unprotected, so none is."""

from typing import Any

import numpy as np

from hawksbill.errors import InputError
from hawksbill.formats.locate import Layout, read_all_points
from hawksbill.formats.opening import input_paths
lazy from hawksbill.formats.geometries import Geometries
lazy from hawksbill.formats.gis.shapes import read_shapes


def named_places(data: Any, *, hemisphere: str | None) -> list[tuple[float, float]]:
    if data is None:
        return []
    tables = read_all_points(data, Layout(hemisphere=hemisphere))
    maps = (input_paths(data) or [data]) if all(each.table.declared_crs for each in tables) else []
    if any(Geometries(read_shapes(each).geometries).others for each in maps):
        raise InputError("--sensitive holds lines or areas. Give a point for each place.")
    points: list[tuple[float, float]] = []
    for each in tables:
        if len(blank := np.flatnonzero(np.isnan(each.lat))):
            where = f"{each.table.name}, row {each.table.row_number(int(blank[0]))}"
            raise InputError(f"{where}: this place has no position. Give it one, or remove it.")
        points += zip(each.lat.tolist(), each.lon.tolist(), strict=True)
    return points
