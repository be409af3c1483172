"""Coarser times and uncertainties, for rows that exact ones would tie to their neighbours."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.formats import notation
from hawksbill.formats.cells import as_text
from hawksbill.formats.headers import words
from hawksbill.formats.locate import TimeColumns, find_time
from hawksbill.release.pipeline import blanked

type Blur = Callable[[pl.Series, Mask], pl.Series]

type Unit = Literal["day", "month"]

_MONTH = {"year", "yr", "month", "season", "ano", "mes", "jaar", "maand", "jahr", "monat", "annee", "mois"}
_COARSE = {"month": _MONTH, "day": _MONTH | {"day", "doy", "julian", "of", "dia", "dag", "tag", "jour"}}
_AS_WRITTEN = {
    "month": r"^\s*([0-9]{4}(?:-(?:0[1-9]|1[0-2]))?)(?:$|[-/])",
    "day": r"^\s*([0-9]{4}(?:[-/][0-9]{1,2}){0,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4})(?:$|[ T])",
}


def time_blurs(samples: Mapping[str, pl.Series], unit: Unit | None) -> dict[str, Blur]:
    """How the time columns that have anything finer than the unit lose it. With no unit, they lose all."""
    blurs = {name: _time_blur(name, sample, unit) if unit else blanked for name, sample in samples.items()}
    return {name: blur for name, blur in blurs.items() if blur}


def _time_blur(name: str, sample: pl.Series, unit: Unit) -> Blur | None:
    own = set(words(name)) - {"encounter", "date"}
    if own and own <= _COARSE[unit] and not sample.str.contains(r"[-/:.]|[0-9]{5}|[0-9] ").any():
        return None
    if not sample.str.contains(r"[0-9]{5}|[0-9][-/. ]\w+[-/., ]+[0-9]|^[0-9]{4}-").any():
        return blanked  # a day, or a time of day
    if "date" not in words(name) and sample.str.contains(r"^[0-9]{1,6}(?:[.,][0-9]+)?$").all():
        return blanked  # read as a spreadsheet's day, 41900 would become a date that still spells 04:19:00
    return partial(_cut, find_time([name], sample.to_frame(name), name=name), unit)


def _cut(time: TimeColumns | None, unit: Unit, column: pl.Series, rows: Mask) -> pl.Series:
    text = as_text(column)
    cut = text.str.extract(_AS_WRITTEN[unit])  # in UTC, the day and the month can differ
    if time and cut.null_count() > text.null_count():
        form = "%Y" if time.day_month_ambiguous else {"month": "%Y-%m", "day": "%Y-%m-%d"}[unit]
        cut = cut.fill_null(time.read(column.to_frame()).dt.strftime(form))
    return cut.zip_with(pl.Series(rows), text).alias(column.name)


def without_times(column: pl.Series, rows: Mask) -> pl.Series:
    """For a long table's values, among which some can be times."""
    timed = as_text(column).str.contains(f"{notation.DATE}|{notation.CLOCK}")
    return blanked(column, rows & timed.fill_null(False).to_numpy())


def coarse_uncertainty(metres: Floats, rows: Mask) -> Floats:
    """Up to a power of ten on those rows: an odd value such as 137 m marks one visit."""
    rows = rows & (metres > 0)
    metres = metres.copy()
    metres[rows] = 10 ** np.ceil(np.log10(metres[rows]))
    return metres
