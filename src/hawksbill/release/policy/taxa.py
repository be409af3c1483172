"""Matching names of taxa as people and databases write them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.cells import MISSING, as_text
from hawksbill.formats.headers import squashed, words
from hawksbill.formats.opening import open_source
from hawksbill.release.names import Role, meaning_of

Name = tuple[str, ...]

_QUALIFIERS = frozenset(
    ["sp", "spp", "cf", "aff", "nr", "subsp", "ssp", "var", "f", "forma", "x", "agg", "indet"]
)
_UNKNOWN = frozenset([*MISSING, "unknown", "unidentified", "undetermined", "indet"])
_PARTICLES = frozenset(["de", "van", "von", "der", "den", "la", "le", "du", "da", "ex", "et", "and", "in"])
_AUTHOR = re.compile(r"\s+(?:[A-Z]\w*\.|[A-Z][^\s,]*(?:\s+(?:&|et)\s+\S+)?,?\s+\d{4}\b).*")
_NOT_NAMES = {"key", "id", "rank", "authorship", "status", "nomenclatural", "qualifier"}
_HIGHER_RANKS = (
    "kingdom",
    "phylum",
    "class",
    "order",
    "family",
    "tribe",
    "classification",
    "iconictaxonname",
)


def parse(text: str) -> Name:
    """`Aus (Xus) bus subsp. cus L., 1758` gives aus, bus, cus."""
    if text.strip().lower() in _UNKNOWN:
        return ()
    text = unicodedata.normalize("NFKD", re.sub(r"\([^)]*\)", " ", text))
    text = _AUTHOR.sub("", "".join(letter for letter in text if not unicodedata.combining(letter)))
    found = [word for word in re.findall(r"[^\W_]+", text) if word.lower() not in _QUALIFIERS]
    if len(found) > 2 and found[1].islower():  # a scientific name, which ends where its author starts
        ends = (at for at, word in enumerate(found) if at > 1 and (not word.islower() or word in _PARTICLES))
        found = found[: next(ends, None)]
    return tuple(word.lower() for word in found)


@dataclass(frozen=True)
class Entry:
    """One listed taxon, as it was written, with every name that it goes by."""

    label: str
    names: frozenset[Name]

    @classmethod
    def of(cls, label: str, synonyms: Sequence[str] = ()) -> "Entry":
        return cls(label.strip(), frozenset(filter(None, map(parse, [label, *synonyms]))))


def taxon_columns(columns: Sequence[str]) -> list[str]:
    named = (column for column in columns if meaning_of(column).role == Role.TAXON)
    return [column for column in named if _NOT_NAMES.isdisjoint(words(column))]


class Identification:
    """What the taxon columns of one row say."""

    def __init__(self, cells: dict[str, str | None]) -> None:
        terms = {squashed(column): text or "" for column, text in cells.items()}
        genus = next((text for term, text in terms.items() if term.endswith("genus") and text), "")
        # Some sheets give the genus in one column, and only the epithet under "species".
        epithets = [text for term, text in terms.items() if term.endswith(("specificepithet", "species"))]
        whole = {parse(f"{genus} {text}") for text in epithets if genus and len(parse(text)) == 1}
        own = whole | {parse(text) for term, text in terms.items() if not term.endswith(_HIGHER_RANKS)}
        higher = {parse(part) for text in terms.values() for part in re.split("[|;]", text)}
        self.within: set[Name] = {name[:end] for name in own | higher for end in range(1, len(name) + 1)}
        """Every taxon that the row is known to belong to."""
        self.finest = {name for name in own if not any(other[: len(name)] == name != other for other in own)}
        """The names that nothing in the row refines. The empty name, if the row has none."""


def read_list(path: Path) -> list[Entry]:
    """A species list: names in one column, and perhaps synonyms or common names in others."""
    table = open_source(path).tables[0]
    frame = pl.concat(table.batches())
    synonyms = [column for column in table.columns if squashed(column).startswith("synonym")]
    named = [
        column for column in taxon_columns(table.columns) if not squashed(column).endswith(_HIGHER_RANKS)
    ]
    named = named or [column for column in table.columns if squashed(column) in ("name", "names")]
    entries = []
    if not named and (named := table.columns[:1]) and not taxon_columns(named):
        entries.append(Entry.of(named[0]))  # the list has no header, so this is its first name
    for row in pl.DataFrame([as_text(frame[name]) for name in {*named, *synonyms}]).iter_rows(named=True):
        finest = Identification({column: row[column] for column in named}).finest - {()}
        others = {
            parse(part) for column in synonyms for part in re.split("[|;]|, (?=[A-Z])", row[column] or "")
        }
        # An epithet alone would match that word in any genus.
        finest -= {name[-1:] for name in finest if len(name) > 1}
        if finest:
            entries.append(
                Entry(
                    " ".join(max((len(name), name) for name in finest)[1]).capitalize(),
                    frozenset(finest | others - {()}),
                )
            )
    if not entries:
        raise InputError(f"The species list {path} holds no names.")
    return entries
