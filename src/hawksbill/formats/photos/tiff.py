"""The full-size pages of a TIFF, each with only the tags that a decoder needs."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from hawksbill.formats.photos import jpeg
from hawksbill.formats.photos.parsing import DAMAGED, Budget, Unfit

# By number, with exiftool's names.
LAYOUT_TAGS = {
    256: "ImageWidth", 257: "ImageHeight", 258: "BitsPerSample", 259: "Compression",
    262: "PhotometricInterpretation", 266: "FillOrder", 273: "StripOffsets", 274: "Orientation",
    277: "SamplesPerPixel", 278: "RowsPerStrip", 279: "StripByteCounts", 282: "XResolution",
    283: "YResolution", 284: "PlanarConfiguration", 292: "T4Options", 293: "T6Options",
    296: "ResolutionUnit", 301: "TransferFunction", 317: "Predictor", 318: "WhitePoint",
    319: "PrimaryChromaticities", 320: "ColorMap", 322: "TileWidth", 323: "TileLength",
    324: "TileOffsets", 325: "TileByteCounts", 332: "InkSet", 338: "ExtraSamples", 339: "SampleFormat",
    347: "JPEGTables", 529: "YCbCrCoefficients", 530: "YCbCrSubSampling", 531: "YCbCrPositioning",
    532: "ReferenceBlackWhite", 34675: "ICC_Profile",
}  # fmt: skip
_SUBFILE_TYPE, _COMPRESSION, _JPEG_TABLES = 254, 259, 347
_WIDTH, _HEIGHT, _BITS, _SUBSAMPLING = 256, 257, 258, 530
_STRIPS, _TILES = (273, 279), (324, 325)  # offsets and sizes
_MAP_TAGS = {33922, 34264, 34735}
_DIRECTORY_TAGS = {34665, 34853}  # EXIF and GPS
_RAW_TAGS = {50706, 50752}
_UNCOMPRESSED, _OLD_JPEG, _JPEG = ((), (1,)), (6,), (7,)
LONG = 4
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}


class Field(NamedTuple):
    type: int
    value: bytes

    def numbers(self, order: str) -> tuple[int, ...]:
        code = {1: "B", 3: "H", 4: "I"}[self.type]
        return struct.unpack(f"{order}{len(self.value) // _TYPE_BYTES[self.type]}{code}", self.value)


_Page = dict[int, Field]


def is_one(data: bytes) -> bool:
    return data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"))


def bare(data: bytes) -> bytes:
    if b"+" in data[:4]:
        raise Unfit("is a BigTIFF (export it as an ordinary TIFF)")
    order, budget = "<" if data.startswith(b"II") else ">", Budget(data)
    out, link = bytearray(data[:4] + bytes(4)), 4
    for page in _pages(data, order, budget):
        _move_pixels(page, data, out, order, budget)
        start = append_directory(out, page, order)
        struct.pack_into(f"{order}I", out, link, start)
        link = len(out) - 4
    if link == 4:
        raise Unfit("has no full-size page (export it as an ordinary TIFF)")
    budget.check_overlaps()
    return bytes(out)


def append_directory(out: bytearray, fields: dict[int, Field], order: str) -> int:
    """Add the fields, ending with a blank link to the next directory, and say where they start."""
    entries = [_entry(tag, field, out, order) for tag, field in sorted(fields.items())]
    return _append(out, struct.pack(f"{order}H", len(entries)) + b"".join(entries) + bytes(4))


def _pages(data: bytes, order: str, budget: Budget) -> Iterator[_Page]:
    (at,), seen = struct.unpack_from(f"{order}I", data, 4), set()
    while at:
        if at in seen:
            raise Unfit(DAMAGED)
        seen.add(at)
        (count,) = struct.unpack_from(f"{order}H", data, at)
        page: _Page = {}
        budget.forbid(at)
        for tag, kind, length, value in struct.iter_unpack(
            f"{order}HHI4s", budget.cut(data, at + 2, 12 * count)
        ):
            if tag in _MAP_TAGS:
                raise Unfit("is a GeoTIFF, whose pixels are a map")
            if tag in _RAW_TAGS:
                raise Unfit("is a raw photo (export it as a JPEG or an ordinary TIFF)")
            (start,) = struct.unpack(f"{order}I", value)
            if tag in LAYOUT_TAGS or tag == _SUBFILE_TYPE:
                size = length * _TYPE_BYTES[kind]
                field = Field(kind, value[:size] if size <= 4 else budget.cut(data, start, size))
                if page.setdefault(tag, field) != field:  # readers disagree about which one counts
                    raise Unfit(DAMAGED)
            elif tag in _DIRECTORY_TAGS or length * _TYPE_BYTES.get(kind, 0) > 4:
                budget.forbid(start)
        is_preview = _SUBFILE_TYPE in page and page.pop(_SUBFILE_TYPE).numbers(order)[0] & 1
        if not is_preview:
            yield page
        (at,) = struct.unpack_from(f"{order}I", data, at + 2 + 12 * count)


def _move_pixels(page: _Page, data: bytes, out: bytearray, order: str, budget: Budget) -> None:
    compression = page[_COMPRESSION].numbers(order) if _COMPRESSION in page else ()
    if compression == _OLD_JPEG:
        raise Unfit("has an obsolete compression (export it again)")
    tags = _TILES if _TILES[0] in page else _STRIPS
    starts, sizes = (page[tag].numbers(order) for tag in tags)
    short = 0 in sizes or (compression in _UNCOMPRESSED and sum(sizes) < _least_bytes(page, order))
    if short or len(starts) != len(sizes):
        raise Unfit(DAMAGED)
    pieces = [budget.cut(data, start, size) for start, size in zip(starts, sizes, strict=True)]
    if compression == _JPEG:  # each piece can have metadata of its own
        pieces = [jpeg.bare(piece) for piece in pieces]
    if tables := page.get(_JPEG_TABLES):
        page[_JPEG_TABLES] = tables._replace(value=jpeg.bare(tables.value, tables_only=True))
    moved = [_append(out, piece) for piece in pieces], [len(piece) for piece in pieces]
    for tag, numbers in zip(tags, moved, strict=True):
        page[tag] = Field(LONG, struct.pack(f"{order}{len(numbers)}I", *numbers))


def _least_bytes(page: _Page, order: str) -> int:
    """Of uncompressed pixels. Readers ignore sizes that are too small, but the copy would be cut short."""
    width, height = page[_WIDTH].numbers(order)[0], page[_HEIGHT].numbers(order)[0]
    bits = page[_BITS].numbers(order) if _BITS in page else (1,)
    return width * height * sum(bits[:1] if _SUBSAMPLING in page else bits) // 8


def _entry(tag: int, field: Field, out: bytearray, order: str) -> bytes:
    value = field.value if len(field.value) <= 4 else struct.pack(f"{order}I", _append(out, field.value))
    return struct.pack(f"{order}HHI4s", tag, field.type, len(field.value) // _TYPE_BYTES[field.type], value)


def _append(out: bytearray, piece: bytes) -> int:
    """Add the piece at an even offset, and say where."""
    out += bytes(len(out) % 2) + piece
    return len(out) - len(piece)
