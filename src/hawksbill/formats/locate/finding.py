"""Choosing a table's position among the candidates, by their headers and their cells."""

import re
from dataclasses import dataclass, replace
from itertools import chain, groupby

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.errors import AmbiguousPosition, InputError, PositionNotFound
from hawksbill.formats.cells import as_text
from hawksbill.formats.headers import squashed, words
from hawksbill.formats.locate.absence import zero_is_no_fix
from hawksbill.formats.locate.advice import advice_on
from hawksbill.formats.locate.axis import LAT, LON, Axis
from hawksbill.formats.locate.crs import Crs, open_crs
from hawksbill.formats.locate.datums import datum_column, other_datums
from hawksbill.formats.locate.layout import Layout, named_column
from hawksbill.formats.locate.names import (
    Candidate,
    Rank,
    axis_columns,
    candidates,
    lon_comes_first,
    may_be_width,
)
from hawksbill.formats.locate.numbers import parse_lengths, tidy
from hawksbill.formats.locate.pairs import PairForm, declared_srid, is_wkt, pair_form
from hawksbill.formats.locate.parts import with_parts
from hawksbill.formats.locate.position import Position, lacks_position
from hawksbill.formats.locate.sides import with_sides
from hawksbill.formats.locate.thousands import shows_decimals
from hawksbill.formats.locate.vocabulary import VOCABULARY
from hawksbill.formats.locate.wkb import wkb_form
from hawksbill.formats.notation import has_point
from hawksbill.formats.source import Table

_SAMPLE_ROWS = 1000
_FEWEST_PAST_180 = 3
_OTHER_UNITS = re.compile(
    r"(?i)(?<![a-z])(?:rad|radians?|semicircles|d+\.m+s*)(?![a-z])|(?:tude|lat)_?e[67]$"
)


@dataclass(frozen=True)
class _Trial:
    """A candidate, tried on rows in which it is filled."""

    candidate: Candidate
    position: Position
    rows: pl.DataFrame
    sizes: Floats
    """The unsigned (y, x) of each readable row."""

    @property
    def readable(self) -> bool:
        return len(self.sizes) * 2 > len(self.rows)

    @property
    def beyond_degrees(self) -> bool:
        largest = self.sizes.max(axis=1)
        return self.readable and bool(2 * (largest > 360).sum() > (largest > 0).sum())


def find_position(table: Table, sample: pl.DataFrame, layout: Layout) -> Position:
    """The table's coordinates. `sample` is some of its rows, with every column."""
    declared = table.declared_position
    named = declared
    if layout.lat is not None and layout.lon is not None:
        lat, lon = (
            named_column(name, table.columns, where=table.name, absent=PositionNotFound)
            for name in (layout.lat, layout.lon)
        )
        named = (lat, lon)
    own_crs = table.declared_crs if declared in (None, named) else None
    if table.lacks_crs and not layout.crs:
        raise InputError(f"{table.name} does not state its CRS. Name it with --crs, such as --crs EPSG:4326.")
    crs = open_crs(layout.crs or own_crs)
    if layout.crs and named == declared:
        table.adopt_crs(crs.wkt if crs else "EPSG:4326")
    if named:
        trial = _try(Candidate(*named, Rank.PRIMARY, sure=True), table, sample, layout, crs)
    else:
        trial = _choose(table, sample, layout, crs)
    _check_units(trial, trust_crs=bool(own_crs and not layout.crs))
    _check_hemisphere(trial)
    _check_zones(trial)
    position = replace(trial.position, wraps=_runs_to_360(trial), zero_is_blank=_zero_is_blank(trial))
    if position.projected:
        return replace(position, decimals=any(map(shows_decimals, position.cells(trial.rows))))
    if not (position.crs or layout.crs or own_crs) and (datum := datum_column(sample, position.lat.column)):
        return replace(position, datum=datum, shifted=bool(other_datums(sample[datum])))
    return position


def _zero_is_blank(trial: _Trial) -> bool:
    """Judged by the first points that are not 0, 0. Survey apps give a child table nothing but those."""
    position, table = trial.position, trial.position.table
    if not len(trial.sizes):
        return False
    later = (_sizes(position, batch) for batch in table.batches(position.sources))
    for sizes in chain([trial.sizes], later):
        if len(others := sizes[sizes.any(axis=1) & np.isfinite(sizes).all(axis=1)]):
            return zero_is_no_fix(others[:_SAMPLE_ROWS], projected=position.projected)
    if table.joins:
        raise PositionNotFound(f"{table.name}: every position is 0, 0.")
    return False


def _sizes(position: Position, rows: pl.DataFrame) -> Floats:
    return np.abs([reading.values for reading in position.readings(rows)]).T


def _runs_to_360(trial: _Trial) -> bool:
    """Whether the header says so, or so many longitudes are past 180 that they cannot be slips."""
    if trial.position.projected:
        return False
    if "360" in trial.position.lon.column:
        return True
    lat, lon = (reading.values for reading in trial.position.readings(trial.rows))
    past = lon[(lon > 180) & (lon <= 360) & (np.abs(lat) <= 90)]
    crosses = (past < 185).any() and ((lon > 175) & (lon <= 180)).any()
    many = len(set(past)) >= _FEWEST_PAST_180 and (crosses or 2 * len(past) > len(lon))
    return bool(many and trial.candidate.rank != Rank.WEAK and not (lon < 0).any())


def _choose(table: Table, sample: pl.DataFrame, layout: Layout, crs: Crs | None) -> _Trial:
    projected = crs is not None and crs.projected
    other_units: list[_Trial] = []
    empty: list[_Trial] = []
    parts: set[str] = set()
    for _, tier in groupby(candidates(table.columns), key=lambda candidate: candidate.rank):
        trials = [_try(candidate, table, sample, layout, crs) for candidate in tier]
        parts.update(part for trial in trials for part in trial.position.parts)
        trials = [trial for trial in trials if parts.isdisjoint(trial.position.columns)]
        empty += [trial for trial in trials if trial.rows.is_empty() and trial.candidate.sure]
        readable = [trial for trial in trials if trial.readable and _is_plausible(trial)]
        fitting = [t for t in readable if t.beyond_degrees == t.position.projected]
        other_units += [t for t in readable if t.beyond_degrees != t.position.projected]
        garbled = [t for t in trials if t.candidate.sure and len(t.rows) and not t.readable]
        if not projected:
            fitting = [trial for trial in fitting if not _is_local_grid(trial, other_units)]
        if fitting or (garbled and not projected):
            return _only(fitting or garbled)
        empty += garbled
    if other_units or empty:
        return (other_units or empty)[0]
    shapes = [Candidate(c.name, c.name, Rank.ONE_CELL) for c in sample.head(_SAMPLE_ROWS) if _holds_points(c)]
    if shapes:
        return _only([_try(candidate, table, sample, layout, crs) for candidate in shapes])
    raise PositionNotFound(f"{table.name}: found no coordinates. {_why_none(sample)}")


def _holds_points(cells: pl.Series) -> bool:
    """WKT and WKB say what they are, under any header."""
    return cells.dtype in (pl.String, pl.Binary) and bool(wkb_form(cells) or is_wkt(cells))


def _why_none(sample: pl.DataFrame) -> str:
    lines = [sample.columns[0], *as_text(sample[:20, 0]).drop_nulls()] if sample.width == 1 else []
    if any(len(axis_columns(line.split())) > 1 for line in lines):
        return "Its columns seem to be separated by spaces. Save it with commas or tabs between them."
    if lines and len(axis_columns(re.split("[,;]", lines[0]))) > 1:
        return "Each row is one cell, in quotes. Split it with a spreadsheet's Text to Columns, and save it again."
    options = "--lat and --lon (the same column twice, if it holds both)."
    for column in sample:
        if said := advice_on(column):
            return f"In column {column.name!r}, {said} If they are elsewhere, name them with {options}"
    return f"Name their columns with {options}"


def _try(candidate: Candidate, table: Table, sample: pl.DataFrame, layout: Layout, crs: Crs | None) -> _Trial:
    lat, lon = candidate.lat, candidate.lon
    rows = _filled_rows(table, sample, [lat, lon])
    if lat == lon:
        wkb = wkb_form(rows[lat])
        if not layout.crs and (srid := wkb.srid if wkb else declared_srid(rows[lat])):
            crs = open_crs(f"EPSG:{srid}")
        stated, usual = lon_comes_first(lat), bool(crs and crs.projected) or _is_geometry(rows[lat])
        form = wkb or pair_form(rows[lat], lon_first=usual if stated is None else stated)
        position = Position(table, Axis(LAT, lat), Axis(LON, lon), form, crs)
    elif crs and crs.projected:
        position = Position(table, Axis(LAT, lat), Axis(LON, lon), None, crs)
    else:
        position = Position(table, *with_parts(lat, lon, rows), None, crs)
    position = with_sides(position, rows, layout)
    sizes = _sizes(position, rows)
    if not position.projected and not np.isfinite(sizes).all():  # grouped digits or a unit suggest a grid
        cells = (tidy(as_text(cells)) for cells in position.cells(rows))
        lengths = np.abs([parse_lengths(c, decimal_comma=table.decimal_comma).to_numpy() for c in cells]).T
        sizes = np.where(np.isinf(sizes) & (lengths > 360), lengths, sizes)
    rows = rows.filter(~np.isnan(sizes).all(axis=1))  # such as POINT EMPTY
    return _Trial(candidate, position, rows, sizes[np.isfinite(sizes).all(axis=1)])


def _is_geometry(cells: pl.Series) -> bool:
    """R's sf writes a point as `c(x, y)`, and flattened GeoJSON as `[x, y]`."""
    opening = r"^\s*c\(" if {"geometry", "geom"}.isdisjoint(words(cells.name)) else r"^\s*(c\(|\[)"
    return 2 * as_text(cells).str.contains(opening).sum() > len(cells)


def _filled_rows(table: Table, sample: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    """Rows with something in these columns: from the sample, or else from further down."""
    distinct = list(dict.fromkeys(columns))

    def filled(batch: pl.DataFrame) -> pl.Series:
        return ~lacks_position(batch[distinct])

    rows = sample.head(_SAMPLE_ROWS)
    rows = rows.filter(filled(rows))
    if rows.is_empty() and any(filled(batch).any() for batch in table.batches(distinct)):
        rows = next(found for batch in table.batches() if len(found := batch.filter(filled(batch))))
    return rows.head(_SAMPLE_ROWS)


def _is_plausible(trial: _Trial) -> bool:
    """Two whole numbers in a cell called `location` are a shelf or a plot, or one decimal-comma number."""
    position = trial.position
    if may_be_width(position.lat.column):  # and length, as of an egg
        return any(map(has_point, as_text(position.cells(trial.rows)[0]).drop_nulls()))
    if (
        not isinstance(position.form, PairForm)
        or position.form.opening
        or lon_comes_first(position.lat.column) is not None
    ):
        return True
    return trial.beyond_degrees or bool((trial.sizes % 1 != 0).any(axis=0).all())


def _is_local_grid(trial: _Trial, projected: list[_Trial]) -> bool:
    """Whether a small X and Y, read as degrees, span far more ground than the table's projected pair."""
    if trial.candidate.rank != Rank.WEAK or trial.position.projected:
        return False
    span_m = np.ptp(trial.sizes, axis=0).max() * 111_000
    return any(span_m > 100 * (np.ptp(other.sizes, axis=0).max() + 100) for other in projected)


def _only(trials: list[_Trial]) -> _Trial:
    """The one position that these are, in its plainest notation."""
    best = min(trials, key=lambda trial: (-len(trial.sizes), _typed_marks(trial)))
    if all(trial is best or _is_copy(trial, best) for trial in trials):
        return best
    pairs = tuple((trial.candidate.lat, trial.candidate.lon) for trial in trials)
    options = "".join(f'\n  --lat "{lat}" --lon "{lon}"' for lat, lon in pairs)
    raise AmbiguousPosition(
        f"{best.position.table.name}: several columns could be the coordinates. Choose one of:{options}",
        pairs,
    )


def _typed_marks(trial: _Trial) -> int:
    return int(as_text(trial.position.cells(trial.rows)[0]).str.contains(r"[^-0-9.,]").sum())


def _is_copy(trial: _Trial, best: _Trial) -> bool:
    if trial.candidate.subject != best.candidate.subject:
        return False
    a, b = (_sizes(each.position, trial.rows) for each in (trial, best))
    both = np.isfinite(a) & np.isfinite(b)
    return bool(both.any() and np.median(np.abs(a[both] - b[both])) < 0.001)


def _where(position: Position) -> str:
    return f"{position.table.name}: the values in {' and '.join(map(repr, position.columns))}"


def _check_units(trial: _Trial, *, trust_crs: bool) -> None:
    position = trial.position
    if len(trial.sizes) and _OTHER_UNITS.search(position.lat.column) and not _typed_marks(trial):
        raise InputError(
            f"{_where(position)} are not decimal degrees, going by their headers. Convert them, or correct the headers."
        )
    if trial.beyond_degrees and not position.projected:
        if said := advice_on(trial.rows[position.lat.column]):
            raise InputError(f"{_where(position)} are not degrees: {said}")
        if zones := _zone_columns(trial):
            raise InputError(
                f"{_where(position)} are too large for degrees. If column {zones[0]!r} gives their UTM zone on "
                'WGS 84, add --crs "UTM <number><N or S>", with N or S for the hemisphere and not the band. '
                "For any other system, give --crs its EPSG code."
            )
        raise InputError(
            f"{_where(position)} are too large for degrees. If they are projected, name the system with "
            "--crs, such as --crs EPSG:32612 for UTM zone 12N. If not, check their decimal marks."
        )
    if position.projected and trial.readable and trial.sizes.max() <= 180 and not trust_crs:
        raise InputError(f"{_where(position)} look like degrees, but the CRS is projected. Leave out --crs.")


def _check_hemisphere(trial: _Trial) -> None:
    readings = trial.position.readings(trial.rows)
    if any(reading.no_side.sum() * 2 > len(trial.rows) for reading in readings):
        raise InputError(
            f"{_where(trial.position)} do not say clearly which hemisphere they are in. "
            "Give it with --hemisphere, such as --hemisphere NW for north and west."
        )


def _check_zones(trial: _Trial) -> None:
    """One CRS cannot read rows of several UTM zones."""
    crs = trial.position.crs
    if crs is None or crs.utm_zone is None:
        return
    for column in _zone_columns(trial):
        cells = as_text(trial.rows[column]).str.extract(r"^\s*([0-9]{1,2}) ?[A-Za-z]?\s*$")
        zones = set(cells.drop_nulls().cast(pl.Int64))
        if len(zones) > 1 and crs.utm_zone in zones:
            raise InputError(
                f"{trial.position.table.name}: column {column!r} holds several UTM zones, and --crs "
                "names one. Split the table by zone, or convert it to degrees."
            )


def _zone_columns(trial: _Trial) -> list[str]:
    return [column for column in trial.rows.columns if squashed(column) in VOCABULARY["position"]["zone"]]
