"""Finding and reading the time of each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC as UTC_ZONE
from datetime import datetime

import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.formats.cells import as_numbers, as_text, is_missing
from hawksbill.formats.headers import squashed, words
from hawksbill.formats.locate.identity import first_called
from hawksbill.formats.locate.layout import named_column
from hawksbill.formats.locate.moments import CLOCK, DAY_MONTH, EPOCH, UTC, from_epoch, parse_moments
from hawksbill.formats.locate.vocabulary import VOCABULARY

_NAMES = VOCABULARY["time"]
_SAMPLE_ROWS = 1000
_ZONES = ("", "Z", " UTC", "%#z")
_ISO_FORMATS = [
    *(
        f"%Y-%m-%d{gap}%H:%M:%S{fraction}{zone}"
        for zone in _ZONES
        for fraction in ("", ".%3f", "%.f")
        for gap in "T "
    ),
    "%Y-%m-%d %H:%M",
    "%Y-%m-%d",
]
_CLOCK_FORMATS = (" %H:%M", " %H:%M:%S", "", " %I:%M:%S %p", " %I:%M %p")
_EARLIEST = datetime(1000, 1, 1, tzinfo=UTC_ZONE)  # %Y takes the 05 of 05-06-07 for a year


@dataclass(frozen=True)
class TimeColumns:
    date: tuple[str, ...]
    """One column, which may hold the time too; or year, month and day."""

    clock: tuple[str, ...] = ()
    """None, one, or hour, minute and perhaps second."""

    day_first: bool = True

    day_month_ambiguous: bool = False
    """Whether the dates could be day/month or month/day. They are read as day/month."""

    zoneless: bool = False
    """Whether some times state no zone. They are read as UTC."""

    epoch: bool = False
    quick_format: str | None = None
    """What most cells fit, if that is a format that Polars reads many times faster than our patterns do."""

    @property
    def iso(self) -> bool:
        return (self.quick_format or "").startswith("%Y")

    @property
    def columns(self) -> tuple[str, ...]:
        return self.date + self.clock

    def read(self, batch: pl.DataFrame) -> pl.Series:
        """Each row's time in UTC, null where unreadable."""
        first = batch[self.date[0]]
        if self.epoch:
            return from_epoch(as_numbers(first)).alias(first.name)
        if first.dtype in (pl.Datetime, pl.Date) and not self.clock:
            return first.cast(UTC)
        text = self.text(batch)
        if self.quick_format is None:
            return parse_moments(text, day_first=self.day_first)["moment"].alias(first.name)
        moments = _parse_quickly(text, self.quick_format)
        rest = ((moments < _EARLIEST).fill_null(True) & text.is_not_null()).arg_true()
        if len(rest):
            moments.scatter(rest, parse_moments(text.gather(rest), day_first=self.day_first)["moment"])
        return moments.alias(first.name)

    def seconds(self, batch: pl.DataFrame) -> Floats:
        """The same since 1970, NaN where unreadable."""
        return self.read(batch).dt.epoch("us").to_numpy() / 1e6

    def text(self, batch: pl.DataFrame) -> pl.Series:
        """The columns joined as if typed in one cell."""
        cells = [as_text(batch[column]) for column in self.date]
        date = cells[0] if len(cells) == 1 else cells[0] + " " + cells[1] + " " + cells[2]
        if not self.clock:
            return date
        parts = [as_text(batch[column]).str.strip_chars() for column in self.clock]
        if len(parts) == 1:
            clock = (
                parts[0]
                .str.replace(r"^(?:1899|1900|1904|1970)-[0-9-]+[ T]", "")  # a spreadsheet's day zero
                .str.replace(r"^([0-9]{1,2})([0-9]{2})([0-9]{2})$", "${1}:${2}:${3}")
                .str.replace(r"^([0-9]{1,2})([0-9]{2})$", "${1}:${2}")
                .str.replace("/.*", "")
            )
        else:
            clock = parts[0] + ":" + parts[1].fill_null("0").str.zfill(2)
            if len(parts) == 3:
                clock += ":" + parts[2].fill_null("0").str.replace(r"^([0-9])\b", "0${1}")
        day = date.str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
        usable = (~is_missing(clock) & ~day.str.contains("[0-9]:[0-9]|^[0-9]{4}-.*/")).fill_null(False)
        return (day + " " + clock).zip_with(usable, date)


def find_time(
    columns: Sequence[str], sample: pl.DataFrame, *, name: str | None = None, day_first: bool | None = None
) -> TimeColumns | None:
    """The likeliest columns in which most filled cells are times. `name` says which holds the date."""
    dates = [(named_column(name, columns),)] if name is not None else _date_columns(columns, sample)
    for date in dates:
        filled = ~is_missing(as_text(sample[date[-1]]))
        rows = sample if filled.all() else sample.filter(filled)
        found = _fitted(TimeColumns(date, _clock_columns(date, columns, rows)), rows, day_first)
        head = rows.head(_SAMPLE_ROWS)
        maybe_counts = (
            "date" not in words(date[0])
            and found.text(head).str.contains(r"^\d{4,5}([.]\d+| \d+:.*)?$").all()
        )
        if name is not None or (found.read(head).count() * 2 > len(head) and not maybe_counts):
            return found
    return None


def _date_columns(columns: Sequence[str], sample: pl.DataFrame) -> Iterator[tuple[str, ...]]:
    yield from ((column,) for name in _NAMES["moment"] if (column := first_called([name], columns)))
    if len(split := _split_columns(("year", "month", "day"), columns)) == 3:
        yield split
    others = [column for column in columns if set(words(column)).isdisjoint(_NAMES["clerical"])]
    for word in _NAMES["moment_words"]:
        yield from ((column,) for column in others if word in words(column))
    yield from ((column,) for column in others if sample.schema.get(column) in (pl.Datetime, pl.Date))
    yield from ((column,) for name in _NAMES["automatic"] if (column := first_called([name], columns)))


def _split_columns(units: Sequence[str], columns: Sequence[str]) -> tuple[str, ...]:
    """The columns of these units, up to the first that has none."""
    found: list[str] = []
    for unit in units:
        column = next((c for c in columns if squashed(c).removeprefix("encounter") in _NAMES[unit]), None)
        if column is None:
            break
        found.append(column)
    return tuple(found)


def _clock_columns(date: tuple[str, ...], columns: Sequence[str], rows: pl.DataFrame) -> tuple[str, ...]:
    rows = rows.head(_SAMPLE_ROWS)
    first = as_text(rows[date[0]])
    timed = first.str.contains("[0-9]:[0-9]") & ~first.str.contains(r"[ T]00:00(:00(\.0+)?)?$")
    if (timed | first.str.contains(EPOCH)).all():
        return ()
    twin = squashed(date[0]).replace("date", "time")  # start_time, for start_date
    for name in (twin, *_NAMES["clock"]):
        column = first_called([name], [column for column in columns if column not in date])
        if column and as_text(rows[column]).str.contains(f"{CLOCK}|^[0-9]{{3,6}}$").any():
            return (column,)
    split = _split_columns(("hour", "minute", "second"), columns)
    return split if len(split) > 1 else ()


def _fitted(found: TimeColumns, rows: pl.DataFrame, day_first: bool | None) -> TimeColumns:
    """With the notation that the rows use."""
    text = found.text(rows).drop_nulls()
    head = text.head(_SAMPLE_ROWS)
    if head.str.contains(EPOCH).sum() * 2 > len(head):
        return replace(found, epoch=True)
    ambiguous = False
    if day_first is None:
        day_first, ambiguous = _day_order(text)
    form = _quick_format(head.head(20), day_first=day_first)
    if form and not _parse_quickly(head, form).has_nulls():
        zoneless = not form.endswith(_ZONES[1:])
    else:
        zoneless = not parse_moments(head, day_first=day_first).drop_nulls("moment")["zoned"].all()
    return replace(
        found, day_first=day_first, day_month_ambiguous=ambiguous, zoneless=zoneless, quick_format=form
    )


def _quick_format(text: pl.Series, *, day_first: bool) -> str | None:
    forms = _ISO_FORMATS if text.str.contains("^[0-9]{4}-").any() else []
    if marks := text.str.extract(r"^[0-9]{1,2}([-/.])[0-9]{1,2}[-/.][0-9]{4}").drop_nulls().to_list():
        day = marks[0].join(("%d", "%m", "%Y") if day_first else ("%m", "%d", "%Y"))
        forms = [*forms, *(day + clock for clock in _CLOCK_FORMATS)]
    return next((form for form in forms if _parse_quickly(text, form).count() * 2 > len(text)), None)


def _day_order(text: pl.Series) -> tuple[bool, bool]:
    """Whether the day comes first, and whether that is a guess."""
    text = text.filter(text.str.find("-", literal=True).ne_missing(4))
    if text.is_empty():
        return True, False
    text = text.str.replace(r"^'|^[0-9]{1,2}:[0-9:]+ ", "")
    first, second = (text.str.extract(DAY_MONTH, group).cast(pl.Int32) for group in (1, 2))
    days_first, days_second = (first > 12).sum(), (second > 12).sum()
    if days_first or days_second:
        return days_first >= days_second, bool(days_first and days_second)
    dotted = text.filter(first.is_not_null()).str.contains(r"^\s*[0-9]+\.").all()
    return True, not dotted and (first != second).any()


def _parse_quickly(text: pl.Series, form: str) -> pl.Series:
    return text.str.to_datetime(form, time_unit="us", strict=False, cache=False).cast(UTC)
