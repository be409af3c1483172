"""Between a table's coordinate reference system and WGS 84."""

import math
import re

import numpy as np
lazy import pyproj
lazy from pyproj.exceptions import ProjError

from hawksbill.core.arrays import Floats, Mask
from hawksbill.errors import InputError

# Countries stretch one UTM zone well past its edge; swapped axes land further out still.
_MARGIN_DEG = 20.0


class Crs:
    """A system other than plain WGS 84."""

    def __init__(self, name: str) -> None:
        pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
        try:
            crs = pyproj.CRS.from_user_input(_with_code(name)).to_2d()
            self._transformer = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
        except ProjError:
            crs = None
        if crs is None or not (crs.is_projected or crs.is_geographic):
            raise InputError("The CRS is not one of a map. Give --crs an EPSG code, such as EPSG:32612.")
        self.wkt: str = crs.to_wkt()
        self.projected: bool = crs.is_projected
        self.plain: bool = crs.equals("EPSG:4326", ignore_axis_order=True)
        self.utm_zone = int(crs.utm_zone[:-1]) if crs.utm_zone else None
        self._area = crs.area_of_use if self.projected else None
        unit_cm = crs.axis_info[0].unit_conversion_factor * 100
        self._decimals = math.floor(math.log10(unit_cm)) if self.projected else 7

    def covers(self, y: Floats, x: Floats) -> Mask:
        """Whether each point is within the area that the system is meant for."""
        return np.isfinite(self.to_wgs84(y, x, margin_deg=0)[0])

    def to_wgs84(self, y: Floats, x: Floats, *, margin_deg: float = _MARGIN_DEG) -> tuple[Floats, Floats]:
        """Latitude and longitude, not finite where the point is far outside the system's area."""
        lon, lat = (np.array(axis, ndmin=1) for axis in self._transformer.transform(x, y))
        if area := self._area:
            width = (area.east - area.west) % 360 or 360
            with np.errstate(invalid="ignore"):
                inside = (lon - area.west + margin_deg) % 360 <= width + 2 * margin_deg
            inside &= (lat >= area.south - margin_deg) & (lat <= area.north + margin_deg)
            lat[~inside] = np.inf
        return lat, lon

    def from_wgs84(self, lat: Floats, lon: Floats) -> tuple[Floats, Floats]:
        """Northing and easting, to about a centimetre."""
        y, x = np.full((2, len(lat)), np.nan)
        known = ~np.isnan(lat)
        try:
            x[known], y[known] = self._transformer.transform(
                lon[known], lat[known], direction="INVERSE", errcheck=True
            )
        except ProjError:
            raise InputError(
                "A published point lies outside the CRS. Convert the table to degrees."
            ) from None
        return y.round(self._decimals), x.round(self._decimals)


def open_crs(name: str | None) -> Crs | None:
    """None stands for plain WGS 84, which needs no library."""
    if name is None or re.fullmatch(r"(?i)(epsg:)?4326|wgs ?84|(ogc:)?crs84", str(name).strip()):
        return None
    crs = Crs(str(name).strip())
    return None if crs.plain else crs


def _with_code(name: str) -> str:
    """`UTM 12N` is on WGS 84. PROJ would take whichever datum's name it met first."""
    utm = re.fullmatch(r"(?i)utm[ :_-]*(?:zone *)?([1-9]|[0-5][0-9]|60) *([ns])", name)
    return f"EPSG:{(32600 if utm[2] in 'Nn' else 32700) + int(utm[1])}" if utm else name
