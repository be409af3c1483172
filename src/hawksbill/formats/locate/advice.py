"""What to do about positions in a form that is not read."""

import polars as pl

from hawksbill.formats.cells import as_text

_CONVERT = "Convert them to latitude and longitude."
_FORMS = {
    r"^[0-9]{1,2} ?[C-X] ?[A-Z]{2} ?[0-9]{2,5} ?[0-9]{2,5}$": f"MGRS references are not read. {_CONVERT}",
    r"^(?:[HNOST][A-Z]|[A-HJ]) ?[0-9]{3,5} ?[0-9]{3,5}$|^[HNST][A-Z] ?[0-9]{2} ?[0-9]{2}$": (
        f"grid references are not read. {_CONVERT}"
    ),
    r"^[0-9]{1,2} ?[C-X][ ,]+[0-9]{6,7}[0-9.]*(?: ?m?E)?[ ,]+[0-9]{4,7}[0-9.]*(?: ?m?N)?$": (
        "UTM with its zone in the same cell is not read. Put the easting and the northing in columns "
        'of their own, and name the zone with --crs, such as --crs "UTM 12N".'
    ),
    r"^[0-9]{2,3}[0-5][0-9]\.[0-9]+[ ,]?[NSEW]$": (
        "degrees and minutes that run together, as in NMEA, are not read. "
        "Put a space before the last two whole digits, which are the minutes."
    ),
    r"(?i)^(?:\\x|0x)?0[01][0-9a-f]{40,}$": "WKB is read only as single points, all in one CRS and byte order.",
    r"^https?://\S*[=@/]-?[0-9]+\.[0-9]+,": "links to a map are not read. Copy the numbers out of them.",
    r"""(?i)^\{.*['"]lat(?:itude)?['"] *:""": (
        "coordinates inside a nested object are not read. Give them keys or columns of their own."
    ),
}


def advice_on(cells: pl.Series) -> str | None:
    """For the form that most of these cells have."""
    text = as_text(cells.head(100)).drop_nulls().str.strip_chars()
    return next(
        (said for form, said in _FORMS.items() if 2 * text.str.contains(form).sum() > len(text)), None
    )
