"""Columns that were worked out from the sun, under any header.

With its date, a sunrise to the second puts a point on a line some 300 m wide. So does the length of the day,
the time since sunset, or the sun's height.

Everything is compared in seconds, of which a degree has 240, and within the hour, so that zones drop out.
"""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.formats.cells import as_numbers
from hawksbill.release.names import Role, meaning_of

FEWEST_CLOCKS = 6
_FEWEST_NUMBERS = 12
_MOST_VALUES = 60
_DAY_S = 86_400
_RADIAN_S = _DAY_S / (2 * np.pi)
_UNITS_S = np.array([1, 60, 240, 3600, _RADIAN_S, _DAY_S])
_HORIZONS = np.radians([-0.833, 0, -6, -12, -18])[:, None]  # sunrise, with and without refraction; twilights
_CLOCK_FORMS = (
    r"[0-9][:h]([0-5][0-9])(?::([0-5][0-9]))?",
    r"^[0-2]?[0-9]([0-5][0-9])([0-5][0-9])$",
    r"^[0-2]?[0-9]([0-5][0-9])()$",
)
_TOLERANCE_S = 180  # formulas differ, and animals keep to the sun less closely
_BETTER = 4  # times as closely as without the sun


class Course(NamedTuple):
    """What the sun does that a column follows."""

    cells: pl.DataFrame
    """Those that show it."""
    unit_s: float
    """Of `value` in those cells."""
    which: int

    def seconds_at(self, lat: Floats, lon: Floats) -> Floats:
        """What the cells would say at those points."""
        seconds = self.cells["seconds"].to_numpy()
        courses: Floats = np.vstack(_courses(seconds, lat, lon, _zones_s(self.cells["lon"].to_numpy())))[
            self.which
        ]
        return courses


def find_course(header: str, cells: pl.DataFrame) -> Course | None:
    """`cells` holds `text`, `lat`, `lon` and the row's time in `seconds`, in random order."""
    dated = np.flatnonzero(np.isfinite(cells["seconds"].to_numpy() + cells["lat"].to_numpy()))
    rows = dated[cells["text"].gather(dated).arg_unique().head(_MOST_VALUES).to_numpy()]
    if len(rows) < FEWEST_CLOCKS:
        return None
    text = cells["text"].gather(rows)
    clocks, numbers = _clocks(text.fill_null("").to_list()), as_numbers(text).to_numpy()
    numeric = np.isfinite(clocks).sum() * 2 < len(rows)
    usable = np.abs(numbers if numeric else clocks) < 1e12
    rows, own = rows[usable], (numbers if numeric else clocks)[usable]
    if len(rows) < (_FEWEST_NUMBERS if numeric else FEWEST_CLOCKS):
        return None
    seconds, lat, lon = (cells[name].to_numpy()[rows] for name in ("seconds", "lat", "lon"))
    units = np.concatenate([_UNITS_S, -_UNITS_S]) if numeric else np.ones(1)
    readings = np.outer(units, own)
    own_time = meaning_of(header).role == Role.TIME and _spread(readings - seconds).min() < 1
    if own_time and np.ptp(seconds) < _DAY_S:
        return None  # a steady flight can keep pace with the sunrise
    could_count = own_time or np.isfinite(numbers[usable]).any()
    counts = seconds if own_time and not numeric else own  # a tag's daily fix can drift
    by_day, by_hour = (
        [readings, np.outer(units, _unexplained(counts, terms))] if could_count else [readings]
        for terms in _calendar(seconds)
    )
    daily, passing = _courses(seconds, lat, lon, _zones_s(lon))
    misfits = np.hstack(
        [_misfits(readings, daily, by_day), _misfits(readings, passing, [*by_hour, readings - seconds])]
    )
    unit, which = np.unravel_index(misfits.argmin(), misfits.shape)
    if not np.isfinite(misfits[unit, which]):
        return None
    return Course(cells[rows].with_columns(value=own), units[unit], int(which))


def _misfits(readings: Floats, courses: Floats, without_sun: list[Floats]) -> Floats:
    """For each unit and course. Infinite where the fit is loose, or something simpler fits about as well."""
    allowed = np.minimum(_spread(np.array(without_sun)).min(axis=0) / _BETTER, _TOLERANCE_S)
    spreads = _spread(readings[:, None] - courses)
    return np.where(spreads < allowed[:, None], spreads, np.inf)


def _calendar(seconds: Floats) -> tuple[list[Floats], list[Floats]]:
    """A count of days can keep pace with the sunrise, and an hour with the sun's height."""
    dates = (seconds // _DAY_S).astype("datetime64[D]")
    days = [dates.astype(np.float64), (dates - dates.astype("datetime64[Y]")).astype(np.float64)]
    hour = seconds % _DAY_S / _RADIAN_S
    return days, [*days, hour, np.sin(hour), np.cos(hour)]


def _unexplained(values: Floats, terms: list[Floats]) -> Floats:
    design = np.column_stack([term - term.mean() for term in terms])
    return values - design @ np.linalg.lstsq(design, values - values.mean())[0]


def _clocks(cells: list[str]) -> Floats:
    """The minutes and seconds of each cell's time of day, which may be written as 0534 or 053412."""
    matches = [[re.search(form, cell) for cell in cells] for form in _CLOCK_FORMS]
    found = next((each for each in matches if sum(map(bool, each)) > 0.9 * len(cells)), matches[0])
    return np.array([60 * int(match[1]) + int(match[2] or 0) if match else np.nan for match in found])


def _spread(seconds: Floats) -> Floats:
    """The shortest span that holds a third of the values and six more. Summer time may put the rest out."""
    count = seconds.shape[-1]
    needed = min(count, FEWEST_CLOCKS + count // 3)
    hours = seconds / 3600 + 1 / 8  # no zone is at the cut
    ordered = np.sort(hours - np.floor(hours))
    spans: Floats = ordered[..., needed - 1 :] - ordered[..., : count - needed + 1]
    return 3600 * spans.min(axis=-1) + 1e-3


def _zones_s(lon: Floats) -> Floats:
    """A row's time may be in any zone that is used near there, in UTC, or in Nepal's."""
    return np.append(np.round(np.median(lon) / 7.5) + np.arange(-3, 7), [0, 11.5]) * 1800


def _courses(seconds: Floats, lat: Floats, lon: Floats, zones_s: Floats) -> tuple[Floats, Floats]:
    """What depends on each row's day, and what on its time of day too."""
    lat = np.radians(lat)
    mean_noon = seconds // _DAY_S * _DAY_S + _DAY_S / 2 - 240 * lon
    declination, early_s = _sun(mean_noon)
    noon, half = mean_noon - early_s, _half_day_s(declination, lat, _HORIZONS)
    rise, fall = (noon + side * _half_day_s(_sun(noon + side * half)[0], lat, _HORIZONS) for side in (-1, 1))
    events = np.vstack([mean_noon, noon, rise, fall])
    angles = _angles(seconds - zones_s[:, None], lat, lon, half[0])
    return np.vstack([events, fall - rise, rise - fall]), np.vstack([seconds - events, angles * _RADIAN_S])


def _angles(moments: Floats, lat: Floats, lon: Floats, half_s: Floats) -> Floats:
    """The sun's height, its sine and its bearing; and sun time, on which it always rises and sets at six."""
    declination, early_s = _sun(moments)
    hour = ((moments + early_s + 240 * lon) % _DAY_S) / _RADIAN_S - np.pi
    sine = np.sin(lat) * np.sin(declination) + np.cos(lat) * np.cos(declination) * np.cos(hour)
    bearing = np.arctan2(np.sin(hour), np.cos(hour) * np.sin(lat) - np.tan(declination) * np.cos(lat))
    half = (half_s / _RADIAN_S).clip(1e-3, np.pi - 1e-3)
    quarters = np.where(np.abs(hour) < half, np.abs(hour) / half, 1 + (np.abs(hour) - half) / (np.pi - half))
    return np.vstack([np.arcsin(sine.clip(-1, 1)), sine, bearing, np.sign(hour) * quarters * np.pi / 2])


def _sun(moments: Floats) -> tuple[Floats, Floats]:
    """Its declination, and the seconds by which it is ahead of mean time."""
    days = moments / _DAY_S - 10_957.5  # from noon on 1 January 2000
    anomaly, mean = np.radians(357.529 + 0.98560028 * days), np.radians(280.459 + 0.98564736 * days)
    lead = 0.03342 * np.sin(anomaly) + 0.00035 * np.sin(2 * anomaly)
    ahead = 0.04303 * np.sin(2 * (mean + lead)) - 0.00093 * np.sin(4 * (mean + lead)) - lead
    return np.arcsin(0.39777 * np.sin(mean + lead)), ahead * _RADIAN_S


def _half_day_s(declination: Floats, lat: Floats, height: Floats) -> Floats:
    cosine = (np.sin(height) - np.sin(lat) * np.sin(declination)) / (np.cos(lat) * np.cos(declination))
    return np.arccos(cosine.clip(-1, 1)) * _RADIAN_S
