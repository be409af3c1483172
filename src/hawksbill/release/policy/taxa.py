"""Matching names of taxa as people and databases write them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.cells import MISSING, as_numbers, as_text
from hawksbill.formats.headers import squashed, words
from hawksbill.formats.opening import open_source
from hawksbill.formats.tables.header import distinct_names
from hawksbill.release.names import Role, meaning_of

type Name = tuple[str, ...]

_QUALIFIERS = frozenset(
    ["sp", "spp", "cf", "aff", "nr", "subsp", "ssp", "var", "f", "forma", "x", "agg", "indet"]
)
_UNKNOWN = re.compile(r"(?i)(?:unk|unknown|unid\w*|undet\w*|indet\w*|desconocid[oa]|inconnue?|ditto|idem)\b")
# What stands between two names in one cell: "Hawksbill (Aus bus)", a list, or a hybrid.
_BETWEEN = re.compile(r"[|;/+=\[\]]|\s(?:[-–x×]|or)\s|,(?!\s*\d)|\((?=[^\W\d]+\.? [a-z])")
_NO_PART = re.compile(r"\([^()]*\)|['’]s\b|</?\w+>|&\w+;")  # a subgenus, a possessive, or HTML
_PARTICLES = frozenset(["de", "van", "von", "der", "den", "la", "le", "du", "da", "ex", "et", "and", "in"])
_AUTHOR = re.compile(r"\s(?:[A-Z]\w*\.|[A-Z][^\s,]*(?:\s+(?:&|et)\s+\S+)?,?\s+\d{4}\b).*")
_NOT_NAMES = {"key", "id", "rank", "authorship", "status", "nomenclatural", "qualifier"}
_EPITHETS = ("epithet", "species", "sp", "especie", "espece", "art")
_HIGHER_RANKS = (
    "kingdom",
    "phylum",
    "class",
    "order",
    "family",
    "familia",
    "famille",
    "familie",
    "tribe",
    "classification",
    "iconictaxonname",
)


def parse(text: str) -> Name:
    """`Aus (Xus) bus subsp. cus L., 1758` gives aus, bus, cus."""
    if text.strip().lower() in MISSING or _UNKNOWN.match(text.strip()):
        return ()
    text = unicodedata.normalize("NFKD", _NO_PART.sub(" ", text))
    text = _AUTHOR.sub("", "".join(letter for letter in text if not unicodedata.combining(letter)))
    found = [word for word in re.findall(r"[^\W_]+", text) if word.lower() not in _QUALIFIERS]
    # A scientific name ends where its author starts. "Red-billed Gull" is none.
    if len(found) > 2 and found[1].islower() and f"{found[0]}-" not in text:
        ends = (at for at, word in enumerate(found) if at > 1 and (not word.islower() or word in _PARTICLES))
        found = found[: next(ends, None)]
    return tuple(word.lower() for word in found)


def names_in(text: str) -> set[Name]:
    """Every name in a cell. In `Aus bus/cus`, the genus serves twice."""
    whole, parts = parse(text), _BETWEEN.split(text)
    epithets = (parse(part) for part in parts[1:] if part.islower())
    return {whole, *map(parse, parts), *(whole[:1] + epithet for epithet in epithets)}


@dataclass(frozen=True)
class Entry:
    """One listed taxon, as it was written, with every name that it goes by."""

    label: str
    names: frozenset[Name]

    @property
    def spellings(self) -> frozenset[Name]:
        """With the genus cut to its initial too."""
        return self.names | {(name[0][0], *name[1:]) for name in self.names if len(name) > 1}

    @classmethod
    def of(cls, label: str, synonyms: Sequence[str] = ()) -> Entry:
        return cls(label.strip(), frozenset(filter(None, map(parse, [label, *synonyms]))))


def taxon_columns(columns: Sequence[str]) -> list[str]:
    named = (column for column in columns if meaning_of(column).role == Role.TAXON)
    return [column for column in named if _NOT_NAMES.isdisjoint(words(column))]


class Identification:
    """What the taxon columns of one row say."""

    def __init__(self, cells: dict[str, str | None]) -> None:
        terms = {squashed(column): text or "" for column, text in cells.items()}
        genus = next(
            (text for term, text in terms.items() if term.endswith(("genus", "genero", "gattung")) and text),
            "",
        )
        # Some sheets give the genus in one column, and only the epithet under "species".
        epithets = [text for term, text in terms.items() if term.endswith(_EPITHETS)]
        whole = {parse(f"{genus} {text}") for text in epithets if genus and len(parse(text)) == 1}
        own = whole | {parse(text) for term, text in terms.items() if not term.endswith(_HIGHER_RANKS)}
        higher = {name for text in terms.values() for name in names_in(text)}
        self.within: set[Name] = {name[:end] for name in own | higher for end in range(1, len(name) + 1)}
        """Every taxon that the row is known to belong to."""
        self.finest = {name for name in own if not any(other[: len(name)] == name != other for other in own)}
        """The names that nothing in the row refines. The empty name, if the row has none."""


def read_list(path: Path) -> list[Entry]:
    """A species list: names in one column, and perhaps synonyms or common names in others."""
    frame = _under_header(pl.concat(open_source(path).tables[0].batches()))
    synonyms = [column for column in frame.columns if squashed(column).startswith("synonym")]
    named = [
        column for column in taxon_columns(frame.columns) if not squashed(column).endswith(_HIGHER_RANKS)
    ]
    named = named or [column for column in frame.columns if squashed(column) in ("name", "names")]
    entries = []
    if not named and (named := frame.columns[:1]) and not taxon_columns(named):
        if as_numbers(frame[named[0]]).count():
            raise InputError(f'The species list {path} needs a column of names headed "species".')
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


def _under_header(frame: pl.DataFrame) -> pl.DataFrame:
    """The real header may be the first row, under one that only groups the columns."""
    below = distinct_names(as_text(column)[0] or "" for column in frame if len(frame))
    if taxon_columns(frame.columns) or not {"species", "scientificname", "taxon"} & set(map(squashed, below)):
        return frame
    return frame[1:].rename(dict(zip(frame.columns, below, strict=True)))
