"""A photo rebuilt from its pixels and colours alone. What is not known to be one of those is never copied."""

import struct
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from hawksbill.formats.photos import heic, jpeg, png, tiff
from hawksbill.formats.photos.parsing import DAMAGED, Unfit


class Kind(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    is_one: Callable[[bytes], bool]
    bare: Callable[[bytes], bytes]


KINDS = (
    Kind("JPEG", (".jpg", ".jpeg"), jpeg.is_one, jpeg.bare),
    Kind("TIFF", (".tif", ".tiff"), tiff.is_one, tiff.bare),
    Kind("HEIC", (".heic", ".heif"), heic.is_one, heic.bare),
    Kind("PNG", (".png",), png.is_one, png.bare),
)


def kind_named(name: str) -> Kind | None:
    return next((kind for kind in KINDS if PurePath(name).suffix.lower() in kind.suffixes), None)


def bare(data: bytes, *, name: str) -> bytes:
    kind = next((kind for kind in KINDS if kind.is_one(data)), None)
    if kind is None:
        raise Unfit("is not a JPEG, TIFF, HEIC or PNG photo")
    if kind != kind_named(name):
        raise Unfit(f"is a {kind.name} photo under another suffix (end its name in {kind.suffixes[0]})")
    try:
        return kind.bare(data)
    except struct.error, LookupError:
        raise Unfit(DAMAGED) from None
