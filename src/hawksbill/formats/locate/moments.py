"""Dates and times as people and devices write them."""

import polars as pl

from hawksbill.formats.locate.vocabulary import meanings

UTC = pl.Datetime("us", "UTC")

CLOCK = (
    r"t?(?P<hour>[0-9]{1,2})[:h](?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:[.,][0-9]+)?))? *"
    r"(?:(?P<half>[ap])\.? ?m\b\.?)? *(?P<utc>z|utc|gmt)? *"
    r"(?:(?P<sign>[+-])(?P<zone_hour>[0-9]{1,2}):?(?P<zone_minute>[0-9]{2})?\b)?"
)
DAY_MONTH = r"^\s*([0-9]{1,2})[-/. ]+([0-9]{1,2})[-/. ]+([0-9]{4}|[0-9]{2})\b"
EPOCH = r"^[0-9]{9,10}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?$"

_MONTHS = meanings("months")
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_YEAR = "(?P<year>[0-9]{4}|[0-9]{2})"
_DATES = [
    r"^(?P<year>[0-9]{4})(?: (?P<month>[0-9]{1,2}|\p{L}+)(?: (?P<day>[0-9]{1,2}))?)?$",
    r"^(?P<year>[0-9]{4})(?P<month>[0-9]{2})(?P<day>[0-9]{2})$",
    rf"^(?P<day>[0-9]{{1,2}}) ?(?P<month>\p{{L}}+) ?{_YEAR}$",
    rf"^(?P<month>\p{{L}}+) (?P<day>[0-9]{{1,2}}) {_YEAR}$",
]


def parse_moments(text: pl.Series, *, day_first: bool) -> pl.DataFrame:
    """Gives `moment` (UTC; null if unreadable) and `zoned` (whether the cell settles its zone)."""
    cell = pl.col("cell")
    first, second = ("day", "month") if day_first else ("month", "day")
    dates = [*_DATES, rf"^(?P<{first}>[0-9]{{1,2}}) (?P<{second}>[0-9]{{1,2}}) {_YEAR}$"]
    found = [pl.col("date").str.extract_groups(pattern) for pattern in dates]
    return (
        text.to_frame("cell")
        .lazy()
        .with_columns(
            cell.str.strip_chars()
            .str.strip_prefix("'")
            .str.to_lowercase()
            .str.replace_all(r"\s+", " ")
            .str.replace(r"([+-][0-9]{4}) \(\D*\)$", "${1}")  # JavaScript names the zone after its offset
            .str.replace(r"^([0-9]{4}):([0-9]{2}):", "${1}-${2}-")  # as cameras write dates
            .str.replace(r"^([0-9]{4}(?:-[^/]+)?)/(?:[0-9]{4}.*|[0-9:z-]+)$", "${1}")  # an interval's start
            .str.replace(r"^([0-9]{8})[t _]?([0-9]{2})([0-9]{2})([0-9]{2})", "${1} ${2}:${3}:${4}")
        )
        .with_columns(
            clock=cell.str.extract_groups(CLOCK),
            date=cell.str.replace(CLOCK, " ")
            .str.replace(_WEEKDAY, "")
            .str.replace_all(r"([0-9])(?:st|nd|rd|th|er)\b|\b(?:de|of|at)\b", "${1}")
            .str.replace_all("[-/.,: 年月日]+", " ")
            .str.strip_chars(),
        )
        .unnest("clock")
        .with_columns(
            pl.coalesce(groups.struct.field(part) for groups in found).alias(part)
            for part in ("year", "month", "day")
        )
        .select(
            moment=(_day() + _time_of_day()).dt.replace_time_zone("UTC"),
            zoned=pl.col("utc").is_not_null() | pl.col("sign").is_not_null(),
        )
        .collect()
    )


def from_epoch(numbers: pl.Series) -> pl.Series:
    """Seconds, or milli-, micro- or nanoseconds, since 1970: their sizes do not overlap after 1973."""
    n = pl.col("n")
    per_unit_us = (
        pl.when(n < 1e11).then(1e6).when(n < 1e14).then(1e3).when(n < 1e17).then(1.0).otherwise(1e-3)
    )
    microseconds = pl.when(n.is_between(0, 1e19)).then((n * per_unit_us).round())
    return numbers.to_frame("n").select(microseconds.cast(pl.Int64, strict=False).cast(UTC)).to_series()


def _day() -> pl.Expr:
    year, month = pl.col("year").cast(pl.Int32), pl.col("month").fill_null("1")
    year = pl.when(year < 69).then(year + 2000).when(year < 100).then(year + 1900).otherwise(year)
    named = (month.str.head(n).replace_strict(_MONTHS, default=None) for n in (4, 3))
    iso = pl.concat_str(year, pl.coalesce(*named, month), pl.col("day").fill_null("1"), separator="-")
    # A spreadsheet counts days, and 1970 starts on its day 25569.
    serial = (
        pl.col("date").str.extract("^([1-6][0-9]{4}(?: [0-9]+)?)$").str.replace(" ", ".").cast(pl.Float64)
    )
    serial_us = ((serial - 25569) * 86400).round().cast(pl.Int64) * 10**6
    return pl.coalesce(
        day.cast(pl.Datetime("us")) for day in (iso.str.to_date("%Y-%m-%d", strict=False), serial_us)
    )


def _time_of_day() -> pl.Expr:
    hour, minute, second, zone_hour, zone_minute = (
        pl.col(part).str.replace(",", ".").cast(pl.Float64).fill_null(0)
        for part in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    hour = pl.when(half_day := pl.col("half").is_not_null()).then(hour % 12).otherwise(hour)
    hour += 12 * (half_day & (pl.col("half") == "p"))
    zone_min = (zone_hour * 60 + zone_minute) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    sound = (hour * 60 + minute <= 24 * 60) & (minute < 60) & (second < 61) & (zone_hour <= 14)
    seconds = pl.when(sound).then((hour * 60 + minute - zone_min) * 60 + second)
    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
