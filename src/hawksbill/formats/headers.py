"""Column names, without regard to case, accents or separators."""

import re
import unicodedata

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_NO_BASE_LETTER = str.maketrans("łŁøØđĐı", "lLoOdDi") | str.maketrans(
    {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ß": "ss"}
)


def words(header: str) -> list[str]:
    """`Encounter.decimalLatitude` gives encounter, decimal, latitude."""
    if not header.isascii():
        bare = "".join(c for c in unicodedata.normalize("NFKD", header) if not unicodedata.combining(c))
        header = unicodedata.normalize("NFC", bare).translate(_NO_BASE_LETTER)  # Hangul is put together again
    return [word.lower() for word in _WORD.findall(header)]


def squashed(header: str) -> str:
    """`location-lat`, `Location Lat` and `location.lat` all give `locationlat`."""
    return "".join(words(header))
