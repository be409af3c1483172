"""The text that metadata keeps: titles, names, licences and citations."""

import re
from collections.abc import Sequence

import polars as pl

from hawksbill.formats.notation import has_coordinates

WITHHELD = "Withheld"
DESCRIPTION = "The locations in this dataset were made less exact, and descriptions of them were withheld."

DOWNLOAD_KEY = re.compile(r"\d{7}-\d{15}")
"""GBIF serves the exact records of a download to anyone who has its key."""

_LICENCE_LINK = re.compile(
    r"https?://(?:www\.)?(?:creativecommons\.org|opendatacommons\.org|spdx\.org|opensource\.org"
    r"|rightsstatements\.org|nationalarchives\.gov\.uk/doc)/[\w./-]*"
)
_POINTER = re.compile(
    r"(?i)(?:https?://|ftp://|www\.|urn:|geo:|doi:\s*|\b10\.\d{4,9}/)\S+|(?<!\S)\S[^\s@]*@\S+\.\w+"
    r"|\b(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,10}/\S+"
    rf"|\b[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}\b|{DOWNLOAD_KEY.pattern}"
)
_LONGEST_CHARS = 20_000


def is_licence_link(text: object) -> bool:
    return isinstance(text, str) and bool(_LICENCE_LINK.fullmatch(text))


def credit(text: object) -> str | None:
    """The text without links and identifiers, or None if it is empty or could hold coordinates."""
    return credit_lines([text])[0] if isinstance(text, str) else None


def credit_lines(lines: Sequence[str]) -> list[str | None]:
    kept = [_without_pointers(line) if len(line) <= _LONGEST_CHARS else "" for line in lines]
    unsafe = look_located(kept)
    return [None if bad else line or None for line, bad in zip(kept, unsafe, strict=True)]


def look_located(titles: Sequence[str]) -> pl.Series:
    """Which could hold coordinates. "GPS 2018" gives a year."""
    text = pl.Series(titles, dtype=pl.String)
    lone = text.str.contains(r"^\W*\d{1,3}[.,]\d{4,}\W*$")  # which no row's position is here to judge
    return lone | has_coordinates(text.str.replace_all(r"(?i)(?:gps|point)(\W+(?:19|20)\d\d\b)", "$1"))


def _without_pointers(text: str) -> str:
    def replacement(pointer: re.Match[str]) -> str:
        return pointer[0] if is_licence_link(pointer[0].rstrip(").,;>")) else ""

    return " ".join(_POINTER.sub(replacement, text).split())
