"""Column names, without regard to case, accents or separators."""

import re
import unicodedata

_SPELT_WITH_MARKS = "\u0900-\u17dd"  # from Devanagari to Khmer, a mark is a vowel or a tone, and no accent
_WORD = re.compile(rf"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+|(?:[^\W\d_]|[{_SPELT_WITH_MARKS}])+")
_MAY_HAVE_ACCENTS = re.compile(f"[^{_SPELT_WITH_MARKS}]+")
_NO_BASE_LETTER = str.maketrans("łŁøØđĐı", "lLoOdDi") | str.maketrans(
    {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ß": "ss"}
)


def words(header: str) -> list[str]:
    """`Encounter.decimalLatitude` gives encounter, decimal, latitude."""
    if not header.isascii():
        header = _MAY_HAVE_ACCENTS.sub(_without_accents, header)
    return [word.lower() for word in _WORD.findall(header)]


def squashed(header: str) -> str:
    """`location-lat`, `Location Lat` and `location.lat` all give `locationlat`."""
    return "".join(words(header))


def _without_accents(text: re.Match[str]) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", text[0]) if not unicodedata.combining(c))
    return unicodedata.normalize("NFC", bare).translate(_NO_BASE_LETTER)  # Hangul is put together again
