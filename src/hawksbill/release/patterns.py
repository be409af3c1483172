"""What links, place names and harmless words look like inside a cell."""

import re

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.formats.cells import as_numbers
from hawksbill.release.names import CARRIED, ORDINARY_WORDS, PLAIN_WORDS, TOPONYMS, VALUES

FINE_DECIMALS = r"[.,][0-9]{3}"

WITH_UNIT = r"^\s*([-+]?[0-9]+(?:[.,][0-9]+)?) ?\[?(?:[ck]?m|ft|mi|deg|rad|°)\]?\s*$"
_NO_DATA = [-9999.0, -999.0, 9999.0, -99_999.0, -32_768.0]

# The commonest harmless cells, in a form that is quick to match on every row.
# Six to ten digits could be a coordinate without its decimal point.
ROUTINE = (
    r"^(?:-?(?:[0-9]{1,5}|[0-9]{11,})(?:[.,][0-9]{1,2})?"
    r"|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}(?: [0-9]{1,2}(?::[0-9]{2}){1,2}(?: [AP]M)?)?"
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
    r"(?:Z| UTC|[-+][0-9]{2}:[0-9]{2})?)?)?$"
)

_ANY = {topic: f"(?:{'|'.join(map(re.escape, words))})" for topic, words in VALUES.items()}
_ORDINARY = pl.Series(sorted(ORDINARY_WORDS)).implode()

_LINK = r"(?i)://|\bwww\.|\b(?:geo|doi|mailto):|\w@\w+\.\w|\w\.(?:com|org|net|gov|edu|gl|ly|io)\b|\.jpe?g\b"
_VOCABULARY_LINK = rf"(?i)(?:https?://|urn:lsid:)?(?:www\.)?{_ANY['vocabulary_hosts']}[/:]"
_THREE_WORDS = r"(?:^|[\s(:])([[:alpha:]à-ÿ]{3,}\.[[:alpha:]à-ÿ]{3,}\.[[:alpha:]à-ÿ]{3,})(?:$|[\s),;]|\.$)"

RECORD = r"""\{.*['"] *:.*, *['"][^'"]*['"] *:"""
"""An object with several keys. Each is a header that nothing has vetted."""

_TOPONYM = "|".join(TOPONYMS)
_LEADING = "|".join(word for word in TOPONYMS if word not in VALUES["scenery"])
_SCENERY = "|".join(VALUES["scenery"])
_PARTICLES = r"\.? (?:d\w\w? )?(?:l\w\w? )?"
_CAPITALS = rf"(?:{_PARTICLES}\p{{Lu}}\p{{L}}*)"
_NAME = rf" (?:(?i:the) )?\p{{Lu}}(?:\p{{Ll}}{{2}}|\p{{L}}{{3}})\p{{L}}*{_CAPITALS}*"
# These are names whatever their words: "Turtle Beach", "Cape May".
_PLACE_NAME = "|".join(
    [
        rf"\p{{Lu}}\S+ (?:{_TOPONYM}|{_TOPONYM.title()}|{_TOPONYM.upper()})\b",
        rf"\b(?:{_LEADING.title()}|{_LEADING.upper()}){_PARTICLES}\p{{Lu}}",
        rf"\b(?:at|near|off) \w{{4,}} (?:{_TOPONYM})\b",
    ]
)
# These are names unless all of their words are ordinary: "Forest Edge", "Lost to Erosion".
_SOMEWHERE = rf"\b(?i:{_ANY['towards']}){_NAME}"
_PERHAPS_PLACE = rf"{_SOMEWHERE}|\b(?:{_SCENERY.title()}|{_SCENERY.upper()}){_CAPITALS}+"
_PERHAPS_NAME = (
    rf"\b(?i:{_ANY['beside']}){_NAME}"
    rf"|\b(?i:(?:{'|'.join(CARRIED)}) (?:to|from|at) (?:the )?)\p{{L}}{{3,}}{_CAPITALS}*"
)
# Phrases with a toponym or a preposition that name no place.
_NO_PLACE = "|".join(
    [
        rf"(?i)^\w+ {_ANY['method']}\b|^(?:fresh|old|recent|animal|no) tracks?$",
        rf"(?:^|\bby )(?:{_ANY['kind']} )?{_ANY['haunt']} {_ANY['creature']}$",
        rf"\b(?:{_ANY['towards']}|in|on|by|under|over|along) (?-i:the |a )?(?:{_TOPONYM})$",
    ]
)


def quantities(text: pl.Series) -> Floats:
    """The cells as numbers, without a unit of length or angle. Codes for no data, such as -9999, are NaN."""
    numbers = as_numbers(text)
    if numbers.null_count() > text.null_count():
        numbers = numbers.fill_null(as_numbers(text.str.extract(WITH_UNIT)))
    values = numbers.to_numpy()
    return np.where(np.isin(values, _NO_DATA) | (np.abs(values) > 1e30), np.nan, values)


def has_link(text: pl.Series) -> pl.Series:
    """An address on the web, or one of what3words."""
    text = text.str.replace_all(_VOCABULARY_LINK, "")
    found, three = text.str.contains(_LINK), text.str.extract(_THREE_WORDS)
    return found | ~is_ordinary(three.fill_null("")) if three.count() else found


def has_toponym(text: pl.Series) -> pl.Series:
    """A word such as "gully" beside another word, in any case."""
    tokens = _tokens(text)
    return tokens.list.eval(pl.element().is_in(TOPONYMS)).list.any() & (tokens.list.len() > 1)


def has_place_name(text: pl.Series) -> pl.Series:
    """As in "Heron Gully", "Lake Eyre" or "moved to Upeh", but not "On Rock" or "Lost to Erosion"."""
    text = without_idioms(text)
    return text.str.contains(_PLACE_NAME) | _with_name(text, _PERHAPS_PLACE)


def mentions_name(text: pl.Series) -> pl.Series:
    """Weaker signs, which headers and notes often show: "nested in Linggi", "taken to upeh"."""
    return _with_name(text, _PERHAPS_NAME)


def says_where(text: pl.Series) -> pl.Series:
    """The one form of a place name that no taxon has: "turtle at Linggi"."""
    return _with_name(text, _SOMEWHERE)


def has_long_name(text: pl.Series) -> pl.Series:
    """Two words with capitals, as in "Padang Kemunting", unless all are ordinary, as in "Wire Snare"."""
    return text.str.contains(r"\p{Lu}\p{Ll}+ \p{Lu}") & ~is_ordinary(text)


def without_idioms(text: pl.Series) -> pl.Series:
    return text.str.replace_all(_NO_PLACE, "")


def is_ordinary(text: pl.Series) -> pl.Series:
    word, known = pl.element(), pl.lit(_ORDINARY)
    return _tokens(text).list.eval(word.is_in(known) | word.str.strip_suffix("s").is_in(known)).list.all()


def _with_name(text: pl.Series, pattern: str) -> pl.Series:
    found = text.str.contains(pattern)
    return ~is_ordinary(text.str.extract_all(pattern).list.join(" ")) if found.any() else found


def has_geohash(text: pl.Series) -> pl.Series:
    word = text.str.extract(r"(?:^|\s)([0-9b-hjkmnp-z]{6,12})(?:$|\s)")
    return word.str.contains("[a-z][0-9]+[a-z]|[0-9][a-z]+[0-9]").fill_null(False)


def is_plain(text: pl.Series) -> pl.Series:
    """No words, or only ones that can name no place."""
    return _tokens(text).list.eval(pl.element().is_in(PLAIN_WORDS)).list.all()


def word_count(text: pl.Series) -> pl.Series:
    return text.str.count_matches(r"\S+")


def as_phrase(text: pl.Series) -> pl.Series:
    """Lower-case words between single spaces, with one at each end, so that phrases match whole words."""
    return " " + _tokens(text).list.join(" ") + " "


def _tokens(text: pl.Series) -> pl.Series:
    bare = text.str.normalize("NFD").str.replace_all(r"[\x{300}-\x{36F}]", "")
    return bare.str.to_lowercase().str.extract_all(r"[^\x00-@\[-`{-¿×÷\x{2000}-\x{2BFF}]+")
