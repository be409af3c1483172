"""Checking a block of delimited text without parsing it.

Polars pads short rows, and stray quotes can make it merge rows. So it is only given blocks that are shown
to be regular. Each kind of character becomes a mask with one bit for each byte, which makes the check cheap.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hawksbill.formats.tables.dialect import Dialect
from hawksbill.formats.tables.limits import MAX_CELL_CHARS

type Bits = NDArray[np.uint64]
type Counts = NDArray[np.int64]

_CACHED_BYTES = 1 << 18


@dataclass(frozen=True)
class Rows:
    """The whole rows at the start of a block."""

    size_bytes: int
    filled: NDArray[np.bool_]
    lines_after: Counts
    """How many lines have ended, by the end of each row."""

    @classmethod
    def plain(cls, size_bytes: int, count: int) -> Rows:
        """Rows of one line each, none of them empty."""
        return cls(size_bytes, np.ones(count, np.bool_), np.arange(1, count + 1))


def regular_rows(data: bytes, dialect: Dialect, *, width: int) -> Rows | None:
    """None, unless every quote encloses a cell and every row is empty or has `width` cells."""
    array = np.frombuffer(data, np.uint8)
    separators, feeds, returns, quotes = (
        _mask(array, np.equal, c) if c and c.encode() in data else np.zeros((len(data) + 63) // 64, np.uint64)
        for c in (dialect.separator, "\n", "\r", dialect.quote)
    )
    marks = separators | quotes
    row_ends = feeds
    if returns.any() and (returns & ~_before(feeds)).any():
        return None
    if quotes.any():
        inside = _between(quotes)
        edges = marks | feeds | returns
        starts = _after(edges)
        starts[0] |= np.uint64(1)
        if (quotes & inside & ~starts).any() or (quotes & ~inside & ~_before(edges)).any():
            return None
        separators, row_ends = separators & ~inside, feeds & ~inside
    ends = _positions(row_ends)
    if not len(ends) or np.diff(ends, prepend=0, append=len(data)).max() > MAX_CELL_CHARS:
        return None
    first = array[np.concatenate([[0], ends[:-1] + 1])]
    filled = (first > ord(" ")) & (first != ord(dialect.separator)) & (first != ord(dialect.quote or " "))
    if not filled.all():
        content = _mask(array, np.greater, " ") & ~marks
        filled = np.diff(_count_before(content, ends), prepend=0) > 0
    if (filled & (np.diff(_count_before(separators, ends), prepend=0) != width - 1)).any():
        return None
    lines = np.arange(len(ends)) if row_ends is feeds else _count_before(feeds, ends)
    return Rows(int(ends[-1]) + 1, filled, lines + 1)


def _mask(array: NDArray[np.uint8], compare: np.ufunc, character: str) -> Bits:
    mask = np.zeros((len(array) + 63) // 64 * 8, np.uint8)
    for start in range(0, len(array), _CACHED_BYTES):
        packed = np.packbits(compare(array[start : start + _CACHED_BYTES], ord(character)), bitorder="little")
        mask[start // 8 :][: len(packed)] = packed
    return mask.view("<u8")


def _positions(bits: Bits) -> Counts:
    """Of the set bits. Each round takes the lowest from every word that has any left."""
    words = np.flatnonzero(bits != 0)
    bits, found = bits[words], [words[:0]]
    while len(words):
        below = bits - np.uint64(1)
        found.append(words * 64 + np.bitwise_count(below & ~bits))
        bits &= below
        more = np.flatnonzero(bits != 0)
        words, bits = words[more], bits[more]
    return np.sort(np.concatenate(found), kind="stable")


def _after(bits: Bits) -> Bits:
    moved = bits << np.uint64(1)
    moved[1:] |= bits[:-1] >> np.uint64(63)
    return moved


def _before(bits: Bits) -> Bits:
    moved = bits >> np.uint64(1)
    moved[:-1] |= bits[1:] << np.uint64(63)
    return moved


def _between(quotes: Bits) -> Bits:
    """Set from each opening quote up to its closing one: a running exclusive or."""
    inside = quotes.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        inside ^= inside << np.uint64(shift)
    inside[1:] ^= -np.bitwise_xor.accumulate(inside[:-1] >> np.uint64(63))
    return inside


def _count_before(bits: Bits, positions: Counts) -> Counts:
    word = positions >> 6
    later = np.bitwise_count(bits[word] >> (positions & 63).view(np.uint64))
    counts: Counts = np.cumsum(np.bitwise_count(bits), dtype=np.int64)[word] - later
    return counts
