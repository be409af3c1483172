"""The allow-listed tags as an EXIF block. A JPEG takes one as it is, which halves exiftool's work."""

import struct
from collections.abc import Callable

from hawksbill.formats.photos.exiftool import Tags
from hawksbill.formats.photos.tiff import LONG, Field, append_directory

_BYTE, _ASCII, _SHORT, _RATIONAL, _UNDEFINED = 1, 2, 3, 5, 7
_MILLION = 1_000_000


def _text(value: str) -> Field:
    return Field(_ASCII, value.encode() + b"\0")


def _short(value: str) -> Field:
    return Field(_SHORT, struct.pack(">H", int(value)))


def _metres(value: str) -> Field:
    return Field(_RATIONAL, struct.pack(">2I", round(float(value) * 100), 100))


def _angle(value: str) -> Field:
    minutes, microseconds = divmod(round(float(value) * 3600 * _MILLION), 60 * _MILLION)
    degrees, minutes = divmod(minutes, 60)
    return Field(_RATIONAL, struct.pack(">6I", degrees, 1, minutes, 1, microseconds, _MILLION))


_NUMBERS: dict[str, tuple[int, Callable[[str], Field]]] = {
    "IFD0:Model": (0x110, _text),
    "IFD0:Orientation": (0x112, _short),
    "IFD0:Artist": (0x13B, _text),
    "IFD0:Copyright": (0x8298, _text),
    "ExifIFD:DateTimeOriginal": (0x9003, _text),
    "ExifIFD:OffsetTimeOriginal": (0x9011, _text),
    "ExifIFD:ColorSpace": (0xA001, _short),
    "InteropIFD:InteropIndex": (0x1, _text),
    "GPS:GPSLatitudeRef": (0x1, _text),
    "GPS:GPSLatitude": (0x2, _angle),
    "GPS:GPSLongitudeRef": (0x3, _text),
    "GPS:GPSLongitude": (0x4, _angle),
    "GPS:GPSMapDatum": (0x12, _text),
    "GPS:GPSHPositioningError": (0x1F, _metres),
}
# Innermost first: each directory, its version tag, and the directory and tag that point to it.
_DIRECTORIES = (
    ("InteropIFD", {0x2: Field(_UNDEFINED, b"0100")}, "ExifIFD", 0xA005),
    ("ExifIFD", {0x9000: Field(_UNDEFINED, b"0232")}, "IFD0", 0x8769),
    ("GPS", {0x0: Field(_BYTE, b"\2\3\0\0")}, "IFD0", 0x8825),
)


def block(tags: Tags) -> bytes:
    groups: dict[str, dict[int, Field]] = {"IFD0": {}, "ExifIFD": {}, "InteropIFD": {}, "GPS": {}}
    for name, value in tags.items():
        number, encode = _NUMBERS[name]
        groups[name.partition(":")[0]][number] = encode(value)
    out = bytearray(b"MM\0*" + bytes(4))
    for group, version, parent, pointer in _DIRECTORIES:
        if groups[group]:
            start = append_directory(out, groups[group] | version, ">")
            groups[parent][pointer] = Field(LONG, struct.pack(">I", start))
    start = append_directory(out, groups["IFD0"], ">")
    struct.pack_into(">I", out, 4, start)
    return bytes(out)
