"""The segments of a JPEG that a decoder needs, up to the end of its first image."""

import re

from hawksbill.formats.photos.parsing import DAMAGED, Cursor, Unfit

_START, _END = b"\xff\xd8", b"\xff\xd9"
_SCAN = 0xDA
_HUFFMAN, _CONDITIONING, _QUANTISATION = 0xC4, 0xCC, 0xDB
_CODING = {*range(0xC0, 0xD0), *range(0xDA, 0xE0)}  # frames, tables and scans
_FIXED_BYTES = {0xDC: 2, 0xDD: 2, 0xDF: 1}
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def is_one(data: bytes) -> bool:
    return data.startswith(_START)


def bare(data: bytes, *, tables_only: bool = False) -> bytes:
    kept, at, previous, scanned = [_START], len(_START), 0, False
    while found := _MARKER.search(data, at):
        if previous == _SCAN:
            kept.append(data[at : found.start()])
            scanned = True
        if found[0] == _END:
            if scanned or tables_only:
                return b"".join([*kept, _END])
            break
        if found[0] == _START:  # another image, whose metadata would be read out of step
            break
        if found[0][1] < 0xC0:  # reserved: what follows it is no length
            break
        cursor = Cursor(data, found.end())
        previous, body = found[0][1], cursor.take(cursor.number(2) - 2)
        at = found.end() + 2 + len(body)
        if body := _needed(previous, body):
            kept += [found[0], (len(body) + 2).to_bytes(2), body]
    raise Unfit(DAMAGED)


def _needed(marker: int, body: bytes) -> bytes:
    if marker in _CODING:
        cursor = Cursor(body)
        _skip_fields(marker, cursor)
        if cursor.left:  # metadata under a wrong marker, or inside a wrong length
            raise Unfit(DAMAGED)
        return body
    if marker == 0xE2 and body.startswith(b"ICC_PROFILE\0"):
        return body
    if marker == 0xE0 and body.startswith(b"JFIF\0") and len(body) >= 12:
        return body[:12] + b"\0\0"  # a thumbnail of no size
    if marker == 0xEE and body.startswith(b"Adobe"):
        return body[:12]  # the colour transform
    return b""


def _skip_fields(marker: int, cursor: Cursor) -> None:
    if marker == _SCAN:
        cursor.take(2 * cursor.number(1) + 3)
    elif marker == _HUFFMAN:
        while cursor.left:
            cursor.take(sum(cursor.take(17)[1:]))
    elif marker == _QUANTISATION:
        while cursor.left:
            cursor.take(128 if cursor.number(1) >> 4 else 64)
    elif marker == _CONDITIONING:
        cursor.take(min(cursor.left, 16))  # two bytes for each of eight tables
    elif marker in _FIXED_BYTES:
        cursor.take(_FIXED_BYTES[marker])
    else:  # a frame
        cursor.take(3 * cursor.take(6)[5])


def with_exif(data: bytes, block: bytes) -> bytes:
    """A bare JPEG with an EXIF block, which goes first, or after JFIF."""
    body, at = b"Exif\0\0" + block, len(_START)
    if len(body) + 2 > 0xFFFF:
        raise Unfit("has credits that are too long for EXIF (shorten them)")
    if data.startswith(b"\xff\xe0", at):
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return b"".join([data[:at], b"\xff\xe1", (len(body) + 2).to_bytes(2), body, data[at:]])
