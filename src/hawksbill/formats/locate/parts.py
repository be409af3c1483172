"""Finding the columns of minutes, seconds and hemisphere letters that belong to a pair."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from hawksbill.formats.cells import as_numbers, as_text
from hawksbill.formats.locate.axis import LAT, LON, Axis
from hawksbill.formats.locate.names import header_words, read_header
from hawksbill.formats.locate.numbers import COMPASS, tidy
from hawksbill.formats.locate.vocabulary import VOCABULARY

_PARTS = {part: set(entries) for part, entries in VOCABULARY["parts"].items()}
_NOTATION = set(VOCABULARY["position"]["notation"])


def with_parts(lat: str, lon: str, sample: pl.DataFrame) -> tuple[Axis, Axis]:
    y, x = _axis(LAT, lat, sample), _axis(LON, lon, sample)
    if not (y.minutes and x.minutes) or y.minutes == x.minutes:
        y, x = (replace(axis, minutes=None, seconds=None) for axis in (y, x))
    return (y, x) if y.hemisphere or x.hemisphere else _with_unnamed_letters(y, x, sample)


def _with_unnamed_letters(y: Axis, x: Axis, sample: pl.DataFrame) -> tuple[Axis, Axis]:
    """Among or right after the coordinates, one column of N or S and one of E or W need no header."""
    places = [sample.columns.index(name) for axis in (y, x) for name in (axis.column, *axis.parts)]
    beside = [
        sample.columns[at]
        for at in range(max(min(places) - 1, 0), min(max(places) + 3, sample.width))
        if at not in places
    ]
    north, east = ([name for name in beside if _holds_letters(sample[name], axis.letters)] for axis in (y, x))
    if north and east:
        return replace(y, hemisphere=north[0]), replace(x, hemisphere=east[0])
    return y, x


def _axis(letters: str, column: str, sample: pl.DataFrame) -> Axis:
    related = dict(_related(column, sample.columns))

    def called(part: str) -> list[str]:
        return [name for name, extra in related.items() if extra <= _PARTS[part]]

    lettered = [name for name in called("hemisphere") if _holds_letters(sample[name], letters)]
    axis = Axis(letters, column, hemisphere=next(iter(lettered), None))
    if {"max"} in related.values() or not called("minutes"):  # with a maximum, "min" is the minimum
        return axis
    degrees = as_numbers(tidy(as_text(sample[column])).str.strip_chars_end("°")).drop_nulls()
    if (degrees % 1 == 0).sum() * 2 <= len(degrees):
        return axis
    seconds = [name for name in called("seconds") if name not in lettered]
    return replace(axis, minutes=called("minutes")[0], seconds=next(iter(seconds), None))


def _related(column: str, columns: list[str]) -> Iterator[tuple[str, set[str]]]:
    """Columns that may complete this one, each with the words that say how."""
    own, index = read_header(column), columns.index(column)
    for name in columns:
        other = read_header(name)
        if own and other and name != column and (other.axis, other.weak) == (own.axis, own.weak):
            extra = set(other.rest) - set(own.rest) - _NOTATION
            if extra and set(own.subject) <= set(other.rest):
                yield name, extra
    for name in columns[index + 1 : index + 4]:  # "Latitude, min, sec, N/S"
        extra = _bare_words(name)
        if not any(extra and extra <= entries for entries in _PARTS.values()):
            break
        yield name, extra
    for name in columns:
        if "".join(header_words(name)) in ("ns", "ew", "we", "hemisphere"):
            yield name, {"hemisphere"}


def _bare_words(column: str) -> set[str]:
    """Without the number that tells repeated headers apart."""
    return {word for word in header_words(column) if not word.isdigit()} - _NOTATION


def _holds_letters(column: pl.Series, letters: str) -> bool:
    cells = tidy(as_text(column)).drop_nulls().str.to_lowercase().str.strip_chars_end(".")
    allowed = letters + "O" if letters == LON else letters
    return cells.is_in([word for word, side in COMPASS.items() if side in allowed]).sum() * 2 > len(cells)
