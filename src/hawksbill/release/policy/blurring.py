"""Untying protected rows from less protected ones, which were often recorded minutes away."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.formats.cells import as_text
from hawksbill.formats.headers import words
from hawksbill.formats.locate import TimeColumns, find_time
from hawksbill.release.pipeline import blanked

Blur = Callable[[pl.Series, Mask], pl.Series]

_COARSE = {"year", "yr", "month", "season", "ano", "mes", "jaar", "maand", "jahr", "monat", "annee", "mois"}
_ISO_MONTH = r"^\s*([0-9]{4}(?:-(?:0[1-9]|1[0-2]))?)(?:$|[-/])"


def time_blur(name: str, sample: pl.Series) -> Blur | None:
    """How a time column loses all that is finer than the month, or None if it has nothing finer."""
    unit = set(words(name)) - {"encounter", "date"}
    if unit and unit <= _COARSE and not sample.str.contains(r"[-/:.]|[0-9]{5}|[0-9] ").any():
        return None
    if not sample.str.contains(r"[0-9]{5}|[0-9][-/. ]\w+[-/., ]+[0-9]|^[0-9]{4}-").any():
        return blanked  # a day, or a time of day
    return partial(_to_month, find_time([name], sample.to_frame(name), name=name))


def _to_month(time: TimeColumns | None, column: pl.Series, rows: Mask) -> pl.Series:
    text = as_text(column)
    month = text.str.extract(_ISO_MONTH)  # as it was written: in UTC, the month can differ
    if time and month.null_count() > text.null_count():
        form = "%Y" if time.day_month_ambiguous else "%Y-%m"
        month = month.fill_null(time.read(column.to_frame()).dt.strftime(form))
    return month.zip_with(pl.Series(rows), text).alias(column.name)


def coarse_uncertainty(metres: Floats, rows: Mask) -> Floats:
    """Up to a power of ten on those rows: an odd value such as 137 m marks one visit."""
    rows = rows & (metres > 0)
    metres = metres.copy()
    metres[rows] = 10 ** np.ceil(np.log10(metres[rows]))
    return metres
