"""The chunks of a PNG that say what it looks like."""

import zlib

from hawksbill.formats.photos.parsing import DAMAGED, Cursor, Unfit

_START = b"\x89PNG\r\n\x1a\n"
_KEPT = b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT pHYs acTL fcTL fdAT".split()


def is_one(data: bytes) -> bool:
    return data.startswith(_START)


def bare(data: bytes) -> bytes:
    cursor, kept, kind = Cursor(data, len(_START)), [_START], b""
    while kind != b"IEND":
        size, kind = cursor.number(4), cursor.take(4)
        body, check = cursor.take(size), cursor.number(4)
        if kind in _KEPT:
            if check != zlib.crc32(kind + body):
                raise Unfit(DAMAGED)
            if kind == b"iCCP":  # its name is free text
                body = b"ICC profile\0" + body.partition(b"\0")[2]
            kept += [len(body).to_bytes(4), kind, body, zlib.crc32(kind + body).to_bytes(4)]
        elif kind[:1].isupper():
            raise Unfit("is not a standard PNG (export it again)")
    return b"".join(kept)
