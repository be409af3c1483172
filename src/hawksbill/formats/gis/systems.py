"""A layer's coordinate reference system, which can itself be named after the place or centred on it."""

from collections.abc import Callable
from typing import Any

import pyproj

from hawksbill.core.arrays import Floats
from hawksbill.errors import InputError

_ROUND = {"angular": 0.5, "linear": 10_000}  # degrees, and the system's unit of length
_UNDEFINED = ("undefined geographic srs", "undefined cartesian srs", "undefined srs")
_PROSE = ("area", "bbox", "scope", "usages", "remarks", "id", "ids")


def read_crs(name: str, given: Any) -> str | None:
    """A code where the system has one, or else WKT. None if it does not tie the layer to the Earth."""
    if not given:
        return None
    try:
        crs = pyproj.CRS.from_user_input(given)
        flat = crs.to_2d()
    except pyproj.exceptions.ProjError:
        raise InputError(f"The CRS of {name} is not known. Export it again with an EPSG code.") from None
    if crs.name.lower() in _UNDEFINED or not (flat.is_projected or flat.is_geographic):
        return None
    code = _unbound(flat).to_authority()
    return ":".join(code) if code else flat.to_wkt()


def _unbound(system: pyproj.CRS) -> pyproj.CRS:
    """Without the shift to WGS 84 that some files attach."""
    return system.source_crs if system.is_bound and system.source_crs else system


def publishable(crs: str) -> str | None:
    """The system without any name that its maker gave it, or None if its origin could mark the place."""
    if "[" not in crs:  # a public code
        return crs
    system = pyproj.CRS(crs)
    projection = _unbound(system).coordinate_operation
    for parameter in projection.params if projection else []:
        if step := _ROUND.get(parameter.unit_category or ""):
            steps = float(parameter.value) / step
            if abs(steps - round(steps)) > 1e-9:
                return None
    return pyproj.CRS.from_json_dict(_unnamed(system.to_json_dict())).to_wkt()


def _unnamed(part: dict[str, Any]) -> dict[str, Any]:
    part = {key: value for key, value in part.items() if key not in _PROSE} | {"name": "unknown"}
    inner = ("source_crs", "base_crs", "conversion", "transformation", "datum")
    return part | {key: _unnamed(part[key]) for key in inner if key in part and "id" not in part[key]}


def converter(source: str, target: str) -> Callable[[Floats, Floats], Any]:
    """From x and y in one system to x and y in another."""
    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    return pyproj.Transformer.from_crs(source, target, always_xy=True).transform
