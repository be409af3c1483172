"""Projected numbers such as `155.000`, whose one mark may start decimals or group thousands."""

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.formats.cells import as_text
from hawksbill.formats.locate.crs import Crs

ADVICE = (
    "its point or comma could mark decimals or thousands. Write it with no thousands mark, or 4 decimals."
)

_EITHER = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"
_DECIMALS = r"\d{4}[.,]\d|[.,](?:\d{1,2}|\d{4,})\D*$"


def shows_decimals(cells: pl.Series) -> bool:
    return as_text(cells).str.contains(_DECIMALS).any()


def could_be_either(cells: pl.Series) -> pl.Series:
    return as_text(cells).str.contains(_EITHER).fill_null(False)


def settle(crs: Crs, y: Floats, x: Floats, cells: tuple[pl.Series, pl.Series], *, decimals: bool) -> None:
    """Of values that were read as decimals, multiply those that are thousands, and make unclear ones infinite.

    The area of the CRS decides, but never against a table that is known to have `decimals`.
    """
    doubts = _doubts(y, cells[0]), _doubts(x, cells[1])
    rows = np.flatnonzero(doubts[0] | doubts[1])
    if not len(rows):
        return
    small = y[rows], x[rows]
    large = [np.where(d[rows], np.rint(v * 1000), v) for v, d in zip(small, doubts, strict=True)]
    small_fits, large_fits = crs.covers(*small), crs.covers(*large)
    grouped = large_fits & ~small_fits
    unclear = grouped if decimals else small_fits == large_fits
    for values, doubt, multiplied in zip((y, x), doubts, large, strict=True):
        values[rows[grouped]] = multiplied[grouped]
        values[rows[unclear & doubt[rows]]] = np.inf


def _doubts(values: Floats, cells: pl.Series) -> Mask:
    doubts = (np.abs(values) < 1000) & (not cells.dtype.is_numeric())
    if doubts.any():
        doubts[doubts] = could_be_either(cells.filter(doubts)).to_numpy()
    return doubts
