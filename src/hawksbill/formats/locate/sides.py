"""Settling which hemisphere a table means where its cells do not say."""

from dataclasses import replace

import polars as pl

from hawksbill.formats.cells import as_text
from hawksbill.formats.locate.axis import LAT, LON
from hawksbill.formats.locate.layout import Layout
from hawksbill.formats.locate.names import header_words, side_in_header
from hawksbill.formats.locate.numbers import parse_angles, tidy
from hawksbill.formats.locate.position import Position
from hawksbill.formats.locate.vocabulary import meanings


def with_sides(position: Position, sample: pl.DataFrame, layout: Layout) -> Position:
    if position.projected:
        return position
    y, x = position.lat, position.lon
    north_south = layout.side(LAT) or side_in_header(y.column, x.column, "lat")
    east_west = layout.side(LON) or side_in_header(x.column, y.column, "lon")
    if east_west == "O":
        east_west = _letter_o(set(), x.column, None)
    cells = [as_text(cells) for cells in position.cells(sample)]
    signed, has_minutes, letters = False, False, set()
    if any(text.cast(pl.Float64, strict=False).null_count() > text.null_count() for text in cells):
        lats, lons = (parse_angles(tidy(text)) for text in cells)
        both = pl.concat([lats, lons]).filter("has_minutes")
        signed = both["sign"].is_not_null().any() and both["letter"].is_null().all()
        has_minutes, letters = lats.drop_nulls("size")["has_minutes"].any(), set(lons["letter"])
    letter_o = _letter_o(letters, x.column, east_west)
    return replace(
        position,
        lat=replace(y, side=north_south, signed=signed),
        lon=replace(x, side=east_west, signed=signed, has_minutes=has_minutes, letter_o=letter_o),
    )


def _letter_o(letters: set[str | None], column: str, stated: str | None) -> str | None:
    """O is west in French and Spanish, and east in German and Dutch."""
    if stated:
        return stated
    if ("E" in letters) != ("W" in letters):
        return "W" if "E" in letters else "E"
    languages = meanings("letter_o")
    return next((languages[word] for word in header_words(column) if word in languages), None)
