"""The check of every kept cell. A header says what a column should hold, not what someone typed in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.formats import notation
from hawksbill.formats.cells import as_numbers, as_text, is_missing
from hawksbill.formats.locate import Position
from hawksbill.release import patterns
from hawksbill.release.names import ALL_WORDS, HARMLESS, PLAIN_WORDS, TOPONYMS, meaning_of
from hawksbill.release.treatments import Content, Decision

_LONGEST_LABEL_WORDS = 12
_PROBE_ROWS = 1000
_MOST_CLEARED = 2000
_FEW_NAMES = 100  # more hold so many ordinary words that only whole names can be looked for


class KnownPlaces:
    """The place names that a table gives in columns which are not published."""

    def __init__(self, values: pl.Series) -> None:
        self._values = values

    @cached_property
    def phrases(self) -> pl.Series:
        names = self._values.str.extract_all(r"[^,;:()/|]+").explode().drop_nulls().unique()
        # A name has a capital, or several words, or is in a script without either.
        named = names.str.contains(r"\p{Lu}\p{L}{3}|\p{L}{3} \p{L}{3}|\p{Lo}{2}")
        phrases = patterns.as_phrase(names.filter(named & ~patterns.is_plain(names))).unique()
        return phrases.filter(~phrases.str.strip_chars().is_in(TOPONYMS))

    @cached_property
    def _words(self) -> list[str]:
        """What is left of short names without their ordinary words: people shorten a name to that."""
        short = self._values.filter(patterns.word_count(self._values) <= 3)
        found = set(" ".join(patterns.as_phrase(short)).split()) if len(short) <= _FEW_NAMES else set()
        return [f" {word} " for word in found.difference(ALL_WORDS, PLAIN_WORDS, TOPONYMS) if len(word) > 4]

    def named_in(self, text: pl.Series, *, in_full: bool = False) -> pl.Series:
        names = pl.concat([self.phrases, pl.Series([] if in_full else self._words, dtype=pl.String)])
        return patterns.as_phrase(text).str.contains_any(pl.lit(names).implode())

    def named_in_taxon(self, text: pl.Series) -> pl.Series:
        """Species share words with places, so it takes more to find a place among them."""
        return (self.named_in(text, in_full=True) & patterns.has_toponym(text)) | patterns.says_where(text)


def truth_of(position: Position | None, rows: pl.DataFrame, lat: Floats, lon: Floats) -> list[Floats]:
    """Each row's true coordinates, in degrees and, where that differs, as the table writes them."""
    as_written = position.readings(rows) if position and not position.in_degrees else ()
    return [lat, lon, *(reading.values for reading in as_written)]


def unsafe_cells(
    column: pl.Series,
    decision: Decision,
    places: KnownPlaces,
    truth: Sequence[Floats],
    *,
    cleared: set[str] | None = None,
) -> Mask:
    """The cells to blank. `truth` is from `truth_of`. `cleared` remembers the column's harmless words."""
    if column.dtype.is_temporal() or column.dtype == pl.Boolean or column.null_count() == len(column):
        return np.zeros(len(column), np.bool_)
    if decision.only:
        return _unlike(as_text(column), decision.only)
    if column.dtype.is_numeric():
        return _restates(as_numbers(column).to_numpy(), truth)
    text = as_text(column)
    # Most columns repeat a few values, which are then checked once each.
    values = text.unique() if text.head(_PROBE_ROWS).n_unique() < 0.9 * _PROBE_ROWS else text
    odd = _odd(values)
    unsafe, projected = np.zeros(len(text), np.bool_), len(truth) > 2
    cleared = set() if cleared is None else cleared
    if not projected and len(odd) <= len(cleared) and cleared.issuperset(odd):
        return unsafe
    worded = odd.filter(odd.cast(pl.Float64, strict=False).is_finite().not_().fill_null(True)).unique()
    if len(worded) and len(bad := worded.filter(_unsafe_text(worded, decision, places))):
        unsafe |= text.is_in(bad.implode()).fill_null(False).to_numpy()
    if projected or as_numbers(odd).count():
        unsafe |= _restates(as_numbers(text).to_numpy(), truth)
    elif not unsafe.any() and len(cleared) + len(odd) <= _MOST_CLEARED:
        cleared.update(odd.to_list())
    return unsafe


def captions(rows: pl.DataFrame, published: Sequence[str], lat: Floats) -> Mask:
    """The rows that look like a section's title, a subtotal or a footnote: no position, and a cell or two."""
    found = np.isnan(lat)
    if found.any():
        filled = sum(~is_missing(as_text(rows[name].filter(found))).to_numpy() for name in published)
        found[found] = filled <= (2 if len(published) > 2 else 1)
    return found


def unsafe_captions(column: pl.Series, decision: Decision, places: KnownPlaces, rows: Mask) -> Mask:
    """A header says nothing of those rows, so their words must be plain, or be on a record too."""
    unsafe = np.zeros(len(column), np.bool_)
    if rows.any() and decision.content != Content.ANYTHING:
        unsafe[rows] = unsafe_cells(
            column.filter(rows), replace(decision, content=Content.FIGURES), places, ()
        )
    return unsafe


def under_unsafe_terms(column: pl.Series, terms: pl.Series) -> Mask:
    """The filled cells of a long table that measure something, such as a depth, that a column would lose."""
    terms = as_text(terms)
    harmless = [term for term in terms.drop_nulls().unique() if meaning_of(term).role in HARMLESS]
    return (column.is_not_null() & ~terms.is_in(harmless).fill_null(False)).to_numpy()


def _unlike(text: pl.Series, pattern: str) -> Mask:
    values = text.drop_nulls().unique()
    others = values.filter(~(values.str.contains(pattern) | is_missing(values)))
    return text.is_in(others.implode()).fill_null(False).to_numpy()


def _odd(text: pl.Series) -> pl.Series:
    """The cells that are not routine. Timestamps differ in their digits alone, so the first speaks for all."""
    alike = len(text) > _PROBE_ROWS and _one_shape(text)
    if alike and text.drop_nulls().head(1).str.contains(patterns.ROUTINE).all():
        return text.clear()
    return text.filter(~text.str.contains(patterns.ROUTINE))


def _one_shape(text: pl.Series) -> bool:
    lengths = text.str.len_bytes().drop_nulls().to_numpy()
    if lengths.min() < lengths.max():
        return False
    shapes = np.frombuffer(text.str.join("").cast(pl.Binary).item(), np.uint8) - np.uint8(ord("0"))
    shapes *= shapes > 9
    return np.array_equal(shapes[lengths[0] :], shapes[: len(shapes) - lengths[0]])


def _unsafe_text(text: pl.Series, decision: Decision, places: KnownPlaces) -> pl.Series:
    unsafe = notation.has_coordinates(text)
    if decision.content == Content.ANYTHING:
        return unsafe
    unsafe |= patterns.has_link(text) | text.str.contains(patterns.RECORD)
    if decision.content == Content.TAXA:
        unsafe |= places.named_in_taxon(text)
    if decision.content in (Content.NOTES, Content.LABELS):
        unsafe |= patterns.has_place_name(text) | patterns.has_geohash(text) | places.named_in(text)
    if decision.content == Content.LABELS:
        unsafe |= patterns.mentions_name(text) | (patterns.word_count(text) > _LONGEST_LABEL_WORDS)
    if decision.content == Content.FIGURES:
        unsafe |= ~(patterns.is_plain(text) | text.str.strip_chars().is_in(list(decision.vetted)))
    return unsafe


def _restates(numbers: Floats, truth: Sequence[Floats]) -> Mask:
    """Where a number is its row's coordinate, more closely than a measurement would be by chance."""
    sizes, same = np.abs(numbers), np.zeros(len(numbers), np.bool_)
    large = np.flatnonzero(sizes > 1e4)
    tolerance = np.where(sizes > 1e4, 1, 1e-4) if len(large) else 1e-4
    long = large[(sizes[large] >= 1e5) & (sizes[large] < 1e10)]
    for axis in truth:
        for scale in (1e4, 1e5, 1e6, 1e7):  # without its decimal point, as in 2316170
            same[long] |= np.abs(sizes[long] - np.abs(axis[long]) * scale) < max(1, scale / 1e6)
        near = np.flatnonzero(np.abs(sizes - np.abs(axis)) < tolerance)
        size, true = sizes[near], np.abs(axis[near])
        close = (np.abs(size - true) < 1e-5) | (size == true.round(4)) | (size > 1e4)
        same[near] |= close & ((size != size.round(2)) | (size > 1e4))
    return same
