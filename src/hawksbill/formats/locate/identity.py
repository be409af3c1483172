"""The columns that say whose record a row is, and which."""

from collections.abc import Sequence

from hawksbill.formats.headers import squashed
from hawksbill.formats.locate.vocabulary import VOCABULARY


def find_individual(columns: Sequence[str]) -> str | None:
    """The column of the animal or person, or else of the tag, device or user."""
    # Beside Monat, Tag is the day.
    german = first_called(["monat"], columns) is not None
    usable = [column for column in columns if not (german and squashed(column) == "tag")]
    return first_called(VOCABULARY["identity"]["individual"], usable)


def find_record_id(columns: Sequence[str]) -> str | None:
    return first_called(VOCABULARY["identity"]["record"], columns)


def first_called(names: Sequence[str], columns: Sequence[str]) -> str | None:
    """The column with the earliest of these squashed names."""
    by_name = {squashed(column): column for column in reversed(columns)}
    return next((by_name[name] for name in names if name in by_name), None)
