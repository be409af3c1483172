"""What links, place names and harmless words look like inside a cell."""

import re

import polars as pl

from hawksbill.release.names import METHODS, PLAIN_WORDS, TOPONYMS, VOCABULARY_HOSTS

FINE_DECIMALS = r"[.,][0-9]{3}"

# The commonest harmless cells, in a form that is quick to match on every row.
ROUTINE = (
    r"^(?:-?[0-9]+(?:[.,][0-9]{1,2})?"
    r"|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}(?: [0-9]{1,2}(?::[0-9]{2}){1,2}(?: [AP]M)?)?"
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
    r"(?:Z| UTC|[-+][0-9]{2}:[0-9]{2})?)?)?$"
)

_LINK = r"(?i)://|\bwww\.|\b(?:geo|doi|mailto):|\w@\w+\.\w|\w\.(?:com|org|net|gov|edu|gl|ly|io)\b|\.jpe?g\b"
_VOCABULARY_LINK = (
    rf"(?i)(?:https?://|urn:lsid:)?(?:www\.)?(?:{'|'.join(map(re.escape, VOCABULARY_HOSTS))})[/:]"
)
_TOPONYM = "|".join(TOPONYMS)
_PLACE_NAME = "|".join(
    [
        rf"\p{{Lu}}\S+ (?:{_TOPONYM}|{_TOPONYM.title()}|{_TOPONYM.upper()})\b",
        rf"\b(?:{_TOPONYM.title()}|{_TOPONYM.upper()})\.? (?:d\w\w? )?(?:l\w\w? )?\p{{Lu}}",
        rf"\b(?:at|near|off) (?:\p{{Lu}}\p{{Ll}}{{3}}|\w{{4,}} (?:{_TOPONYM})\b)",
    ]
)
_METHOD = rf"(?i)^\w+ (?:{'|'.join(METHODS)})\b"


def has_link(text: pl.Series) -> pl.Series:
    return text.str.replace_all(_VOCABULARY_LINK, "").str.contains(_LINK)


def has_toponym(text: pl.Series) -> pl.Series:
    """A word such as "gully" beside another word, in any case."""
    tokens = _tokens(text)
    return tokens.list.eval(pl.element().is_in(TOPONYMS)).list.any() & (tokens.list.len() > 1)


def has_place_name(text: pl.Series) -> pl.Series:
    """Such a word as part of a name: "Heron Gully" or "Lake Eyre", but not "on rock"."""
    return text.str.replace(_METHOD, "").str.contains(_PLACE_NAME)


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
