"""A table's position: true points out of its rows, and published points back into its columns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.errors import InputError
from hawksbill.formats.cells import as_text
from hawksbill.formats.locate import datums, thousands
from hawksbill.formats.locate.absence import says_missing
from hawksbill.formats.locate.advice import advice_on
from hawksbill.formats.locate.axis import Axis, Reading
from hawksbill.formats.locate.crs import Crs
from hawksbill.formats.locate.names import read_header
from hawksbill.formats.locate.pairs import PairForm
from hawksbill.formats.locate.wkb import WkbForm
from hawksbill.formats.source import Table


class Points(NamedTuple):
    """WGS 84 degrees, with NaN in both where a row has no position."""

    lat: Floats
    lon: Floats
    bad: int = 0
    """How many rows were blanked."""


@dataclass(frozen=True)
class Position:
    table: Table
    lat: Axis
    lon: Axis
    form: PairForm | WkbForm | None = None
    crs: Crs | None = None
    wraps: bool = False
    """Whether longitudes run from 0 to 360."""
    zero_is_blank: bool = False
    """Whether exactly 0, 0 stands for no position."""
    datum: str | None = None
    """The column that names each row's datum."""
    shifted: bool = False
    """Whether that column is known to name others than WGS 84."""
    decimals: bool | None = None
    """Whether the first rows show that projected numbers have decimals. None until their unit is checked."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that get the published point: latitude and longitude, or the one that holds both."""
        return (self.lat.column,) if self.form else (self.lat.column, self.lon.column)

    @property
    def parts(self) -> tuple[str, ...]:
        """Further columns that are read, and must not be published."""
        return self.lat.parts + self.lon.parts + ((self.datum,) if self.datum and self.shifted else ())

    @property
    def sources(self) -> tuple[str, ...]:
        """Every column that `read` uses."""
        return tuple(dict.fromkeys(filter(None, [*self.columns, *self.parts, self.datum])))

    @property
    def projected(self) -> bool:
        return self.crs is not None and self.crs.projected

    @property
    def in_degrees(self) -> bool:
        """Whether the numbers in the table are the points themselves."""
        return not (self.crs or self.wraps or self.shifted)

    def read(self, batch: pl.DataFrame, first_index: int, *, blank_bad: bool = False) -> Points:
        """The batch's points. `first_index` counts the table's rows before it."""
        y, x = self.readings(batch)
        lat, lon = self._to_wgs84(y.values, x.values)
        if self.datum and self.datum in batch:
            lat, lon = datums.to_wgs84(lat, lon, batch[self.datum])
        good = (np.abs(lat) <= 90) & (np.abs(lon) <= 180) & ~(y.no_side | x.no_side)
        if good.all() and y.values.all():
            return Points(lat, lon)
        zero = (y.values == 0) & (x.values == 0) & self.zero_is_blank
        good &= ~zero
        bad = ~good & ~zero & ~(np.isnan(y.values) & np.isnan(x.values))
        if bad.any():
            bad[bad] = ~lacks_position(batch[list(self.columns)].filter(bad)).to_numpy()
        if bad.any() and not blank_bad:
            index = int(bad.argmax())
            column, fault = self._fault(batch.slice(index, 1))
            raise InputError(
                f"{self.table.name}, row {self.table.row_number(first_index + index)}, column {column!r}: "
                f"{fault} To leave such rows without a position, add --blank-bad-rows."
            )
        return Points(np.where(good, lat, np.nan), np.where(good, lon, np.nan), int(bad.sum()))

    def write(self, lat: Floats, lon: Floats) -> list[pl.Series]:
        """New `columns`, made from the published points alone."""
        y, x = self.crs.from_wgs84(lat, lon) if self.crs else (lat, lon)
        # Adding zero turns -0.0 into 0.0.
        north = pl.Series(self.lat.column, y + 0.0, pl.Float64, nan_to_null=True)
        east = pl.Series(self.lon.column, x + 0.0, pl.Float64, nan_to_null=True)
        return [self.form.join(north, east).alias(self.lat.column)] if self.form else [north, east]

    def cells(self, batch: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        if self.form:
            return self.form.split(batch[self.lat.column])
        return self.lat.cells(batch), self.lon.cells(batch)

    def readings(self, batch: pl.DataFrame) -> tuple[Reading, Reading]:
        """The numbers as they stand in the table, unchecked."""
        both = self.cells(batch)
        y, x = (
            axis.read(cells, projected=self.projected, decimal_comma=self.table.decimal_comma)
            for axis, cells in zip((self.lat, self.lon), both, strict=True)
        )
        if self.crs and self.decimals is not None:
            thousands.settle(self.crs, y.values, x.values, both, decimals=self.decimals)
        return y, x

    def _to_wgs84(self, y: Floats, x: Floats) -> tuple[Floats, Floats]:
        if self.wraps:
            x = np.where((x > 180) & (x <= 360), np.round(x - 360, 12), x)
        return self.crs.to_wgs84(y, x) if self.crs else (y, x)

    def _fault(self, row: pl.DataFrame) -> tuple[str, str]:
        """The column at fault in a bad row, and what is wrong with it."""
        y, x = self.readings(row)
        for axis, reading, cell in zip((self.lat, self.lon), (y, x), self.cells(row), strict=True):
            if np.isinf(reading.values[0]):
                unclear = self.projected and thousands.could_be_either(cell)[0]
                return axis.column, thousands.ADVICE if unclear else _unreadable(row[axis.column])
            if np.isnan(reading.values[0]):
                return axis.column, "this coordinate is blank, but the other is not. Fill or clear both."
            if reading.no_side[0]:
                return axis.column, "the hemisphere is unclear. Add its letter, or give --hemisphere."
            if abs(reading.values[0]) > 360 and not self.projected and (said := advice_on(row[axis.column])):
                return axis.column, said
        if self.datum and self.datum in row and None in datums.other_datums(row[self.datum]).values():
            return self.datum, (
                "this datum is not known. Give its code, such as EPSG:4267, "
                "or add --crs EPSG:4326 to read every row as WGS 84."
            )
        lat, lon = self._to_wgs84(x.values, y.values)
        swap = "naming the column lon_lat or lat_lon sets their order" if self.form else "see --lat and --lon"
        hint = f"The axes may be swapped: {swap}." if abs(lat[0]) <= 90 and abs(lon[0]) <= 180 else None
        if self.projected:
            return self.lon.column, f"the point is far outside the area of the CRS. {hint or 'Check --crs.'}"
        if abs(y.values[0]) <= 90 and 180 < x.values[0] <= 360:
            hint = "Correct it or, if longitudes here run from 0 to 360, add _360 to the column's name."
        hint = hint or "Check its decimal mark, or give --crs if it is not in degrees."
        if abs(y.values[0]) > 90:
            return self.lat.column, f"the latitude is out of range (-90 to 90). {hint}"
        return self.lon.column, f"the longitude is out of range (-180 to 180). {hint}"


def lacks_position(coordinates: pl.DataFrame) -> pl.Series:
    """The rows in which each of these columns says that there is none."""
    first = says_missing(coordinates[:, 0])
    return first & says_missing(coordinates[:, -1]) if first.any() else first


def _unreadable(cell: pl.Series) -> str:
    header = read_header(as_text(cell)[0] or "")
    if header and not header.weak and not as_text(cell).str.contains("[0-9]").any():
        return "this looks like the header of another table. Save each table as its own file."
    return advice_on(cell) or "this cannot be read as a coordinate. Correct it."
