"""From a table to what the conclusions need: its points, its individuals and its regions."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Ints
from hawksbill.errors import InputError
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.headers import squashed
from hawksbill.formats.locate import Layout, LocatedTable, find_individual, read_all_points
from hawksbill.formats.locate.layout import named_column
from hawksbill.utility.conclusions import CountRegions, Study
from hawksbill.utility.plane import Cloud
lazy from hawksbill.formats.gis.layers import shapely
lazy from hawksbill.formats.gis.shapes import read_shapes
lazy from hawksbill.formats.gis.systems import converter
lazy from hawksbill.regions.polygons import Polygons


class Records(NamedTuple):
    """The rows with a position, from every table that has any, as `protect` would move them all."""

    name: str
    tables: Sequence[LocatedTable]
    points: Cloud

    @classmethod
    def read(cls, data: Any, layout: Layout, *, blank_bad: bool = False) -> Records:
        tables = read_all_points(data, layout, blank_bad=blank_bad)
        name = "; ".join(each.table.name for each in tables)
        lat, lon = np.hstack([(each.lat, each.lon) for each in tables])
        if not (placed := ~np.isnan(lat)).any():
            raise InputError(f"{name} has no row with a position: too few points for any conclusion.")
        return cls(name, tables, Cloud(lat[placed], lon[placed]))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for each in self.tables for column in each.table.columns))

    def codes(self, name: str) -> Ints:
        """A number from zero for each value in a column, and -1 where it is blank or a table lacks it."""
        name = named_column(name, self.columns, where=self.name)
        parts = (
            as_text(each.frame.get_column(name, default=pl.repeat(None, len(each.lat), eager=True))).filter(
                ~np.isnan(each.lat)
            )
            for each in self.tables
        )
        text = pl.concat(parts).str.strip_chars()
        return (text.set(is_missing(text), None).rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy()


def make_study(records: Records, *, regions: Any, individual: str | None, search_m: float) -> Study:
    truth, columns, where = records.points, records.columns, records.name
    individuals = records.codes(name) if (name := individual or find_individual(columns)) else None
    if not individual and individuals is not None and individuals.max() < 0:
        individuals = None  # exports carry columns that nobody filled
    counter = None
    if isinstance(regions, str) and squashed(regions) in map(squashed, columns):
        counter = _by_nearest_record(truth, records.codes(regions))
    elif isinstance(regions, str | os.PathLike) and not Path(regions).exists():
        raise InputError(f"--regions {str(regions)!r} is neither a column of {where} nor a file.")
    elif regions is not None:
        counter = _by_polygon(regions)
    return Study(truth, individuals, counter, search_m)


def _by_nearest_record(truth: Cloud, codes: Ints) -> CountRegions:
    """A column draws no borders, so a point counts for the region of the nearest true record that has one."""
    named, regions = codes >= 0, int(codes.max()) + 1
    if not regions:
        return lambda _: np.zeros(1)
    known = Cloud(truth.lat[named], truth.lon[named])
    region_at = codes[named][known.distinct[0]]

    def count(cloud: Cloud) -> Floats:
        firsts, index = cloud.distinct
        _, nearest = known.tree.query(cloud.vectors[:, firsts].T)
        return np.bincount(region_at[nearest][index[named]], minlength=regions).astype(np.float64)

    return count


def _by_polygon(regions: Any) -> CountRegions:
    shapes = _areas(regions)
    polygons = Polygons(shapes)

    def count(cloud: Cloud) -> Floats:
        firsts, index = cloud.distinct
        point, region = polygons.hits(cloud.lon[firsts], cloud.lat[firsts])
        return np.bincount(region, np.bincount(index)[point], minlength=len(shapes)).astype(np.float64)

    return count


def _areas(regions: Any) -> Any:
    """The shapes that have an area, in degrees."""
    shapes, crs, _ = read_shapes(regions)
    shapes = shapes[shapely.get_dimensions(shapes) == 2]
    if not len(shapes):
        raise InputError("--regions holds no polygons. Give a file of areas, or the name of a column.")
    if crs:
        shapes = shapely.transform(shapes, converter(crs, "EPSG:4326"), interleaved=False)
    if not (abs(shapely.total_bounds(shapes)) <= [360, 90, 360, 90]).all():
        raise InputError("--regions is not in degrees, and does not name its CRS. Save it with one.")
    return shapes
