"""From the options --within, --width, --shore, --prior and --move to a confined mechanism."""

import filecmp
import os
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
lazy import pyproj
lazy import shapely

from hawksbill.core import units
from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.errors import InputError, require
from hawksbill.formats import gis
from hawksbill.formats.cells import as_numbers
from hawksbill.formats.discretion import without_values
from hawksbill.formats.headers import squashed
from hawksbill.formats.locate.loading import read_points
from hawksbill.formats.opening import input_paths
from hawksbill.regions import Move
lazy from hawksbill.formats.gis.shapes import read_shapes
lazy from hawksbill.formats.gis.systems import converter
lazy from hawksbill.regions import coast
lazy from hawksbill.regions.area import Area
lazy from hawksbill.regions.building import region_of
lazy from hawksbill.regions.confined import Confined, Remapped
lazy from hawksbill.regions.optimal import Optimal
lazy from hawksbill.regions.sites import Sites

type _Confined = Confined  # named in a dataclass itself, it would be imported at once

NAMED = ("land", "sea", "coast")
COAST_WIDTH_M = 500.0
MAX_GROWTH_M = 100_000.0


@dataclass(frozen=True)
class Within:
    within: Any
    width: str | None = None
    shore: str | None = None
    prior: Any = None
    move: Move = "best"
    _made: dict[tuple[Guarantee, str], _Confined] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.within is None:
            raise InputError("--width, --shore, --prior and --move need --within.")
        if self.move not in ("best", "nearest", "optimal"):
            raise InputError("--move must be best, nearest or optimal.")
        if self.move == "nearest" and self.prior is not None:
            raise InputError("--move nearest uses no --prior. Leave one of them out.")

    def __getstate__(self) -> dict[str, Any]:
        """Another process is given each solved matrix, and opens any other region for itself."""
        return vars(self) | {"_made": self._made if self.move == "optimal" else {}}

    def confine(self, guarantee: Guarantee, key: Key) -> Confined:
        """Made once, for all the parts and passes of a run."""
        if (made := (guarantee, key.fingerprint)) not in self._made:
            self._made[made] = self._make(guarantee, key)
        return self._made[made]

    def _make(self, guarantee: Guarantee, key: Key) -> Confined:
        region = open_region(self.within, width=self.width, shore=self.shore)
        prior = None if self.prior is None else _open_prior(self.prior, self.width)
        if self.move != "optimal":
            return Remapped(guarantee, key, region, prior=prior, move=self.move)
        if not isinstance(region, Sites):
            raise InputError("--move optimal needs --within to be a list of points, without --width.")
        return Optimal(guarantee, key, region, prior=prior)


def check_public(given: Any, data: Any, what: str) -> None:
    """Refuse a region or a prior that is the data itself, or a copy of one of its files."""
    ours, theirs = (filter(Path.is_file, input_paths(each)) for each in (data, given))
    if given is data or any(filecmp.cmp(*pair, shallow=False) for pair in product(ours, theirs)):
        raise InputError(f"{what} is your data, and would give the true points away. Name a public one.")


@without_values
def open_region(within: Any, *, width: str | None = None, shore: str | None = None) -> Area | Sites:
    """From "land", "sea", "coast", a map file, a table of points, a GeoDataFrame or a Shapely geometry."""
    require("shapely", extra="coast" if isinstance(within, str) and within in NAMED else "gis")
    half_m, shore_m = _length_m(width, "--width") / 2, _length_m(shore, "--shore")
    if not (isinstance(within, str) and (kind := within.strip().lower()) in NAMED):
        return region_of(_read(within, "--within")[0], half_width_m=half_m, shore_m=shore_m)
    if kind != "coast" and half_m:
        raise InputError(f"--width is for lines and the coast. To widen the {kind}, give --shore.")
    grow_m = shore_m + half_m
    if kind == "coast" and not grow_m:
        grow_m = COAST_WIDTH_M / 2
    pieces = coast.pieces(kind)
    name = f"the {kind}" + (f" and {units.spoken(grow_m)} around it" if grow_m else "")
    area = Area(pieces.grown(grow_m) if grow_m else pieces, f"{name} ({coast.CREDIT})")
    area.options = {"within": kind} | ({"shore": f"{grow_m!r}m"} if grow_m else {})
    return area


@without_values
def _open_prior(prior: Any, width: str | None) -> Area | Sites:
    shapes, columns = _read(prior, "--prior")
    if (dimensions := shapely.get_dimensions(shapes)).any():
        half_m = _length_m(width, "--width") / 2 if (dimensions < 2).any() else 0
        return region_of(shapes, half_width_m=half_m, shore_m=0)
    xy, row = shapely.get_coordinates(shapes, return_index=True)
    return Sites(xy[:, 1], xy[:, 0], _weights(columns, len(shapes))[row])


def _weights(columns: pl.DataFrame, rows: int) -> Floats:
    name = next((name for name in columns.columns if squashed(name) == "weight"), None)
    weight: Floats = np.ones(rows) if name is None else as_numbers(columns[name]).to_numpy()
    if not (np.isfinite(weight).all() and (weight >= 0).all() and weight.any()):
        raise InputError(f"--prior, column {name!r}: weights must be numbers from 0 up, and not all 0.")
    return weight


def _length_m(text: str | None, option: str) -> float:
    metres = 0.0 if text is None else units.metres(text, option)
    if metres > MAX_GROWTH_M:
        raise InputError(f"{option} must be at most {units.spoken(MAX_GROWTH_M)}.")
    return metres


def _read(data: Any, option: str) -> tuple[Any, pl.DataFrame]:
    """At least one shape, in WGS 84, and a row for each."""
    is_path = isinstance(data, str | os.PathLike)
    name = f"{option} {Path(data).name}" if is_path else option
    if is_path and not Path(data).exists():
        raise InputError(f"{name} does not exist. Name a file on this computer, or land, sea or coast.")
    if _is_map(data):
        shapes, crs, columns = read_shapes(data)
        if crs is None and not isinstance(data, shapely.Geometry):
            raise InputError(f"{name} has no CRS. Save it with one; a shapefile needs its .prj file.")
        shapes = _in_degrees(shapes, crs or "EPSG:4326", name)
    else:
        table = read_points(data)
        known = ~np.isnan(table.lat)
        shapes, columns = shapely.points(table.lon[known], table.lat[known]), table.frame.filter(known)
    if not len(shapes):
        raise InputError(f"{name} is empty. Check that its shapes were exported.")
    return shapes, columns


def _is_map(data: Any) -> bool:
    if not isinstance(data, str | os.PathLike):
        return hasattr(data, "geom_type") or not hasattr(data, "columns")
    suffix = Path(data).suffix.lower()
    if suffix == ".parquet":
        try:
            return "geo" in pl.read_parquet_metadata(Path(data))
        except OSError, pl.exceptions.PolarsError:
            return False  # the table reader says what is wrong
    return suffix in (*gis.SUFFIXES, ".zip")


def _in_degrees(shapes: Any, crs: str, name: str) -> Any:
    system = pyproj.CRS(crs)
    if system.is_projected and np.isfinite(length := shapely.length(shapes).sum()):
        # An edge that is straight on the map is curved in degrees.
        step = max(250 / system.axis_info[0].unit_conversion_factor, length / 2e6)
        shapes = shapely.segmentize(shapes, step)
    if crs != "EPSG:4326":
        shapes = shapely.transform(shapes, converter(crs, "EPSG:4326"), interleaved=False)
    if not (np.abs(shapely.get_coordinates(shapes)) <= (360, 90)).all():
        raise InputError(
            f"{name} has points that are not on the Earth. Check its CRS and the order of its axes."
        )
    return shapes
