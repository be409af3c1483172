"""Exact counts, to which each individual's contribution is bounded."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from hawksbill.core.grid import cell_centres
from hawksbill.errors import InputError
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.locate import LocatedTable, find_time
from hawksbill.formats.locate.layout import named_column
from hawksbill.queries.question import Question
from hawksbill.queries.regions import Regions

_PERIODS = {"year": (4, "%Y"), "month": (7, "%Y-%m"), "day": (10, "%Y-%m-%d")}
_YEAR, _MONTH, _DAY = "(?:1[5-9]|2[01])[0-9]{2}", "-(?:0[1-9]|1[0-2])", "-(?:0[1-9]|[12][0-9]|3[01])"
_ISO_START = rf"^\s*({_YEAR}(?:{_MONTH}(?:{_DAY})?)?)(?:\s*$|T| [0-9]{{1,2}}:|/{_YEAR})"

_EARLY_LOT = 2**64 // 128  # one row in 128 draws less

type Keyed = Callable[[pl.DataFrame], pl.DataFrame]


def tally(located: LocatedTable, question: Question, regions: Regions | None) -> pl.DataFrame:
    """A `count` for each group that occurs, beside the columns that name it.

    One individual adds to at most `max_cells` groups, and at most `max_sightings` to each.
    """
    rows = _sightings(located, question)
    if regions is not None:
        points, names = regions.locate(rows["lat"].to_numpy(), rows["lon"].to_numpy())
        rows = (
            rows.drop("lat", "lon")[points].with_columns(region=names).select("region", pl.exclude("region"))
        )
    keyed = partial(_keyed, cell_deg=question.cell_deg)
    if question.individual is None and regions is None:
        return keyed(rows).group_by(pl.all()).len("count")
    if question.max_cells == question.max_sightings == 1:
        return keyed(_one_each(rows)).group_by(pl.all()).len("count")
    return _bounded(rows, keyed, question)


def _sightings(located: LocatedTable, question: Question) -> pl.DataFrame:
    """The rows that have a position."""
    frame, where = located.frame, located.table.name
    columns = {"lat": pl.Series(located.lat), "lon": pl.Series(located.lon)}
    for role, name in (("individual", question.individual), ("taxon", question.taxon)):
        if name is not None:
            cells = frame[named_column(name, frame.columns, where=where)]
            columns[role] = as_text(cells) if cells.dtype.is_nested() or cells.dtype.is_object() else cells
    if question.period:
        columns["period"] = _periods(located, question)
    rows = pl.DataFrame(columns)
    if question.individual is None:
        rows = rows.with_row_index("individual") if question.regions else rows
    elif len(rows) and _all_blank(rows["individual"].head(1000)) and _all_blank(rows["individual"]):
        raise InputError(f"{where}, column {question.individual!r}: it is blank, so nobody can be counted.")
    blank = np.isnan(located.lat)
    return rows.filter(~blank) if blank.any() else rows


def _all_blank(ids: pl.Series) -> bool:
    return _names(ids.unique()).count() == 0


def _keyed(rows: pl.DataFrame, *, cell_deg: float | None) -> pl.DataFrame:
    """The columns that name each row's group."""
    if cell_deg is not None:
        lat, lon = cell_centres(rows["lat"].to_numpy(), rows["lon"].to_numpy(), cell_deg)
        rows = rows.with_columns(lat=lat, lon=lon)
    if "taxon" in rows.columns:
        rows = rows.with_columns(_by_value(rows["taxon"], _tidy))
    return rows.drop("individual", strict=False)


def _one_each(rows: pl.DataFrame) -> pl.DataFrame:
    """One random row of each individual. Only distinct ids are tidied, which is what makes this quick."""
    lots = pl.DataFrame({"individual": rows["individual"], "lot": _lots(len(rows))})
    least = lots.lazy().group_by("individual").min().collect()
    least = least.with_columns(_names(least["individual"])).drop_nulls().group_by("individual").min()
    return rows[least["lot"].cast(pl.UInt32, wrap_numerical=True)]


def _bounded(rows: pl.DataFrame, keyed: Keyed, question: Question) -> pl.DataFrame:
    """Each individual keeps the groups in which its rows drew the lowest lots.

    Once the rows with the lowest lots fill an individual's bounds, its other rows change nothing, and are skipped.
    """
    lots = _lots(len(rows))
    is_early = lots < _EARLY_LOT
    early = rows.filter(is_early)
    totals = _kept(early, lots.filter(is_early), keyed, question).group_by("individual").agg(pl.sum("count"))
    full = totals.filter(pl.col("count") == question.max_cells * question.max_sightings)["individual"]
    spellings = early["individual"].unique()
    settled = spellings.filter(_names(spellings).is_in(full.implode()))
    needed = is_early | rows.select(~pl.col("individual").is_in(settled.implode())).to_series()
    kept = _kept(rows.filter(needed), lots.filter(needed), keyed, question)
    return kept.drop("individual").group_by(pl.exclude("count")).agg(pl.sum("count"))


def _kept(rows: pl.DataFrame, lots: pl.Series, keyed: Keyed, question: Question) -> pl.DataFrame:
    """What each individual adds to each of its groups. Ids are tidied once their repeats are gone."""
    groups = keyed(rows).with_columns(rows["individual"])
    lowest = pl.col("lot").min()
    spelt = (
        groups.with_columns(lot=lots).lazy().group_by(groups.columns).agg(lowest, count=pl.len()).collect()
    )
    return (
        spelt.with_columns(individual=_by_value(spelt["individual"], _names))
        .lazy()
        .drop_nulls("individual")
        .group_by(groups.columns)
        .agg(lowest, pl.sum("count").cast(pl.Int64).clip(0, question.max_sightings))
        .filter(pl.col("lot").rank("ordinal").over("individual") <= question.max_cells)
        .drop("lot")
        .collect()
    )


def _lots(count: int) -> pl.Series:
    """For each row, 32 random bits and then its index, so that no individual's choice depends on another's."""
    lots = np.random.SFC64().random_raw(count)
    lots.view("<u4")[::2] = np.arange(count, dtype=np.uint32)
    return pl.Series(lots)


def _tidy(cells: pl.Series) -> pl.Series:
    text = as_text(cells).str.replace_all(r"\s+", " ").str.strip_chars()
    return text.set(is_missing(text), None)


def _names(ids: pl.Series) -> pl.Series:
    """`T1` and `t1 ` are one individual. A blank is none."""
    return _tidy(ids).str.to_lowercase()


def _by_value(cells: pl.Series, read: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`read`, run once for each distinct value."""
    cells = as_text(cells)
    distinct = cells.unique()
    return cells.replace_strict(distinct, read(distinct), default=None, return_dtype=pl.String)


def _periods(located: LocatedTable, question: Question) -> pl.Series:
    """Each row's period: as written if it is in ISO form, and blank if its date is blank or too coarse."""
    frame, table = located.frame, located.table
    length, form = _PERIODS[question.period or "day"]
    times = find_time(frame.columns, frame, name=question.time, day_first=question.day_first)
    if times is None:
        raise InputError(f"{table.name}: found no dates. Name their column with --time.")
    if times.day_month_ambiguous and question.period != "year":
        raise InputError(
            f"{table.name}, column {times.date[0]!r}: the dates could be day/month or month/day. "
            "Add --day-first or --month-first."
        )
    text, *others = (as_text(frame[column]) for column in times.date)
    for cells in others:  # a month and a day in columns of their own, either of which may be blank
        text = text + "-" + _tidy(cells).str.zfill(2).fill_null("")
    written = text.str.strip_chars_end("-").str.extract(_ISO_START)
    periods = written.str.head(length)
    periods = periods.set(periods.str.len_bytes() < length, None)
    if len(rest := written.is_null().arg_true()):
        read = times.read(frame[rest]).dt.strftime(form)
        bad = read.is_null() & ~is_missing(as_text(frame[times.date[-1]][rest]))
        if bad.any():
            raise InputError(
                f"{table.name}, row {table.row_number(rest.filter(bad)[0])}, column {times.date[0]!r}: "
                "this cannot be read as a date. Correct or clear it."
            )
        periods.scatter(rest, read)
    return periods
