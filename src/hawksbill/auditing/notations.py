"""Every number in some bytes, in each way that a coordinate is written or packed."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats

METRES_AS_DEGREES = 1e-5  # puts projected coordinates on about the scale of degrees
_CHUNK_BYTES = 1 << 26
_OVERLAP_BYTES = 256
_DEGREE_SIGNS = b"\xb0\xba"  # in Latin-1, and the last bytes of both in UTF-8
_TO_ASCII = bytes(
    ord("~") if byte in _DEGREE_SIGNS else byte if byte < 128 else ord(" ") for byte in range(256)
)

_DEGREES = r"[0-9]{1,3}(?: {0,2}(?:~|deg|d) {0,2}| )"
_SECONDS = rf"{_DEGREES}[0-9]{{1,2}}[ 'm]{{1,4}}[0-9]{{1,2}}(?:[.,][0-9]+)?"
_MINUTES = rf"{_DEGREES}[0-9]{{1,2}}[.,][0-9]+|[0-9]{{1,3}},[0-9]{{1,2}}\.[0-9]+[NSEW]"  # the second is XMP's


class Content:
    def __init__(self, data: bytes) -> None:
        self.binary = b"\0" in data
        self._data = data
        plain = data.translate(_TO_ASCII, b"\0")  # which also makes UTF-16 readable
        starts = range(0, len(plain), _CHUNK_BYTES)
        self._text = pl.Series(
            [plain[at : at + _CHUNK_BYTES + _OVERLAP_BYTES] for at in starts], dtype=pl.Binary
        ).cast(pl.String)

    def find(self, pattern: str) -> pl.Series:
        return self._text.str.extract_all(pattern).explode().drop_nulls()

    def packed(self) -> Iterator[bytes]:
        """The bytes unless they are text, and any that are spelt in hexadecimal, as geometries often are."""
        if self.binary:
            yield self._data
        if len(spelt := self.find("0[01][0-9A-Fa-f]{40,}")):
            yield b"".join(bytes.fromhex(text[: len(text) // 2 * 2]) for text in spelt)


class Notation(NamedTuple):
    read: Callable[[Content], Iterator[Floats]]
    """Runs of unsigned numbers, in the order in which they stand."""
    write: Callable[[Floats], Floats] = np.abs
    """A coordinate as `read` would give it."""
    most_decimals: int = 9
    alone: bool = True
    """Whether one coordinate can be recognised without the other."""


def _decimals(content: Content) -> Iterator[Floats]:
    yield content.find(r"[0-9]+\.[0-9]{2,}(?:[eE]\+?0[0-2])?").cast(pl.Float64).to_numpy()
    commas = content.find(r"[0-9]+,[0-9]{3,}\.?")  # with a point after it, the comma parts two fields
    yield commas.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()


def _sexagesimal(content: Content, *, pattern: str, parts: int) -> Iterator[Floats]:
    """In hundreds of minutes, or ten thousands of seconds, so that their last digit is a decimal place."""
    fields = "[^0-9]+".join(["([0-9]+)"] * (parts - 1) + ["([0-9]+(?:[.,][0-9]+)?)"])
    total = np.zeros(1)
    for field in content.find(pattern).str.extract_groups(fields).struct.unnest():
        total = total * 60 + field.str.replace(",", ".", literal=True).cast(pl.Float64).to_numpy()
    yield total / 100 ** (parts - 1)


def _metres(content: Content) -> Iterator[Floats]:
    yield content.find(r"[0-9]{4,}(?:\.[0-9]+)?").cast(pl.Float64).to_numpy() * METRES_AS_DEGREES
    yield from (np.where(run < 1e9, run, 0) * METRES_AS_DEGREES for run in _packed(content, size=8))


def _packed(content: Content, *, size: int) -> Iterator[Floats]:
    """Floating-point numbers at every offset, in both byte orders."""
    for data in content.packed():
        for offset in range(min(size, len(data) - size + 1)):
            for order in "<>":
                yield np.abs(np.frombuffer(data, f"{order}f{size}", (len(data) - offset) // size, offset))


DEGREES = (
    Notation(_decimals),
    Notation(partial(_sexagesimal, pattern=_MINUTES, parts=2), lambda degrees: np.abs(degrees) * 0.6),
    Notation(partial(_sexagesimal, pattern=_SECONDS, parts=3), lambda degrees: np.abs(degrees) * 0.36),
    Notation(partial(_packed, size=8)),
    Notation(
        partial(_packed, size=4),
        lambda degrees: np.abs(degrees).astype(np.float32).astype(np.float64),
        5,
        False,
    ),
)
PROJECTED = (Notation(_metres, lambda metres: np.abs(metres) * METRES_AS_DEGREES),)
