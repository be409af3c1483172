"""The segments of a JPEG that a decoder needs, up to the end of its first image."""

import re

from hawksbill.formats.photos.parsing import DAMAGED, Cursor, Unfit

_START, _END = b"\xff\xd8", b"\xff\xd9"
_SCAN = 0xDA
_CODING = {*range(0xC0, 0xD0), *range(0xDA, 0xE0)}  # frames, tables and scans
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
        cursor = Cursor(data, found.end())
        previous, body = found[0][1], cursor.take(cursor.number(2) - 2)
        at = found.end() + 2 + len(body)
        if body := _needed(previous, body):
            kept += [found[0], (len(body) + 2).to_bytes(2), body]
    raise Unfit(DAMAGED)


def _needed(marker: int, body: bytes) -> bytes:
    if marker in _CODING or (marker == 0xE2 and body.startswith(b"ICC_PROFILE\0")):
        return body
    if marker == 0xE0 and body.startswith(b"JFIF\0"):
        return body[:12] + b"\0\0"  # a thumbnail of no size
    if marker == 0xEE and body.startswith(b"Adobe"):
        return body[:12]  # the colour transform
    return b""


def with_exif(data: bytes, block: bytes) -> bytes:
    """A bare JPEG with an EXIF block, which goes first, or after JFIF."""
    body, at = b"Exif\0\0" + block, len(_START)
    if len(body) + 2 > 0xFFFF:
        raise Unfit("has credits that are too long for EXIF (shorten them)")
    if data.startswith(b"\xff\xe0", at):
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return b"".join([data[:at], b"\xff\xe1", (len(body) + 2).to_bytes(2), body, data[at:]])
