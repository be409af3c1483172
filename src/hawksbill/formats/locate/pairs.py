"""Both coordinates in one cell: a pair, perhaps in brackets, or a point in WKT or GeoJSON."""

import re
from dataclasses import dataclass

import polars as pl

from hawksbill.formats.cells import as_text
from hawksbill.formats.locate.numbers import tidy

_NUMBER = r"[-+]?[0-9.]+(?:e[-+]?[0-9]+)?"
_DECIMAL = r"-?[0-9]+\.[0-9]+"
_WKT = (
    r"(?i)^(?:srid=\d+;)? *(?:multi)?point *z?m? *\([( ]*"
    rf"({_NUMBER}) +({_NUMBER})(?: +{_NUMBER}){{0,2}}[ )]*\)$"
)
_GEOJSON = rf"""(?i)^\{{.*['"]coordinates['"] *: *\[ *({_NUMBER}) *, *({_NUMBER}) *(?:,[^\],]*)?\].*\}}$"""
_SRID = r"(?i)^\s*srid=([0-9]{4,6});"
_LAT_LABEL, _LON_LABEL = r"\b(?:lat|latitude|y) *[:=]", r"\b(?:lon|long|lng|longitude|x) *[:=]"
_LABELS = rf"(?i)^geo:|^c\(|^[(\[]|[)\]]$|{_LAT_LABEL}|{_LON_LABEL}"
_SECOND_LABEL = rf"(?i)([0-9].*?)[ ,;/|]+(?:{_LAT_LABEL}|{_LON_LABEL})"
_LON_LABELLED_FIRST = rf"(?i)^\W*{_LON_LABEL}|[0-9].*{_LAT_LABEL}"
_LAT_LABELLED_FIRST = rf"(?i)^\W*(?:lat|y|geo:)|[0-9].*{_LON_LABEL}"
# Ways to cut a pair in two. The first that fits is taken. In "10 7,5 E", the comma may be a decimal mark.
_CUTS = [
    r"^([^;/|]+)[;/|]([^;/|]+)$",
    r"^(.+), (.+)$",
    r"(?i)^([ns][^a-z]+?)[ ,]*([ewo][^a-z]+)$",
    r"(?i)^([ewo][^a-z]+?)[ ,]*([ns][^a-z]+)$",
    r"(?i)^([0-9]+[nsewo][0-9][^a-z°]*[ ,][^a-z]*[nsewo])()$",  # no cut: 5N03 2W may start with 5N or 5N03
    r"(?i)^([^a-z]+[nsewo])[ ,]*([^a-z]+[nsewo])$",
    r"^([^,]*[^,0-9]),([^,]+)$",
    r"^([^ ]*[^ ,]) +([^ ]+)$",
    r"^([^, ]+),([^, ]+)$",
    r"^([^,]*(?:^|[^0-9.,])[0-9]{1,2}\.[0-9]+),([^,0-9]*[0-9]+(?:[^0-9.,]+[0-9]{1,2})*\.[^,]+)$",
    r"^([^,. ]+,[0-9]+),([^,. ]+,[0-9]+)$",
    r"^([^°]+°[^°]*['\"]) +([^°]+°[^°]*)$",
    rf"^({_DECIMAL}) ({_DECIMAL})(?: {_NUMBER}){{1,2}}$",  # ODK's geopoint, with its height and accuracy
]
_EMPTY = r"(?i)^(?:point empty|[(\[]? *(?:nan?|none|null)? *[,; ]? *(?:nan?|none|null)? *[)\]]?)$"
# What is written comes from these lists, and never from a cell.
_BRACKETS = [("(", ")"), ("[", "]"), ("c(", ")"), ("geo:", "")]
_SEPARATORS = ["; ", ";", " / ", "/", "|", ", ", ",", " "]


@dataclass(frozen=True)
class PairForm:
    """How a column's cells are laid out."""

    lon_first: bool
    opening: str
    separator: str
    closing: str
    decimal_comma: bool = False

    def split(self, column: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The latitude and longitude halves. Both are unreadable for a cell that is no pair."""
        text = as_text(column)
        opening, separator, closing = map(re.escape, (self.opening, self.separator, self.closing))
        usual = text.str.contains(f"^{opening}{_DECIMAL}{separator}{_DECIMAL}{closing}$").fill_null(False)
        inner = text.str.strip_prefix(self.opening).str.strip_suffix(self.closing)
        first, second = inner.str.split_exact(self.separator, 1).struct.unnest()
        lat, lon = (second, first) if self.lon_first and self.opening != "geo:" else (first, second)
        if len(rest := (~usual).arg_true()):
            lats, lons = self._split_any(text.gather(rest))
            lat, lon = lat.scatter(rest, lats), lon.scatter(rest, lons)
        return lat, lon

    def _split_any(self, column: pl.Series) -> tuple[pl.Series, pl.Series]:
        text = tidy(column).str.replace(_EMPTY, "")
        if self.separator != ",":  # then 17,5 is one number
            text = text.str.replace(r"^[-+]?[0-9]+,[0-9]+$", "alone")
        srid = text.str.extract(_SRID)
        own = re.match(_SRID, self.opening)
        other_crs = (srid != (own[1] if own else "4326")).fill_null(False)
        text = text.set(other_crs, "other")
        geometry = _cut(text, [_WKT, _GEOJSON])
        unlabelled = text.str.replace(_SECOND_LABEL, "${1};").str.replace_all(_LABELS, "")
        plain = _cut(unlabelled.str.strip_chars(), _CUTS)
        cells = pl.DataFrame({"text": text, "x": geometry[0], "y": geometry[1], "a": plain[0], "b": plain[1]})
        cell, a, b = pl.col("text"), pl.col("a"), pl.col("b")
        lon_first = (
            pl.when(a.str.contains("(?i)^[ew]|[ew]$") | cell.str.contains(_LON_LABELLED_FIRST))
            .then(True)
            .when(a.str.contains("(?i)^[ns]|[ns]$") | cell.str.contains(_LAT_LABELLED_FIRST))
            .then(False)
            .otherwise(self.lon_first)
        )
        unreadable = pl.when(cell != "").then(pl.lit("no pair"))
        halves = cells.select(
            lat=pl.coalesce("y", pl.when(lon_first).then(b).otherwise(a), unreadable),
            lon=pl.coalesce("x", pl.when(lon_first).then(a).otherwise(b), unreadable),
        )
        return halves["lat"], halves["lon"]

    def join(self, lat: pl.Series, lon: pl.Series) -> pl.Series:
        halves = [self._text(half) for half in ((lon, lat) if self.lon_first else (lat, lon))]
        return self.opening + halves[0] + self.separator + halves[1] + self.closing

    def _text(self, numbers: pl.Series) -> pl.Series:
        text = numbers.cast(pl.String)
        tiny = text.str.contains("e", literal=True).arg_true()
        text = text.scatter(tiny, [f"{value:.12f}".rstrip("0") for value in numbers.gather(tiny)])
        return text.str.replace(".", ",", literal=True) if self.decimal_comma else text


def pair_form(sample: pl.Series, *, lon_first: bool) -> PairForm:
    """The form of most of the sample's cells."""
    text = tidy(as_text(sample)).drop_nulls()

    def mostly(pattern: str) -> bool:
        return text.str.contains(pattern).sum() * 2 > len(text)

    if mostly(_GEOJSON):
        return PairForm(True, '{"type":"Point","coordinates":[', ",", "]}")
    if is_wkt(text):
        srid = declared_srid(text)
        opening = "POINT(" if mostly(r"(?i)point\(") else "POINT ("
        return PairForm(True, f"SRID={srid};{opening}" if srid else opening, " ", ")")
    opening, closing = next((pair for pair in _BRACKETS if mostly("^" + re.escape(pair[0]))), ("", ""))
    separator = next((mark for mark in _SEPARATORS if mostly(re.escape(mark))), ", ")
    decimal_comma = "," not in separator and mostly("[0-9],[0-9]")
    if separator == "," and mostly(",.*,"):
        separator, decimal_comma = (" ", True) if mostly(" ") else (", ", False)
    return PairForm(lon_first, opening, separator, closing, decimal_comma)


def is_wkt(column: pl.Series) -> bool:
    """Whether most of the filled cells are points in WKT."""
    text = as_text(column).drop_nulls()
    return 2 * text.str.contains(_WKT).sum() > len(text)


def declared_srid(column: pl.Series) -> int | None:
    """The EPSG code that extended WKT starts with."""
    codes = tidy(as_text(column)).str.extract(_SRID).drop_nulls()
    return int(codes[0]) if len(codes) else None


def _cut(text: pl.Series, patterns: list[str]) -> tuple[pl.Series, pl.Series]:
    """The two groups of the first pattern that fits. Each pattern sees only the cells that are left."""
    first, second = (pl.repeat(None, len(text), dtype=pl.String, eager=True) for _ in range(2))
    rows = text.is_not_null().arg_true()
    for pattern in patterns:
        fits = text.gather(rows).str.contains(pattern)
        if fits.any():
            taken, rows = rows.filter(fits), rows.filter(~fits)
            groups = text.gather(taken).str.extract_groups(pattern).struct.unnest()
            first.scatter(taken, groups["1"].str.strip_chars())
            second.scatter(taken, groups["2"].str.strip_chars().replace("", None))
    return first, second
