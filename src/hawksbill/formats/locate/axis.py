"""Reading one axis of a position, from its cell and any columns of minutes, seconds and letters."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.formats.cells import as_text
from hawksbill.formats.locate.numbers import parse_angles, parse_lengths, parse_usual_angles, tidy

LAT, LON = "NS", "EW"
"""An axis goes by its letters, the positive one first."""

_ONLY_LOOKS_PLAIN = {False: r"^[0-9]+[eE][0-9]", True: r"\.[0-9]{3}$"}  # 8E01 in degrees, 155.000 in metres


class Reading(NamedTuple):
    values: Floats
    """NaN where blank, infinite where unreadable."""

    no_side: Mask
    """Readable but for the hemisphere."""


@dataclass(frozen=True)
class Axis:
    letters: str
    column: str
    minutes: str | None = None
    seconds: str | None = None
    hemisphere: str | None = None

    side: str | None = None
    """The hemisphere of values with neither sign nor letter."""

    signed: bool = False
    """Whether the table puts minus signs on degrees and minutes, so that those with none are positive."""

    has_minutes: bool = False
    """Whether the table gives degrees and minutes, so that 8E01 is not 80."""

    letter_o: str | None = None
    """E if O is Ost, W if it is Oeste."""

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for part in (self.minutes, self.seconds, self.hemisphere) if part)

    def cells(self, batch: pl.DataFrame) -> pl.Series:
        """The column, with its parts joined on as if typed in one cell."""
        if not self.parts:
            return batch[self.column]
        names = {"d": self.column, "m": self.minutes, "s": self.seconds, "h": self.hemisphere}
        parts = pl.DataFrame({key: tidy(as_text(batch[name])) for key, name in names.items() if name})
        d, m, s, h = (pl.col(key) if name else pl.lit(None, pl.String) for key, name in names.items())
        gap = (d.is_null() & m.is_not_null()) | (m.is_null() & s.is_not_null())
        joined = pl.concat_str(d, m, s, h, separator=" ", ignore_nulls=True)
        return parts.select(pl.when(gap).then(pl.lit("gap")).when(d.is_not_null()).then(joined)).to_series()

    def read(self, cells: pl.Series, *, projected: bool = False, decimal_comma: bool = False) -> Reading:
        """Cast the plain numbers, and parse only the rest."""
        if not cells.dtype.is_numeric():
            cells = as_text(cells)
        numbers = cells.cast(pl.Float64, strict=False)
        if numbers.null_count() > cells.null_count() and not projected:
            numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if cells.dtype == pl.String and (decimal_comma if projected else self.has_minutes):
            numbers = numbers.set(cells.str.contains(_ONLY_LOOKS_PLAIN[projected]).fill_null(False), None)
        values = numbers.to_numpy(writable=True)
        no_side = np.zeros(len(values), dtype=bool)
        if not projected and self.side == self.letters[1]:
            values = np.where(as_text(cells).str.starts_with("+").fill_null(False), values, -np.abs(values))
        elif not projected and self.hemisphere and not self.side:
            no_side = values > 0  # the cell for its letter is empty
        if numbers.null_count() == cells.null_count():
            return Reading(values, no_side)
        rest = (numbers.is_null() & cells.is_not_null()).arg_true()
        if not projected:
            usual = parse_usual_angles(cells.gather(rest), self.letters)
            values[rest.to_numpy()], rest = usual.to_numpy(), rest.filter(usual.is_null())
        if len(rest):
            text, rows = tidy(cells.gather(rest)), rest.to_numpy()
            if projected:
                parsed = parse_lengths(text, decimal_comma=decimal_comma)
            else:
                parsed, no_side[rows] = self._degrees(text)
            values[rows] = np.where(text.is_null(), np.nan, parsed.fill_null(np.inf))
        return Reading(values, no_side)

    def _degrees(self, text: pl.Series) -> tuple[pl.Series, Mask]:
        positive, negative = self.letters[0], self.letters[1]
        letter, sign, size = pl.col("letter"), pl.col("sign"), pl.col("size")
        if self.letter_o:
            letter = letter.replace("O", self.letter_o)
        by_sign = sign.replace_strict({"+": positive, "-": negative}, default=None)
        needs_side = (pl.col("has_minutes") & (not self.signed)) | bool(self.hemisphere)
        side = pl.coalesce(letter, by_sign, pl.lit(self.side), pl.when(~needs_side).then(pl.lit(positive)))
        no_side = side.is_null() | ((side == "O") & (self.letters == LON))
        found = (
            parse_angles(text)
            .lazy()
            .select(
                value=pl.when(side != by_sign)
                .then(None)
                .when(side == negative)
                .then(-size)
                .when((side == positive) | no_side)
                .then(size),
                no_side=no_side & size.is_not_null(),
            )
            .collect()
        )
        return found["value"], found["no_side"].to_numpy()
