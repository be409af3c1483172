"""What every published row says about itself: its uncertainty, and Darwin Core's two notes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.formats.cells import as_numbers, as_text, is_missing
from hawksbill.formats.headers import squashed
from hawksbill.release.names import Role, meaning_of

UNCERTAINTY = "coordinateUncertaintyInMeters"
GENERALIZATIONS = "dataGeneralizations"
WITHHELD = "informationWithheld"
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


def appended(existing: pl.Series, note: str, *, unless: Mask) -> pl.Series:
    """The note after whatever each cell says, unless it says so already."""
    text = as_text(existing)
    said = text.str.contains(note, literal=True) | pl.Series(unless)
    noted = pl.when(is_missing(text)).then(pl.lit(note)).when(said).then(text).otherwise(text + " | " + note)
    return pl.select(noted).to_series().alias(existing.name)
