"""Cutting the tables' withheld place names out of titles, citations and file names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

CUT = "[withheld]"

# A word ends at a capital, as in HeronGully. Where a script has no spaces, each character is one.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[A-Z]*[^\W\d_A-Z{_UNSPACED}]+|[A-Z]+")
_MOST_WORDS = 12


class Redactor:
    """Finds a name in any case, with or without its accents, and whatever is between its words."""

    def __init__(self, place_names: Iterable[str] = ()) -> None:
        self._place_names = place_names
        self.has_cut = False

    @cached_property
    def _keys(self) -> set[str]:
        return set(map(_letters, self._place_names))

    def redacted(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        words, pieces, done = list(_WORD.finditer(text)), [], 0
        for at, word in enumerate(words):
            end = self._end_of_name(words[at : at + _MOST_WORDS])
            if end > done:
                if word.start() >= done:  # or else it overlaps the name before, and one mark serves
                    pieces += [text[done : word.start()], CUT]
                done, self.has_cut = end, True
        return "".join(pieces) + text[done:]

    def _end_of_name(self, words: list[re.Match[str]]) -> int:
        """Where the longest name that starts with the first word ends, or 0."""
        key, end = "", 0
        for word in words:
            key += _letters(word[0])
            if key in self._keys:
                end = word.end()
        return end


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text.casefold())))
