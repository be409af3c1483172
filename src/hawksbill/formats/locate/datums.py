"""A column that names each row's geodetic datum, as Darwin Core's `geodeticDatum` does."""

import re
from functools import cache

import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.errors import InputError
from hawksbill.formats.cells import as_text
from hawksbill.formats.headers import squashed
from hawksbill.formats.locate.absence import says_missing
from hawksbill.formats.locate.crs import Crs, open_crs
from hawksbill.formats.locate.vocabulary import VOCABULARY, meanings

_CODES = meanings("datums")
_MOST_NAMES = 200


def datum_column(sample: pl.DataFrame, lat: str) -> str | None:
    """None if the latitude's header names a datum itself, since that header is published."""
    for column in sample.columns:
        header = squashed(column).removeprefix("dwc")
        if header in VOCABULARY["position"]["datum"] and not _code(lat):
            # In German and Dutch, a Datum is a date.
            names = as_text(sample[column]).drop_nulls().head(_MOST_NAMES)
            if header != "datum" or any(map(_code, names)):
                return column
    return None


def other_datums(cells: pl.Series) -> dict[str, Crs | None]:
    """The names that do not mean WGS 84, each with its system, or with None if it is not known."""
    names = as_text(cells).unique()
    others: dict[str, Crs | None] = {}
    for name in names.filter(~says_missing(names)):
        try:
            if not (code := _code(name) or (name if re.fullmatch("[0-9]{4}", name) else None)):
                others[name] = None
            elif (crs := _open(code)) and not crs.projected:  # a grid is what the degrees were made from
                others[name] = crs
        except InputError:
            others[name] = None
    return others


def to_wgs84(lat: Floats, lon: Floats, cells: pl.Series) -> tuple[Floats, Floats]:
    """Each point from its own datum. It is infinite where that is not known."""
    others = other_datums(cells)
    for crs in set(others.values()):
        named = as_text(cells).is_in([name for name in others if others[name] is crs]).fill_null(False)
        rows = named.to_numpy() & (abs(lat) <= 90) & (abs(lon) <= 180)
        lat, lon = lat.copy(), lon.copy()
        lat[rows], lon[rows] = crs.to_wgs84(lat[rows], lon[rows]) if crs else (float("inf"),) * 2
    return lat, lon


def _code(name: str) -> str | None:
    if epsg := re.search(r"(?i)epsg\W*(?:0/)?([0-9]{4,5})\b", name):
        return epsg[1]
    plain = squashed(name)
    return next((code for words, code in _CODES.items() if words in plain), None)


@cache
def _open(code: str) -> Crs | None:
    return open_crs(f"EPSG:{code}")
