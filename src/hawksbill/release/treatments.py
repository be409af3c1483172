"""What happens to a column, and the cases that its header or the user settles."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import Self

from hawksbill.errors import InputError
from hawksbill.formats.headers import squashed
from hawksbill.formats.locate import Position
from hawksbill.formats.locate.names import axis_pairs
from hawksbill.release.names import Role, meaning_of, says_id

LARGEST_RADIUS_WITH_STATE_M = 10_000


class Treatment(StrEnum):
    PROTECT = "protect"
    KEEP = "keep"
    PSEUDONYM = "pseudonym"
    WITHHOLD = "withhold"
    UPDATE = "update"  # the uncertainty, and Darwin Core's notes


class Content(Enum):
    """What a kept cell may hold. It never holds coordinates."""

    ANYTHING = auto()  # the user asked for the column
    NAMES = auto()  # of countries or licences: no link
    TAXA = auto()  # nor "at Linggi" or a place that the table names, though "Rock Pigeon" is fine
    NOTES = auto()  # nor anything like a place name
    LABELS = auto()  # nor a sentence
    FIGURES = auto()  # numbers, dates, plain words and vetted categories only


@dataclass(frozen=True)
class Decision:
    treatment: Treatment
    reason: str
    content: Content = field(default=Content.FIGURES, repr=False)
    vetted: frozenset[str] = field(default=frozenset(), repr=False)
    term: str | None = field(default=None, repr=False)
    """In a long table, the column that serves as each cell's header."""
    only: str | None = field(default=None, repr=False)
    """The pattern of the only cells that may be kept. A column that holds nothing else is kept after all."""


@dataclass(frozen=True)
class Choices:
    """The columns that the user named with --keep and --drop."""

    keep: Sequence[str] = ()
    drop: Sequence[str] = ()

    @classmethod
    def of(cls, keep: str | Sequence[str], drop: str | Sequence[str] = ()) -> Self:
        """From the options as callers give them: one name, or several."""
        return cls(*([names] if isinstance(names, str) else list(map(str, names)) for names in (keep, drop)))

    def kept(self, columns: Sequence[str]) -> set[str]:
        return {column for name in self.keep for column in matching_columns(name, columns)}

    def dropped(self, columns: Sequence[str]) -> set[str]:
        return {column for name in self.drop for column in matching_columns(name, columns)}

    def check(self, columns: Sequence[str]) -> None:
        """A misspelt --drop would publish the column, so every name must match."""
        for option, names in (("--keep", self.keep), ("--drop", self.drop)):
            for name in names:
                if not matching_columns(name, columns):
                    raise InputError(f"{option} {name!r} matches no column. --dry-run lists the columns.")
        if both := self.kept(columns) & self.dropped(columns):
            raise InputError(f"Column {min(both)!r} is named by both --keep and --drop.")


def matching_columns(name: str, columns: Sequence[str]) -> list[str]:
    if name in columns:
        return [name]
    return [column for column in columns if squashed(name) and squashed(column) == squashed(name)]


def withhold(reason: str) -> Decision:
    return Decision(Treatment.WITHHOLD, reason)


_BY_ROLE = {
    Role.COORDINATES: withhold("describes the true coordinates"),
    Role.PLACE: withhold("can name the place"),
    Role.TITLE: withhold("can name the place"),
    Role.TERRAIN: withhold("terrain or surroundings can be matched to a map"),
    Role.MOVEMENT: withhold("speed and heading can rebuild the track"),
    Role.TEXT: withhold("free text can say where"),
    Role.LINK: withhold("a link or file name can lead to the exact record"),
    Role.CONTACT: withhold("can lead to the observer or the animal"),
    Role.SITE: Decision(Treatment.PSEUDONYM, "identifies a site"),
    Role.EVENT: Decision(Treatment.PSEUDONYM, "identifies an event"),
    Role.INDIVIDUAL: Decision(Treatment.PSEUDONYM, "identifies an individual"),
    Role.PERSON: Decision(Treatment.PSEUDONYM, "identifies a person"),
    Role.ID: Decision(Treatment.PSEUDONYM, "identifies a record"),
    Role.READING: withhold("nothing says what it measures"),
    Role.UNCERTAINTY: Decision(Treatment.UPDATE, "now includes the noise"),
    Role.NOTE: Decision(Treatment.UPDATE, "now says what was done", Content.NOTES),
}
ANSWER = r"(?i)^\s*(?:y|n|yes|no|true|false|s[ií]|sim|n[aã]o|oui|non|ja|nein|nee|unknown|unsure|\?)\s*$"
_BAT_CODE = r"^\s*(?:[A-Z]{4,7}|NoID|Noise)\s*$"
_WGS84 = r"(?i)^\s*(?:wgs[ _-]?(?:19)?84|epsg:+4326|4326|world geodetic system,? 1984|\W)+$"


def by_header(
    columns: Sequence[str], position: Position | None, choices: Choices, *, ids: set[str], radius_m: float
) -> dict[str, Decision]:
    """The decisions that need no look at the values. `ids` are the columns that the format says are ids."""
    kept, dropped = choices.kept(columns), choices.dropped(columns)
    points, parts = (set(position.columns), set(position.parts)) if position else (set(), set())
    if clash := (kept | dropped) & points or kept & parts:
        raise InputError(f"Column {min(clash)!r} holds the coordinates, so it cannot be kept or dropped.")
    term = next((column for column in columns if squashed(column).endswith("measurementtype")), None)
    axes = axis_pairs(columns)  # even the last digits of a grid fix a point, beside its published one
    decided = {}
    for column in columns:
        role = Role.COORDINATES if column in axes else meaning_of(column).role
        if column in points:
            decided[column] = Decision(Treatment.PROTECT, "the coordinates")
        elif column in parts:
            decided[column] = _BY_ROLE[Role.COORDINATES]
        elif column in dropped:
            decided[column] = withhold("you dropped it")
        elif column in kept and role not in (Role.UNCERTAINTY, Role.NOTE):
            decided[column] = Decision(Treatment.KEEP, "you kept it", Content.ANYTHING)
        elif column in ids:
            decided[column] = _BY_ROLE[Role.ID]
        elif role == Role.STATE and radius_m > LARGEST_RADIUS_WITH_STATE_M:
            decided[column] = withhold("a state can be smaller than this radius hides")
        elif role == Role.READING and term and term not in dropped:
            decided[column] = Decision(
                Treatment.KEEP, "where its type is harmless", Content.LABELS, term=term
            )
        elif squashed(column).endswith("geodeticdatum"):  # any other datum tells the region
            decided[column] = replace(_BY_ROLE[Role.COORDINATES], only=_WGS84)
        elif squashed(column) in ("autoid", "manualid"):  # species in Kaleidoscope, but ids in a database
            decided[column] = replace(_BY_ROLE[Role.ID], only=_BAT_CODE)
        elif role in (Role.SITE, Role.EVENT, Role.INDIVIDUAL, Role.ID) and not says_id(column):
            decided[column] = replace(_BY_ROLE[role], only=ANSWER)  # `Nest` can ask whether there is one
        elif role in _BY_ROLE:
            decided[column] = _BY_ROLE[role]
    return decided
