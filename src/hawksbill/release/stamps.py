"""What every published row says about itself: its uncertainty, and Darwin Core's two notes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.formats.cells import as_numbers, as_text, is_missing
from hawksbill.formats.headers import squashed
from hawksbill.formats.terms import UNCERTAINTY as UNCERTAINTY
from hawksbill.release.names import Role, meaning_of
from hawksbill.release.pipeline import Batch
from hawksbill.release.settings import Publish, Setting, could_be_published

GENERALIZATIONS = "dataGeneralizations"
WITHHELD = "informationWithheld"
FOOTPRINT = "footprintWKT"
_FARTHEST_M = 20_037_509


def spelling(term: str, columns: Sequence[str]) -> str:
    """The table's own column for a Darwin Core term, or else the term."""
    return next((column for column in columns if squashed(column).removeprefix("dwc") == term.lower()), term)


def uncertainty_columns(columns: Sequence[str]) -> list[str]:
    return [column for column in columns if meaning_of(column).role == Role.UNCERTAINTY]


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
        self._marked = {each: False for each in settings if columns and not isinstance(each, Publish)}

    def add(self, batch: Batch) -> None:
        if self._marked:
            own_m = own_uncertainty_m(batch.rows, self._columns)
        for setting in list(self._marked):
            claims = (own_m >= setting.uncertainty_m) & ~np.isnan(batch.lat)
            if not could_be_published(setting, batch.lat[claims], batch.lon[claims]).all():
                del self._marked[setting]
            elif claims.any():
                self._marked[setting] = True

    def found(self, setting: Setting) -> bool:
        return not isinstance(setting, Publish) and self._marked.get(setting, False)
