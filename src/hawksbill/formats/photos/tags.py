"""The allow-list: a photo's tags as a row, a published row as tags, and the check of what was written."""

import math
import re
from collections.abc import Mapping
from typing import Any

from hawksbill.formats.photos.exiftool import Tags
from hawksbill.formats.photos.parsing import DAMAGED, Unfit
from hawksbill.formats.photos.tiff import LAYOUT_TAGS
from hawksbill.formats.terms import UNCERTAINTY

LAT, LON, TIME = "latitude", "longitude", "timestamp"
PLACE = "locality"  # never written: it lets the release recognise the place's name in other text

# Each column, the tag that it is written to, and another that it can be read from.
TEXTS = {
    "cameraModel": ("IFD0:Model", "XMP-tiff:Model"),
    "creator": ("IFD0:Artist", "XMP-dc:Creator"),
    "rightsHolder": ("IFD0:Copyright", "XMP-dc:Rights"),
}
_TIMES = ("ExifIFD:DateTimeOriginal", "XMP-exif:DateTimeOriginal", "ExifIFD:CreateDate", "XMP-xmp:CreateDate")
_OFFSET = "ExifIFD:OffsetTimeOriginal"
_PLACES = ("IPTC:Sub-location", "IPTC:City", "XMP-iptcCore:Location", "XMP-photoshop:City")
_ERRORS = ("GPS:GPSHPositioningError", "XMP-exif:GPSHPositioningError")
# How to show the pixels, with the only values that each tag may have.
_LOOKS = {"IFD0:Orientation": "[1-8]", "ExifIFD:ColorSpace": "1|2|65535", "InteropIFD:InteropIndex": "R03"}
_MOMENT = re.compile(
    r"((?!0000)\d{4})[-:](\d\d)[-:](\d\d)(?:[ T](\d\d:\d\d)(:\d\d)?(?:\.\d+)?(Z|[-+]\d\d:\d\d)?)?", re.ASCII
)

_GEOTAG = ("GPSLatitude", "GPSLatitudeRef", "GPSLongitude", "GPSLongitudeRef", "GPSStatus")
_WANTED = ("Error", *_GEOTAG, *_TIMES, _OFFSET, *_PLACES, *_ERRORS, *_LOOKS, *sum(TEXTS.values(), ()))
READ_OPTIONS = [f"-{name}" for name in _WANTED]
CHECK_OPTIONS = ["-u", "--System:all", "--ICC_Profile:all"]

# What a bare photo says of its own layout, and what exiftool adds because EXIF requires it.
_STRUCTURE = re.compile(
    rf"SourceFile|ExifTool:ExifToolVersion|(File|JFIF|Adobe|PNG|PNG-pHYs|PNG-cICP|QuickTime|Meta):.*"
    rf"|IFD\d+:({'|'.join(LAYOUT_TAGS.values())})|GPS:GPSVersionID|InteropIFD:InteropVersion"
    r"|IFD\d+:(PreviewImage|JpgFromRaw)(Start|Length)?"  # its name for a page's own JPEG strips
    r"|ExifIFD:(ExifVersion|ComponentsConfiguration|FlashpixVersion|ColorSpace)"
)
_NOT_STRUCTURE = re.compile(
    "Comment|:GPS(?!VersionID)|Location|Thumbnail|(?<!\\d:)Preview|Title|Description|Unknown"
)


def row_of(tags: Tags) -> dict[str, Any]:
    if "ExifTool:Error" in tags:
        raise Unfit(DAMAGED)
    lat, lon = _position(tags)
    error_m = _number(_first(tags, _ERRORS))
    row = {LAT: lat, LON: lon, UNCERTAINTY: error_m, TIME: _time(tags), PLACE: _first(tags, _PLACES)}
    return row | {column: _first(tags, names) for column, names in TEXTS.items()}


def looks_of(tags: Tags) -> Tags:
    return {name: tags[name] for name, shape in _LOOKS.items() if re.fullmatch(shape, tags.get(name, ""))}


def tags_of(row: Mapping[str, Any]) -> Tags:
    """The tags that say what a published row says. Any column may be gone or blank."""
    tags = {names[0]: row[column] for column, names in TEXTS.items() if row.get(column)}
    if (moment := _MOMENT.fullmatch(row.get(TIME) or "")) and moment[4]:  # EXIF cannot say just a day
        tags[_TIMES[0]] = f"{moment[1]}:{moment[2]}:{moment[3]} {moment[4]}{moment[5] or ':00'}"
        if moment[6]:
            tags[_OFFSET] = moment[6].replace("Z", "+00:00")
    if row.get(LAT) is not None and row.get(LON) is not None:
        for name, degrees, sides in (
            ("GPS:GPSLatitude", row[LAT], "NS"),
            ("GPS:GPSLongitude", row[LON], "EW"),
        ):
            tags |= {name: f"{abs(degrees):.9f}", f"{name}Ref": sides[degrees < 0]}
        tags["GPS:GPSMapDatum"] = "WGS-84"
        if row.get(UNCERTAINTY):
            tags[_ERRORS[0]] = str(row[UNCERTAINTY])
    return tags


def verify(found: Tags, written: Tags) -> None:
    """The photo must say all that was written, and nothing else."""
    others = (name for name in found if name not in written)
    extra = any(not _STRUCTURE.fullmatch(name) or _NOT_STRUCTURE.search(name) for name in others)
    if extra or not all(_same(found.get(name), value) for name, value in written.items()):
        raise Unfit("could not be verified as clean (export it again as a JPEG)")


def _same(found: str | None, written: str) -> bool:
    a, b = _number(found), _number(written)
    return found == written if a is None or b is None else math.isclose(a, b, abs_tol=1e-7)


def _first(tags: Tags, names: tuple[str, ...]) -> str | None:
    texts = (" ".join(re.sub(r"[\x00-\x1f\x7f]", " ", tags.get(name, "")).split()) for name in names)
    return next(filter(None, texts), None)


def _number(text: str | None) -> float | None:
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _time(tags: Tags) -> str | None:
    for name in _TIMES:
        text = tags.get(name, "").strip()
        if moment := _MOMENT.fullmatch(text + tags.get(_OFFSET, "")) or _MOMENT.fullmatch(text):
            clock = f"T{moment[4]}{moment[5] or ':00'}{moment[6] or ''}" if moment[4] else ""
            return f"{moment[1]}-{moment[2]}-{moment[3]}{clock}"
    return None


def _position(tags: Tags) -> tuple[float, float] | tuple[None, None]:
    """EXIF's geotag, or else XMP's. Cameras with no fix write a void status, zeros or blanks."""
    fault = None
    for group in ("GPS", "XMP-exif", "XMP-drone-dji"):
        y, north, x, east, status = (tags.get(f"{group}:{name}", "").strip().upper() for name in _GEOTAG)
        lat, lon = _number(y), _number(x)
        if status == "V" or not (lat or lon):
            continue
        if lat is None or lon is None or abs(lat) > 90 or abs(lon) > 180:
            fault = "has a geotag that is incomplete or out of range (correct or remove it)"
        elif group == "GPS" and (north[:1] not in ("N", "S") or east[:1] not in ("E", "W")):
            fault = "has a geotag that does not say its hemisphere (correct or remove it)"
        else:
            lat, lon = -abs(lat) if north[:1] == "S" else lat, -abs(lon) if east[:1] == "W" else lon
            return round(lat, 9), round(lon, 9)
    if fault:
        raise Unfit(fault)
    return None, None
