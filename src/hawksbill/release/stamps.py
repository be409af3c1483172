"""What every published row says about itself: its uncertainty, and Darwin Core's two notes."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.formats.cells import as_numbers, as_text, is_missing
from hawksbill.formats.headers import squashed
from hawksbill.formats.terms import UNCERTAINTY as UNCERTAINTY
from hawksbill.release.names import Role, meaning_of
from hawksbill.release.pipeline import Batch
from hawksbill.release.settings import Publish, Setting, could_be_published
lazy from hawksbill.regions.confined import Confined

GENERALIZATIONS = "dataGeneralizations"
WITHHELD = "informationWithheld"
FOOTPRINT = "footprintWKT"
RANDOMISED = "randomised by Hawksbill"
"""In a row's note, by which a release is known again."""
_FARTHEST_M = 20_037_509
_OBSCURED_M = (22_000, 32_000)  # the diagonal of iNaturalist's 0.2° cell, from a pole to the equator

type Regions = Mapping[Setting, Confined]
"""Under --within, the mechanism of each setting."""


def spelling(term: str, columns: Sequence[str]) -> str:
    """The table's own column for a Darwin Core term, or else the term."""
    return next((column for column in columns if squashed(column).removeprefix("dwc") == term.lower()), term)


def uncertainty_columns(columns: Sequence[str], *, of: Sequence[str] = ()) -> list[str]:
    """iNaturalist's public accuracy is not that `of` its private coordinates."""
    private = any(squashed(column).startswith("private") for column in of)
    found = [column for column in columns if meaning_of(column).role == Role.UNCERTAINTY]
    return [column for column in found if not (private and squashed(column).startswith("public"))]


def is_darwin_core(columns: Sequence[str]) -> bool:
    terms = ("decimalLatitude", GENERALIZATIONS, WITHHELD)
    return any(spelling(term, columns) in columns for term in terms)


def own_uncertainty_m(rows: pl.DataFrame, columns: Sequence[str]) -> Floats:
    """Each row's stated uncertainty in whole metres, or 0."""
    metres = np.zeros(len(rows))
    for column in rows.select(columns):
        numbers = as_numbers(column)
        if numbers.null_count() > column.null_count():  # typed with a unit or a sign, as in "<5 km"
            text = as_text(column)
            unit = text.str.contains("(?i)km|kilom").cast(pl.Float64) * 999 + 1
            numbers = numbers.fill_null(as_numbers(text.str.extract(r"([0-9]+(?:[.,][0-9]+)?)")) * unit)
        metres = np.fmax(metres, numbers.to_numpy())
    return np.ceil(metres.clip(max=_FARTHEST_M), out=metres)


def without_latitude(own_m: Floats, *, unless: Mask) -> Floats:
    """Up to a kilometre where it could be an obscured record's: to the metre, that tells the latitude."""
    rows = np.flatnonzero((own_m > _OBSCURED_M[0]) & (own_m < _OBSCURED_M[1]) & ~unless)
    own_m[rows] = np.ceil(own_m[rows] / 1000) * 1000
    return own_m


def appended(existing: pl.Series | None, notes: pl.Series, *, unless: Mask) -> pl.Series:
    """Each note after whatever its cell says, unless it says so already."""
    if existing is None or existing.null_count() == len(existing):
        return notes
    text = as_text(existing)
    said = text.str.contains(pl.lit(notes), literal=True).fill_null(True) | pl.Series(unless)
    return notes.zip_with(is_missing(text), text.zip_with(said, text + " | " + notes))


class Marks:
    """Recognises a release that is fed back in, perhaps with new rows added.

    Every row that claims a setting's uncertainty must lie on a point that the setting can give, which
    true points do about one time in a thousand, and round numbers never.
    """

    def __init__(self, settings: Sequence[Setting], columns: Sequence[str]) -> None:
        self._columns = columns
        self._marked = {each: False for each in settings if not isinstance(each, Publish)}

    def add(self, batch: Batch, regions: Regions) -> None:
        if not (self._marked and self._columns):
            return
        own_m = own_uncertainty_m(batch.rows, self._columns)
        for setting in list(self._marked):
            confined = regions.get(setting)
            claims = (own_m >= (confined or setting).uncertainty_m) & ~np.isnan(batch.lat)
            if not claims.any():
                continue
            lat, lon = batch.lat[claims], batch.lon[claims]
            given = confined.could_give(lat, lon) if confined else could_be_published(setting, lat, lon)
            if confined and confined.has_sites:  # true points are at the sites too
                given &= ((own_m == confined.uncertainty_m) | _has_note(batch.rows))[claims]
            if given.all():
                self._marked[setting] = True
            else:
                del self._marked[setting]

    def merge(self, other: Marks) -> None:
        """Among thousands of parts, one would pass by chance, so they are judged together."""
        self._marked = {
            each: seen or other._marked[each] for each, seen in self._marked.items() if each in other._marked
        }

    def found(self, setting: Setting) -> bool:
        return not isinstance(setting, Publish) and self._marked.get(setting, False)


def _has_note(rows: pl.DataFrame) -> Mask:
    if (column := spelling(GENERALIZATIONS, rows.columns)) not in rows.columns:
        return np.zeros(len(rows), np.bool_)
    return as_text(rows[column]).str.contains(RANDOMISED).fill_null(False).to_numpy()
