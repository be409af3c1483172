"""Deciding a column's treatment from a sample of its values. What cannot be shown harmless is withheld."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.core.sphere import distance_m
from hawksbill.formats import notation
from hawksbill.formats.cells import as_numbers
from hawksbill.formats.headers import squashed
from hawksbill.release import dependence, patterns
from hawksbill.release.guard import KnownPlaces
from hawksbill.release.names import Meaning, Role, asks_for_name, asks_for_taxon, could_be_climate, meaning_of
from hawksbill.release.stripes import find_stripes
from hawksbill.release.sun import FEWEST_CLOCKS, find_course
from hawksbill.release.treatments import Content, Decision, Treatment, withhold

_FEWEST_CELLS = 20  # below this, no test can show a column harmless
_FEWEST_PER_CATEGORY = 3
_MOST_CATEGORIES = 100
_MOST_INDIVIDUALS = 5
_MOSTLY = 0.7
_SPELT_CELLS = 200
_SECTION = re.compile(r"sec(no|num|number)?")  # or seconds, which run past 36
_QUARTERS = r"(?i)^(?:[NS][EW]\W*(?:1/4|¼|4)?\W*(?:of\W*)?)+$"

TIME = Decision(Treatment.KEEP, "date or time")
_KNOWN = {
    Role.TAXON: Decision(Treatment.KEEP, "taxon", Content.TAXA),
    Role.TIME: TIME,
    Role.MEASURE: Decision(Treatment.KEEP, "count or measurement"),
    Role.LABEL: Decision(Treatment.KEEP, "describes the record", Content.LABELS),
    Role.TERM: Decision(Treatment.KEEP, "says what was measured", Content.NOTES),
    Role.LICENCE: Decision(Treatment.KEEP, "licence", Content.NAMES),
    Role.COUNTRY: Decision(Treatment.KEEP, "country", Content.NAMES),
    Role.STATE: Decision(Treatment.KEEP, "state or province", Content.NAMES),
}
_SHOWN_HARMLESS = "its values do not predict the position"
_PREDICTS = withhold("its values predict the position")
_REPEATS = withhold("its values follow stripes across the map, as the digits of a coordinate do")
_TOO_FEW = withhold("too few values to show that it is harmless")
_TOO_UNIFORM = withhold("it barely varies, so it could describe the place")
_FREE_TEXT = withhold("free text can say where")


def by_values(header: str, cells: pl.DataFrame, places: KnownPlaces, *, radius_m: float) -> Decision:
    """`cells` holds `text`, `lat`, `lon`, `track` and `seconds`, in random order."""
    decision = _by_form(header, cells, places, radius_m)
    if decision.treatment == Treatment.KEEP and find_course(header, cells):
        return withhold("its values follow the sun, which tells the position")
    return decision


def _by_form(header: str, cells: pl.DataFrame, places: KnownPlaces, radius_m: float) -> Decision:
    text, meaning = cells["text"], meaning_of(header)
    known = _KNOWN.get(meaning.role) if meaning.sure else None
    if text.is_empty():
        return known or Decision(Treatment.KEEP, "empty")
    located = cells.filter(pl.col("lat").is_not_nan())
    if _spells_coordinate(located, meaning):
        return withhold("holds coordinates")
    if known is None and _divides_squares(header, text):
        return withhold("it could name a part of a map square")
    if _mostly(text.str.contains(notation.NUMBER)):
        if could_be_climate(header) and _is_computed(as_numbers(text).to_numpy()):
            meaning = meaning._replace(sure=False)
        return _numbers(meaning, located, radius_m) or known or Decision(Treatment.KEEP, _SHOWN_HARMLESS)
    if (
        known
        and _mostly(text.str.contains(patterns.WITH_UNIT))
        and (fault := _numbers(meaning, located, radius_m))
    ):
        return fault
    if _mostly(notation.has_coordinates(text)):
        return withhold("holds coordinates")
    if _mostly(text.str.contains(notation.DATE) | text.str.contains(notation.CLOCK)):
        return _TOO_FEW if meaning.role == Role.UNKNOWN and _could_be_sunrise(text, located) else TIME
    if known is None:
        if meaning.role in (Role.MEASURE, Role.TIME) and _mostly(patterns.is_plain(text)):
            return _KNOWN[meaning.role]
        return _categories(header, text, located, places)
    if meaning.role == Role.LABEL and _mostly(patterns.word_count(text.unique()) > 8):
        return _FREE_TEXT
    if meaning.role == Role.TIME:
        return known
    content = Content.LABELS if meaning.role == Role.MEASURE else known.content
    return replace(known, content=content, vetted=frozenset(located["text"].unique()))


def _could_be_sunrise(text: pl.Series, located: pl.DataFrame) -> bool:
    """Times of day to the second, too few of which have a position and a date to compare with the sun."""
    exact = text.str.contains(notation.CLOCK) & text.str.contains(r":[0-9]{2}:(?:0[1-9]|[1-5])")
    dated = located.filter(pl.col("seconds").fill_nan(0).abs() > 86_400)
    return dated["text"].n_unique() < FEWEST_CLOCKS and _mostly(exact)


def _is_computed(values: Floats) -> bool:
    """Thermometers count hundredths or 32nds. Finer values may have been read off a map."""
    steps = np.outer([100, 32], values.clip(-1e6, 1e6))
    return _mostly((np.abs(steps - np.rint(steps)) > 0.01).all(axis=0))


def _divides_squares(header: str, text: pl.Series) -> bool:
    """A land survey's sections and quarters repeat across the map, so scattered points show no dependence."""
    if _SECTION.fullmatch(squashed(header)) and as_numbers(text).is_between(1, 36).sum() > 0.9 * len(text):
        return True
    return _mostly(text.str.contains(_QUARTERS))


def _numbers(meaning: Meaning, cells: pl.DataFrame, radius_m: float) -> Decision | None:
    """Why a column of numbers must go, if it must. The better known its header, the more it takes."""
    values = patterns.quantities(cells["text"])
    if not (known := ~np.isnan(values)).all():
        cells, values = cells.filter(known), values[known]
    lat, lon = cells["lat"].to_numpy(), cells["lon"].to_numpy()
    if _are_coordinates(cells["text"], values, lat, lon, sure=meaning.sure):
        return withhold("holds coordinates")
    if meaning.sure:
        copied = meaning.role != Role.TIME and _is_copy(values, lat, lon, cells["track"].to_numpy())
        return _PREDICTS if copied else None
    likely = meaning.role in (Role.MEASURE, Role.TIME, Role.TAXON)
    if len(values) and values.min() == values.max() and values[0] in (0, 1):
        return None
    if len(values) < _FEWEST_CELLS:
        return None if likely else _TOO_FEW
    if not likely and not (values % 1).any() and len(np.unique(values)) == len(values):
        return withhold("it could number the records")
    strength = dependence.number_dependence(values, lat, lon)
    if (
        strength > dependence.limit(len(values), likely=likely)
        or dependence.copy_strength(values, lat, lon) > 0.9
    ):
        return _PREDICTS
    if not likely and find_stripes(values, lat, lon):
        return _REPEATS
    # Within one place, an elevation is a constant with some noise, which no test of dependence can see.
    low, middle, high = np.sort(values)[np.array([1, 5, 9]) * len(values) // 10]
    one_place = np.mean(distance_m(lat, lon, lat[:1], lon[:1]) < 2 * radius_m) >= 0.9
    steady = one_place and high - low < 0.2 * abs(middle) and middle != 1 and not likely
    constant = values.min() == values.max() and meaning.role in (Role.MEASURE, Role.UNKNOWN, Role.LABEL)
    return _TOO_UNIFORM if steady or constant else None


def _is_copy(values: Floats, lat: Floats, lon: Floats, tracks: Floats) -> bool:
    """Whether they are a coordinate or a distance from one point, in all rows or for a well-tracked individual."""
    names, counts = np.unique(tracks, return_counts=True)
    best_tracked = names[np.argsort(-counts)[: _MOST_INDIVIDUALS if len(names) > 1 else 0]]
    return any(
        test(values[rows], lat[rows], lon[rows]) > 0.99
        for rows in (np.ones(len(values), np.bool_), *(tracks == name for name in best_tracked))
        if len(np.unique(values[rows])) >= _FEWEST_CELLS
        for test in (dependence.copy_strength, dependence.distance_strength)
    )


def _spells_coordinate(cells: pl.DataFrame, meaning: Meaning) -> bool:
    """Whether the digits are those of the row's coordinate, as in 2316170 or 2:18:58, or its minutes or seconds.

    A short number can match by chance, so it takes several different ones, or a header such as "minute".
    """
    cells = cells.head(_SPELT_CELLS)
    text = cells["text"]
    digits = text.str.replace_all("[^0-9]", "").str.strip_chars_start("0")
    if not _mostly(digits != ""):
        return False
    varied = digits.n_unique() > 3
    length, numbers = digits.str.len_bytes().to_numpy(), as_numbers(text).to_numpy()
    leading = ("0." + digits).cast(pl.Float64, strict=False).to_numpy()
    tolerance = np.where(length >= (4 if varied else 5), 0.1 ** np.minimum(length, 6), 0)
    matches = []
    for axis in np.abs(cells.select("lat", "lon").to_numpy().T) + 1e-12:
        minutes, seconds = axis % 1 * 60, axis * 3600 % 60
        packed = axis // 1 * 100 + minutes
        for form in (axis, axis % 1, packed, packed // 1 * 100 + seconds):
            matches.append(np.abs(leading - form / 10 ** (np.log10(form) // 1 + 1)) < tolerance)
        if varied or (meaning.role == Role.TIME and not meaning.sure):
            matches += [np.abs(numbers - part + 0.25) < 0.75 for part in (minutes, seconds)]
    return any(_mostly(match) for match in matches)


def _are_coordinates(text: pl.Series, values: Floats, lat: Floats, lon: Floats, *, sure: bool) -> bool:
    """Whether the numbers are each row's coordinate, or lie where the coordinates do, on any row."""
    if not len(values):
        return False
    fine = _mostly(text.str.contains(patterns.FINE_DECIMALS))
    for axis in (lat, lon):
        if (values % 1).any() and np.mean(np.abs(np.abs(values) - np.abs(axis)) < 0.01) > _MOSTLY:
            return True
        if not fine:
            continue
        theirs, ours = (
            np.quantile(np.abs(values), [0.2, 0.5, 0.8]),
            np.quantile(np.abs(axis), [0.2, 0.5, 0.8]),
        )
        if np.abs(theirs - ours).max() < (0.05 if sure else 0.3 + 0.1 * (ours[2] - ours[0])):
            return True
    return False


def _categories(header: str, text: pl.Series, cells: pl.DataFrame, places: KnownPlaces) -> Decision:
    counts = text.value_counts(name="count")
    values = counts["text"]
    plain = patterns.is_plain(values)
    if _mostly(patterns.has_link(text)):
        return withhold("a link or file name can lead to the exact record")
    if (_are_names(header, values, places) & ~plain).any():
        return withhold("can name the place")
    usable = plain | ((counts["count"] >= _FEWEST_PER_CATEGORY) & (patterns.word_count(values) <= 4))
    if len(values) > _MOST_CATEGORIES or counts["count"].filter(~usable).sum() > 0.1 * len(text):
        return _FREE_TEXT if len(text) >= _FEWEST_CELLS else _TOO_FEW
    if len(values) == 1 or cells["text"].n_unique() == 1:
        wordy = plain.all() and not values.str.contains("[0-9]").any()
        return Decision(Treatment.KEEP, "the same plain word throughout") if wordy else _TOO_UNIFORM
    if len(cells) < _FEWEST_CELLS:
        return _TOO_FEW
    if (counts["count"].filter(~plain) > 0.95 * len(text)).any():
        return _TOO_UNIFORM
    codes = cells["text"].rank("dense").to_numpy().astype(np.int64) - 1
    lat, lon = cells["lat"].to_numpy(), cells["lon"].to_numpy()
    if dependence.category_dependence(codes, lat, lon) > dependence.limit(len(cells)):
        return _PREDICTS
    if find_stripes(codes, lat, lon):
        return _REPEATS
    return Decision(Treatment.KEEP, _SHOWN_HARMLESS, vetted=frozenset(values.filter(usable)))


def _are_names(header: str, values: pl.Series, places: KnownPlaces) -> pl.Series:
    """One word with a capital is as often a category as a name, so that takes a header such as `origin`."""
    if asks_for_taxon(header):
        return places.named_in_taxon(values)
    bare = patterns.without_idioms(values)
    named = places.named_in(values) | patterns.has_toponym(bare) | patterns.has_long_name(bare)
    named |= patterns.has_place_name(values) | patterns.mentions_name(values)
    return named | ~patterns.is_ordinary(values) if asks_for_name(header) else named


def _mostly(found: pl.Series | Mask) -> bool:
    return bool(found.sum() > _MOSTLY * len(found))
