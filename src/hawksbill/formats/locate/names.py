"""Which columns could be coordinates, going by their headers alone."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from hawksbill.formats.headers import squashed, words
from hawksbill.formats.locate.vocabulary import VOCABULARY, meanings

_LISTS = {name: set(entries) for name, entries in VOCABULARY["position"].items()}
_AXES, _WEAK_AXES = meanings("axis"), meanings("weak_axis")
_OF_POSITIONS = {*_AXES, *_WEAK_AXES}.union(
    *(_LISTS[name] for name in ("notation", "qualifiers", "one_cell", "label"))
)
_LONGEST_HEADER = 200
_WITH_VALUE = re.compile(r"\d[.,°\s]\s?\d[\W\dNSEW]*$|\d{6}")  # a title's `Lat: -2.41` names no column
_COMPASS = meanings("compass")
_SIDES = {
    axis: {word for word, side in _COMPASS.items() if side in sides}
    for axis, sides in (("lat", "NS"), ("lon", "EWO"))
}
_QUESTION = re.compile(r"(?s)(?:.*/)?_(.+)_(latitude|longitude)")  # KoboToolbox, where any word may be asked
_REPEAT = re.compile(r" \(\d\)$")
_SPELT_OUT = {
    "coordsx1": ("coords", "x"),  # as R's sp package names them
    "coordsx2": ("coords", "y"),
    **dict.fromkeys(("经纬度", "經緯度"), ("lon", "lat")),
}
_TERM = re.compile("".join(rf"{phrase}(?!\S)|" for phrase in _OF_POSITIONS if " " in phrase) + r"\S+")
_UNSPACED = "|".join(word for word in _AXES if word >= "\u0e00")  # from Thai on, scripts need no spaces
_AFFIXES = _LISTS["notation"] | _LISTS["qualifiers"] | _LISTS["affixes"] | {*_AXES}
_AFFIX = "|".join(sorted(word for word in _AFFIXES if len(word) > 1 and word.isascii()))
_GLUED = re.compile(
    rf"(.*)(latitude|longitude|{_UNSPACED})(.*)|({_AFFIX}|[xy])?(lat|long|lon|lng)({_AFFIX})?"
    rf"|({_AFFIX})?(x|y|easting|northing|east|north)({_AFFIX})?"
)


class Rank(IntEnum):
    PRIMARY = 0
    PLAIN = 1
    QUALIFIED = 2
    WEAK = 3
    ONE_CELL = 4
    SECONDARY = 5
    LAST_RESORT = 6


class Header(NamedTuple):
    column: str
    axis: str
    weak: bool
    letter: bool
    """Whether the axis is a mere X or Y."""

    rest: tuple[str, ...]
    """Its words but the axis."""

    @property
    def subject(self) -> tuple[str, ...]:
        """Whose coordinate it is: `nest` in `Nest latitude (WGS84, °N)`."""
        rest = self.rest[:-1] if _REPEAT.search(self.column) else self.rest
        return tuple(w for w in rest if w not in _LISTS["notation"] and w not in _SIDES[self.axis])


class Candidate(NamedTuple):
    lat: str
    lon: str
    rank: Rank
    subject: tuple[str, ...] = ()
    sure: bool = False
    """Whether the headers are enough, whatever the cells hold."""


@lru_cache(maxsize=4096)
def header_words(column: str) -> tuple[str, ...]:
    """Also splits those typed without a break, as in `declat` and `xcoord`."""
    if squashed(column) in _SPELT_OUT:
        return _SPELT_OUT[squashed(column)]
    found: list[str] = []
    for word in _TERM.findall(" ".join(words(column))):
        glued = None if word in _AXES else _GLUED.fullmatch(word)
        found += filter(None, glued.groups()) if glued else [word]
    return tuple(found)


@lru_cache(maxsize=4096)
def read_header(column: str) -> Header | None:
    """What the header says, if it names exactly one axis."""
    if asked := _QUESTION.fullmatch(column):
        return Header(column, _AXES[asked[2]], weak=False, letter=False, rest=header_words(asked[1]))
    found = header_words(column)
    if _LISTS["not_a_position"].intersection(found):
        return None
    for axes in (_AXES, _WEAK_AXES):
        if named := {axes[word] for word in found if word in axes}:
            rest = tuple(word for word in found if word not in axes)
            weak = axes is _WEAK_AXES
            header = Header(column, named.pop(), weak, weak and not {"x", "y"}.isdisjoint(found), rest)
            known = all(word in _LISTS["qualifiers"] or word.isdigit() for word in header.subject)
            return header if not named and (known or not header.weak) else None
    return None


def candidates(columns: Sequence[str]) -> list[Candidate]:
    """The likeliest first."""
    headers = [header for column in columns if (header := read_header(column))]
    cells = [Candidate(c, c, _rank(header_words(c), Rank.ONE_CELL)) for c in columns if _may_hold_both(c)]
    return sorted([*_pairs(headers), *cells], key=lambda candidate: candidate.rank)


def axis_columns(row: Sequence[str]) -> list[int]:
    """Where a row that may be a header has its likeliest pairs of axes, or a cell that names both."""
    cells = [cell[:_LONGEST_HEADER] for cell in row]
    cells = ["" if _WITH_VALUE.search(cell) else cell for cell in cells]
    found = candidates(list(dict.fromkeys(cells)))
    found = [each for each in found if each.lat != each.lon or lon_comes_first(each.lat) is not None]
    best = {column for each in found if each.rank == found[0].rank for column in (each.lat, each.lon)}
    return [at for at, cell in enumerate(cells) if cell in best]


def labels_position(label: str) -> bool:
    """Whether a label over several columns says no more than `GPS position` does."""
    found = {word for word in header_words(label) if not word.isdigit()}
    return bool(found) and found <= _OF_POSITIONS


def axis_pairs(columns: Sequence[str]) -> set[str]:
    """The columns that pair up as axes, as X and Y do. S and W, or a width and length, more often measure."""
    pairs = [(each.lat, each.lon) for each in candidates(columns) if each.lat != each.lon]
    sized = {column for column in columns if may_be_width(column) or squashed(column) in ("s", "w", "bb")}
    return {column for pair in pairs if sized.isdisjoint(pair) for column in pair}


def may_be_width(column: str) -> bool:
    found = header_words(column)
    return not _LISTS["width"].isdisjoint(found) and _LISTS["notation"].isdisjoint(found)


def side_in_header(column: str, partner: str, axis: str) -> str | None:
    """W for `Long (°W)`; but nothing for `lat_s` beside `lon_s`."""
    found = _SIDES[axis].intersection(header_words(column)).difference(header_words(partner))
    sides = {_COMPASS[word] for word in found}
    return sides.pop() if len(sides) == 1 else None


def lon_comes_first(column: str) -> bool | None:
    """The order that a one-cell header states, if any."""
    axes = {**_AXES, "x": "lon", "y": "lat", "xy": "lon", "yx": "lat"}
    return next((axes[word] == "lon" for word in header_words(column) if word in axes), None)


def _pairs(headers: list[Header]) -> Iterator[Candidate]:
    """Pair the headers that differ only in the axis, then in notation too, then a last two."""
    keys: list[Callable[[Header], object]] = [
        lambda h: (h.weak, h.letter, h.rest),
        lambda h: (h.weak, h.letter, h.subject),
    ]
    for key in keys:
        groups: dict[object, list[Header]] = {}
        for header in headers:
            groups.setdefault(key(header), []).append(header)
        headers = []
        for group in groups.values():
            pairs = list(product(*_by_axis(group)))
            yield from (_candidate(lat, lon) for lat, lon in pairs)
            headers += [] if pairs else group
    lats, lons = _by_axis([header for header in headers if not header.weak])
    if len(lats) == len(lons) == 1:
        yield _candidate(lats[0], lons[0])


def _by_axis(headers: list[Header]) -> tuple[list[Header], list[Header]]:
    return [h for h in headers if h.axis == "lat"], [h for h in headers if h.axis == "lon"]


def _candidate(lat: Header, lon: Header) -> Candidate:
    subject = lat.subject or lon.subject
    if squashed(lat.column) in _LISTS["primary"]:
        rank = Rank.PRIMARY
    elif lat.weak:
        rank = Rank.WEAK
    else:
        rank = _rank(subject, Rank.QUALIFIED if subject else Rank.PLAIN)
    return Candidate(lat.column, lon.column, rank, subject, sure=not lat.weak and lat.subject == lon.subject)


def _rank(subject: tuple[str, ...], otherwise: Rank) -> Rank:
    if _LISTS["secondary"].isdisjoint(subject):
        return otherwise
    return Rank.SECONDARY if _LISTS["last_resort"].isdisjoint(subject) else Rank.LAST_RESORT


def _may_hold_both(column: str) -> bool:
    found = header_words(column)
    if _LISTS["not_a_position"].intersection(found):
        return False
    both = len({_AXES[word] for word in found if word in _AXES}) == 2 or {"x", "y"} <= set(found)
    return both or (not _LISTS["one_cell"].isdisjoint(found) and read_header(column) is None)
