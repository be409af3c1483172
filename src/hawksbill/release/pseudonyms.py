"""Keyed pseudonyms. The map from key, setting and id to pseudonym is a stored format."""

import numpy as np
import polars as pl

from hawksbill.core.arrays import Ints, Words
from hawksbill.core.key import Key
from hawksbill.formats.cells import as_text, is_missing

VERSION = 1
SHAPE = r"^p_[a-p]{18}$"
_LONGEST_MISSING = 4
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


class Pseudonyms:
    """Equal ids get equal pseudonyms in every column and file, so that joins survive."""

    def __init__(self, key: Key, setting: str) -> None:
        self._key = key.derive(setting).derive(f"pseudonyms v{VERSION}")

    def __call__(self, column: pl.Series) -> pl.Series:
        """The column's pseudonyms. Space around an id is ignored, and a missing one stays as it is."""
        text = as_text(column)
        ids = text.fill_null("")
        packed = _packed(ids)
        if not packed.isascii() or np.frombuffer(packed, np.uint8).min(initial=255) <= ord(" "):
            packed = _packed(ids := ids.str.strip_chars())
        lengths = ids.str.len_bytes().to_numpy().astype(np.int64)
        names = _spell(self._digest(packed, lengths)).alias(column.name)
        short = ids.filter(pl.Series(lengths <= _LONGEST_MISSING)).unique()
        missing = short.filter(is_missing(short))
        return text.zip_with(ids.is_in(missing.to_list()), names) if len(missing) else names

    def _digest(self, packed: bytes, lengths: Ints) -> Words:
        """AES CBC-MAC of each id's UTF-8 bytes. The length goes first, which makes it a secure PRF."""
        packed += bytes(24)
        word_at = np.ndarray(len(packed) - 7, "<u8", packed, strides=(1,))
        state = np.zeros((len(lengths), 2), np.uint64)
        state[:, 0] = lengths
        digests = self._key.scramble(state)
        starts, left = np.cumsum(lengths) - lengths, lengths
        rows: Ints | slice = slice(None)
        while len(left):
            state = digests[rows]
            for word in range(2 if left.max() > 8 else 1):
                state[:, word] ^= word_at[starts + 8 * word] & _FIRST_BYTES.take(left - 8 * word, mode="clip")
            digests[rows] = self._key.scramble(state)
            more = np.flatnonzero(left > 16)
            rows, starts, left = (
                more if isinstance(rows, slice) else rows[more],
                starts[more] + 16,
                left[more] - 16,
            )
        return digests


def _packed(ids: pl.Series) -> bytes:
    packed: bytes = ids.str.join("").cast(pl.Binary).item()
    return packed


def _spell(digests: Words) -> pl.Series:
    """72 bits as the letters a to p, which no spreadsheet takes for a number, date or formula."""
    nibbles, letter_a = np.uint64(0x0F0F0F0F0F0F0F0F), np.uint64(0x6161616161616161)
    spelt = np.empty(len(digests), [("prefix", "S2"), ("first", "<u8"), ("second", "<u8"), ("last", "<u2")])
    spelt["prefix"] = b"p_"
    spelt["first"] = (digests[:, 0] & nibbles) + letter_a
    spelt["second"] = (digests[:, 1] & nibbles) + letter_a
    spelt["last"] = (digests[:, 0] >> np.uint64(4) & nibbles) + letter_a
    letters = pl.Series(spelt.view(np.uint8)).reshape((-1, spelt.itemsize))
    return letters.cast(pl.List(pl.UInt8)).cast(pl.Binary).cast(pl.String)
